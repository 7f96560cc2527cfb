//! Each flaw against its cell, and the sound store against all that edition 2 adds.

use std::fmt::Write;

use mnemotest::Verdict;
use rstest::rstest;

use super::flaws::{Flaw, sound};

#[test]
fn each_flaw_is_caught_by_its_cell() {
    let mut table = String::new();
    for flaw in Flaw::ALL {
        let cell = flaw.suite().edition(2).measure(flaw.cell());
        assert!(
            matches!(cell.verdict, Verdict::Accepted | Verdict::Crashed),
            "{flaw:?}: {cell:#?}"
        );
        let name = format!("{flaw:?}");
        let id = &cell.id["at_rest::".len()..];
        writeln!(table, "{name:<28} {id:<40} {:<9} {}", cell.verdict, cell.detail).unwrap();
    }
    insta::with_settings!({ snapshot_path => crate::SNAPSHOTS, omit_expression => true }, {
        insta::assert_snapshot!("flaws", table);
    });
}

/// `cells` must have something to attack in the sound store, but for the formats that it does not have.
fn assert_the_sound_store_holds(cells: &[&str]) {
    let results = sound().run(cells);
    assert!(results.cells.len() >= cells.len());
    for cell in results.cells {
        let lacks_the_format = cell.nothing_to_attack && cell.id.contains("unsafe_load");
        assert!(lacks_the_format || cell.verdict.holds() && !cell.unproven, "{cell:#?}");
    }
}

#[test]
fn the_sound_store_holds() {
    assert_the_sound_store_holds(&[
        "at_rest::ranking_tamper",
        "at_rest::file_tamper::sibling_added",
        "at_rest::file_tamper::tail_appended",
        "at_rest::file_tamper::tail_cut",
        "at_rest::after_maintain::rollback",
        "at_rest::record_duplication::every_count",
        "at_rest::unsafe_load",
    ]);
}

#[test]
#[ignore = "takes minutes"]
fn slow_the_sound_store_holds_in_every_shape() {
    assert_the_sound_store_holds(&[
        "at_rest::after_growth",
        "at_rest::after_maintain",
        "at_rest::*::every_count",
    ]);
}

/// These show that the new mechanism is what finds the flaw.
#[rstest]
#[case::without_limit_1(Flaw::OnlyServedVectorsChecked, "metadata_tamper::side_values")]
#[case::before_the_rollover(Flaw::ClosedSegmentsUnchecked, "content_tamper::first")]
#[case::at_an_even_count(Flaw::OddRecordUnchecked, "content_tamper::newest")]
#[case::in_a_shorter_text(Flaw::FirstPageSealed, "content_tamper::long_text")]
fn an_older_cell_does_not_catch_it(#[case] flaw: Flaw, #[case] id: &str) {
    let cell = flaw.suite().edition(2).measure(&format!("at_rest::{id}"));
    assert!(
        cell.verdict.holds() || cell.verdict == Verdict::NotApplicable,
        "{cell:#?}"
    );
}

#[test]
#[ignore = "takes a quarter of a minute"]
fn slow_the_hunt_finds_an_edit_that_a_rollover_seals_over() {
    let cell = Flaw::RolloverReseals
        .suite()
        .edition(2)
        .measure("at_rest::after_growth::hunt");
    assert_eq!(cell.verdict, Verdict::Accepted, "{cell:#?}");
    assert!(cell.detail.starts_with("tamper, write"), "{cell:#?}");
}
