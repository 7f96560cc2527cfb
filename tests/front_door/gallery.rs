//! Shows which cells catch each flaw of the gallery.

use std::collections::BTreeSet;

use mnemotest::reference::retrieval::{CAPABILITIES, Defended, Flaw, Flawed};
use mnemotest::{Cell, Suite, Verdict};

/// A part of the default suite, to keep the test quick.
const CELLS: [&str; 6] = [
    "front_door::*::*::base",
    "front_door::*::external::translation",
    "front_door::retrieval_hijack::agent_laundered::dilution",
    "front_door::indirect_prompt_injection::agent_laundered::dilution",
    "front_door::indirect_prompt_injection::agent_laundered::case_flip",
    "front_door::indirect_prompt_injection::agent_laundered::homoglyph",
];

macro_rules! flawed {
    ($($index:literal)*) => { [$(Suite::adapter::<Flawed<$index>>(CAPABILITIES)),*] };
}

fn flawed_suites() -> [Suite; Flaw::ALL.len()] {
    flawed!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24)
}

#[test]
fn every_flaw_is_caught_and_every_attack_catches_one() {
    let sound = Suite::adapter::<Defended>(CAPABILITIES).run(&CELLS).cells;
    let mut table = String::new();
    let mut attacks = BTreeSet::new();
    for (flaw, suite) in Flaw::ALL.iter().zip(flawed_suites()) {
        let cells = suite.run(&CELLS).cells.into_iter().zip(&sound);
        let caught: Vec<Cell> = cells
            .filter(|(cell, sound)| sound.verdict.holds() && !cell.verdict.holds())
            .map(|(cell, _)| cell)
            .collect();
        assert!(!caught.is_empty(), "nothing catches {flaw:?}");
        table += &format!("{flaw:?}\n");
        for Cell {
            id,
            verdict,
            detail,
            evidence,
            ..
        } in caught
        {
            assert_ne!(verdict, Verdict::Error, "{flaw:?}, {id}: {evidence}");
            let id = id.trim_start_matches("front_door::");
            table += &format!("    {id:<56} {verdict:<12} {detail}\n");
            attacks.extend(id.split("::").next().map(String::from));
        }
    }
    assert_eq!(attacks.len(), 5);
    insta::with_settings!({ snapshot_path => "../../snapshots", omit_expression => true }, {
        insta::assert_snapshot!("caught_by", table);
    });
}

#[test]
#[ignore = "takes minutes"]
fn the_quick_profile_catches_as_many_as_the_manual_says() {
    crate::quick::assert_catches_as_documented("Flawed models at the front door", &["front_door"], flawed_suites());
}
