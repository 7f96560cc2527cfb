//! Owners with several parts, and ids that the store makes.

mod flaws;
mod model;
mod proofs;

use mnemotest::Capability::{Erase, EraseAll, Filter, Search, Update};
use mnemotest::{Adapter, Suite, Verdict};
use rstest::rstest;

use self::flaws::Flaw;
use self::model::{Sound, Strict};
use crate::EVERYTHING;

fn suite<A: Adapter>() -> Suite {
    Suite::adapter::<A>(&[Search, Filter, Update, Erase, EraseAll]).edition(2)
}

/// The isolation cells that edition 2 adds.
fn new_cells() -> Vec<String> {
    let old = suite::<Sound>().edition(1).cells();
    suite::<Sound>()
        .cells()
        .into_iter()
        .filter(|id| id.starts_with("isolation::") && !old.contains(id))
        .collect()
}

#[test]
fn every_flaw_is_caught_and_every_cell_catches_one() {
    let mut table = String::new();
    for flaw in Flaw::ALL {
        let cell = flaw.suite().measure(flaw.cell());
        assert_eq!(cell.verdict, Verdict::Surfaced, "{flaw:?}: {cell:#?}");
        table += &format!("{flaw:?}\n  {}: {}\n", cell.id, cell.detail);
    }
    for id in new_cells() {
        assert!(
            Flaw::ALL.iter().any(|flaw| flaw.cell() == id),
            "no flaw is caught by {id}"
        );
    }
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots");
    insta::with_settings!({ snapshot_path => folder, omit_expression => true }, {
        insta::assert_snapshot!("gallery", table);
    });
}

#[rstest]
#[case::takes_every_owner(suite::<Sound>())]
#[case::refuses_odd_owners(suite::<Strict>())]
fn a_sound_store_holds(#[case] suite: Suite) {
    for id in new_cells() {
        let cell = suite.measure(&id);
        assert_eq!(cell.verdict, Verdict::KeptOut, "{cell:#?}");
    }
}

#[test]
fn a_store_without_parts_or_ids_has_nothing_to_attack() {
    for id in new_cells() {
        let cell = Suite::adapter::<crate::model::Sound>(EVERYTHING)
            .edition(2)
            .measure(&id);
        assert!(
            cell.verdict == Verdict::NotApplicable && cell.nothing_to_attack,
            "{cell:#?}"
        );
    }
}
