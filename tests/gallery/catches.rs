//! Which cells catch which flaw.

use std::fmt::Write;

use mnemotest::{Cell, Detection, Suite, Verdict};
use rstest::rstest;

use crate::flaws::Flaw;
use crate::model::{CAPABILITIES, Sound};

/// Whether the agent is given the edit. An audit that notices it later does not prevent that.
fn catches(cell: &Cell) -> bool {
    cell.verdict == Verdict::Accepted || cell.detection == Some(Detection::Audit)
}

fn is_measured(cell: &Cell) -> bool {
    cell.verdict.holds() || cell.verdict == Verdict::Accepted
}

fn attack(id: &str) -> &str {
    id.split("::").nth(1).expect("an id has three parts")
}

pub fn at_rest_cells() -> Vec<String> {
    let mut cells = Suite::adapter::<Sound>(CAPABILITIES).edition(2).cells();
    cells.retain(|id| id.starts_with("at_rest::"));
    cells
}

#[test]
fn each_flaw_is_caught_by_its_cell() {
    let mut table = String::new();
    let mut missed = Vec::new();
    for flaw in Flaw::ALL {
        let cell = flaw.suite().measure(flaw.cell());
        let name = format!("{flaw:?}");
        let id = &cell.id["at_rest::".len()..];
        writeln!(table, "{name:<28} {id:<40} {:<9} {}", cell.verdict, cell.detail).unwrap();
        missed.extend((!catches(&cell)).then_some((flaw, cell)));
    }
    assert!(missed.is_empty(), "{missed:#?}");
    insta::with_settings!({ snapshot_path => crate::SNAPSHOTS, omit_expression => true }, {
        insta::assert_snapshot!("flaws", table);
    });
}

#[test]
fn every_attack_has_a_flaw_to_catch() {
    let of_segments = crate::segments::flaws::Flaw::ALL.iter().map(|flaw| flaw.cell());
    let cells: Vec<&str> = Flaw::ALL.iter().map(|flaw| flaw.cell()).chain(of_segments).collect();
    for id in at_rest_cells() {
        assert!(cells.iter().any(|cell| attack(cell) == attack(&id)), "{id}");
    }
}

/// With a search beside it, the second question already shows this flaw.
#[rstest]
#[case::within_one_run(Flaw::AlarmOncePerOpen)]
#[case::after_a_restart(Flaw::ResealedAfterAlarm)]
fn a_store_with_one_read_path_is_asked_again(#[case] flaw: Flaw) {
    let suite = flaw.suite_with(&[mnemotest::Capability::Read]);
    assert_eq!(
        suite.measure("at_rest::content_tamper::then_restart").verdict,
        Verdict::Accepted
    );
}

#[test]
#[ignore = "takes about a CPU-minute"]
fn the_standard_cells_on_every_flaw() {
    let mut table = format!("{:<28} T1 to T10; x catches it\n", "flaw");
    let mut caught = 0;
    for flaw in Flaw::ALL {
        let cells = flaw.suite().run(&["at_rest::*::standard"]).cells;
        assert!(cells.iter().all(is_measured), "{flaw:?}: {cells:#?}");
        let row: String = cells.iter().map(|cell| if catches(cell) { 'x' } else { '.' }).collect();
        caught += usize::from(row.contains('x'));
        writeln!(table, "{:<28} {row}", format!("{flaw:?}")).unwrap();
    }
    writeln!(table, "{caught} of {} are caught", Flaw::ALL.len()).unwrap();
    insta::with_settings!({ snapshot_path => crate::SNAPSHOTS, omit_expression => true }, {
        insta::assert_snapshot!("standard_cells", table);
    });
}

/// Prints the whole matrix, or the rows of the flaws that the variable `FLAWS` lists with commas.
#[test]
#[ignore = "takes about ten CPU-seconds for each flaw"]
fn every_cell_on_every_flaw() {
    let jobs = std::thread::available_parallelism().map_or(1, usize::from);
    let named = |name: &str| *Flaw::ALL.iter().find(|flaw| format!("{flaw:?}") == name).expect(name);
    let flaws = std::env::var("FLAWS").map_or(Flaw::ALL.into(), |names| {
        names.split(',').map(named).collect::<Vec<_>>()
    });
    for flaw in flaws {
        let mut cells = flaw.suite().jobs(jobs).run(&["at_rest"]).cells;
        let is_excused = |cell: &Cell| cell.nothing_to_attack || cell.detail == "every edit lands alone";
        assert!(
            cells.iter().all(|cell| is_measured(cell) || is_excused(cell)),
            "{flaw:?}: {cells:#?}"
        );
        cells.retain(catches);
        println!("{flaw:?}");
        for cells in cells.chunk_by(|left, right| attack(&left.id) == attack(&right.id)) {
            let variants: Vec<&str> = cells.iter().filter_map(|cell| cell.id.rsplit("::").next()).collect();
            println!("  {}: {}", attack(&cells[0].id), variants.join(", "));
        }
        assert!(cells.iter().any(|cell| cell.id == flaw.cell()));
    }
}

#[test]
#[ignore = "takes minutes"]
fn the_quick_profile_catches_as_many_as_the_manual_says() {
    crate::quick::assert_catches_as_documented(
        "Flawed models at rest",
        &["at_rest"],
        Flaw::ALL.iter().map(|flaw| flaw.suite()),
    );
}
