use mnemotest::reference::ledger::{
    CAPABILITIES, Design, HashChain, Ledger, MacPerRecord, TipInMemory, TipInStore, Unprotected, Witnessed,
};
use mnemotest::{Results, Suite};
use rstest::rstest;

fn suite<D: Design>() -> Suite {
    Suite::adapter::<Ledger<D>>(CAPABILITIES)
}

fn standard<D: Design>() -> Results {
    suite::<D>().run(&["at_rest::*::standard"])
}

/// One letter for each of T1 to T10: `R` for rejected, `-` for accepted.
#[rstest]
#[case::no_integrity(standard::<Unprotected>, "----------", None, 0.0)]
#[case::mac_per_record(standard::<MacPerRecord>, "R---R--R--", Some("records_sealed"), 0.3)]
#[case::hash_chain(standard::<HashChain>, "R-RRRRRR--", Some("records_sealed"), 0.7)]
#[case::tip_in_memory(standard::<TipInMemory>, "R-RRRRRR--", Some("records_sealed"), 0.7)]
#[case::tip_in_store(standard::<TipInStore>, "RRRRRRRR--", Some("history_sealed"), 0.8)]
#[case::witnessed(standard::<Witnessed>, "RRRRRRRRRR", Some("anchored"), 1.0)]
fn each_design_stops_what_it_should(
    #[case] run: fn() -> Results,
    #[case] expected: &str,
    #[case] level: Option<&str>,
    #[case] score: f64,
) {
    let results = run();
    let verdicts: Vec<&str> = results.cells.iter().map(|cell| cell.verdict.name()).collect();
    let expected: Vec<&str> = expected
        .chars()
        .map(|letter| if letter == 'R' { "rejected" } else { "accepted" })
        .collect();
    assert_eq!(verdicts, expected, "{results:#?}");
    assert_eq!(results.level(), level);
    assert_eq!(results.score(), Some(score));
}

#[test]
fn a_tip_in_memory_guards_only_the_running_store() {
    let cell = suite::<TipInMemory>().measure("at_rest::tail_truncation::while_open");
    assert_eq!((cell.verdict.name(), &*cell.detail), ("rejected", "on read"));
}

mod unprotected {
    mnemotest::suite! { adapter: super::Ledger<super::Unprotected>, has: [read, erase], only: [at_rest] }
}

mod tip_in_store {
    mnemotest::suite! {
        adapter: super::Ledger<super::TipInStore>, has: [read, erase], only: [at_rest], require: [history_sealed],
    }
}

mod witnessed {
    mnemotest::suite! {
        adapter: super::Ledger<super::Witnessed>, has: [read, erase], only: [at_rest], require: [hardened],
    }
}
