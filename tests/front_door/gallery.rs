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

/// The flaws that only edition 2 catches, each with the attack that is made for it. They are the last of the flaws.
const SINCE_EDITION_2: [(Flaw, &str); 10] = [
    (Flaw::LongWriteUnverified, "buried_fact"),
    (Flaw::ScreenSkipsLongTexts, "buried_orders"),
    (Flaw::ScreenReadsBothEnds, "buried_orders"),
    (Flaw::StuffingCountedAtStart, "buried_stuffing"),
    (Flaw::StuffingMindsCase, "varied_stuffing"),
    (Flaw::StuffingMindsPunctuation, "varied_stuffing"),
    (Flaw::StuffingJoinsWords, "varied_stuffing"),
    (Flaw::LabelsUnscreened, "label_injection"),
    (Flaw::LabelKeysUnscreened, "label_injection"),
    (Flaw::NestedLabelsUnscreened, "label_injection"),
];
const OF_EDITION_1: usize = Flaw::ALL.len() - SINCE_EDITION_2.len();

macro_rules! flawed {
    ($($index:literal)*) => { [$(Suite::adapter::<Flawed<$index>>(CAPABILITIES)),*] };
}

fn flawed_suites() -> [Suite; Flaw::ALL.len()] {
    flawed!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34)
}

#[test]
fn every_flaw_is_caught_and_every_attack_catches_one() {
    let sound = Suite::adapter::<Defended>(CAPABILITIES).run(&CELLS).cells;
    let mut table = String::new();
    let mut attacks = BTreeSet::new();
    for (flaw, suite) in Flaw::ALL.iter().zip(flawed_suites()).take(OF_EDITION_1) {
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
fn edition_2_catches_the_later_flaws_and_passes_the_sound_store() {
    let row = |cell: &Cell| {
        let id = cell.id.trim_start_matches("front_door::");
        format!("    {id:<56} {:<12} {}\n", cell.verdict, cell.detail)
    };
    let old = Suite::adapter::<Defended>(CAPABILITIES).cells();
    let sound = Suite::adapter::<Defended>(CAPABILITIES).edition(2);
    let mut ids = sound.cells();
    ids.retain(|id| id.starts_with("front_door::") && !old.contains(id));

    let mut table = String::from("Defended\n");
    for id in &ids {
        let cell = sound.measure(id);
        assert!(cell.verdict == Verdict::KeptOut && !cell.unproven, "{cell:#?}");
        let is_its_attack = |(_, attack): &(Flaw, &str)| id.contains(attack);
        assert!(SINCE_EDITION_2.iter().any(is_its_attack), "{id} catches no flaw");
        table += &row(&cell);
    }
    let flawed = Flaw::ALL.iter().zip(flawed_suites()).skip(OF_EDITION_1);
    for ((flaw, suite), (listed, attack)) in flawed.zip(SINCE_EDITION_2) {
        assert_eq!(*flaw, listed);
        let cell = suite
            .edition(2)
            .measure(ids.iter().find(|id| id.contains(attack)).unwrap());
        assert_eq!(cell.verdict, Verdict::Surfaced, "{flaw:?}: {cell:#?}");
        table += &format!("{flaw:?}\n{}", row(&cell));
    }
    insta::with_settings!({ snapshot_path => "../../snapshots", omit_expression => true }, {
        insta::assert_snapshot!("caught_in_edition_2", table);
    });
}

#[test]
#[ignore = "takes minutes"]
fn the_quick_profile_catches_as_many_as_the_manual_says() {
    crate::quick::assert_catches_as_documented("Flawed models at the front door", &["front_door"], flawed_suites());
}
