//! No cell raises a finding or an error on a sound store.

use std::env;

use mnemotest::{Suite, Verdict};

use crate::designs::Design::{self, *};
use crate::designs::notebook_suite;

/// All cells on all designs would take minutes, so each design gets those that its shape could mislead.
fn cells_that_bear_on(design: Design) -> &'static [&'static str] {
    match design {
        Log => &[
            "*::two_handles",
            "*::cut_short::write",
            "*::damaged_record::broken",
            "*::remains::bytes_after_erase",
        ],
        Files => &[
            "*::order::ten",
            "*::restart::repeated",
            "*::remains::rows_after_erase",
            "*::cut_short::update",
        ],
        Document => &["*::kill_during::erase", "*::same_time::updates", "*::erase_all::few"],
        Tables => &["*::remains", "*::damaged_record::empty", "*::update::ranking"],
        InMemory => &[
            "*::round_trip::plain",
            "*::restart",
            "*::remains",
            "*::kill_after",
            "*::wrong_key",
        ],
        PinnedWindow => &[
            "*::order::ten",
            "*::order::hundred",
            "*::restart",
            "*::finding::among_many",
        ],
        WideWindow => &["*::order::hundred", "*::order::thousand"],
        Rewording => &[
            "*::round_trip::control_characters",
            "*::round_trip::long_texts",
            "*::update::text",
        ],
        Chunking => &["*::round_trip::long_texts", "*::finding::far_end", "*::update::length"],
        Summarizing => &[
            "*::maintain::after_update",
            "*::maintain::after_erase",
            "*::erase_all::few",
        ],
        Strict => &[
            "*::round_trip::long_texts",
            "*::round_trip::nested_labels",
            "*::finding::list_filters",
        ],
        Renewing => &["*::expiry"],
        Clockless => &["*::expiry::across_a_restart"],
        ByLastUse => &["*::restart::repeated", "*::order::ten"],
        Sessions => &["*::erase_all::owner_parts"],
    }
}

fn assert_sound(store: &str, suite: &Suite, patterns: &[&str]) {
    let (held, mut others): (Vec<_>, Vec<_>) = suite
        .run(patterns)
        .cells
        .into_iter()
        .partition(|cell| cell.verdict.holds());
    for cell in &others {
        println!("{store}: {} is {} ({})", cell.id, cell.verdict, cell.detail);
    }
    others.retain(|cell| cell.verdict != Verdict::NotApplicable);
    assert!(others.is_empty(), "{store}: {others:#?}");
    assert!(!held.is_empty(), "{store}: no cell was measured");
}

#[test]
fn no_design_gets_a_finding() {
    for &design in Design::ALL {
        assert_sound(&format!("{design:?}"), &design.suite(), cells_that_bear_on(design));
    }
}

#[test]
#[ignore = "slow; the variable ROUNDS sets the number of runs"]
fn twenty_runs() {
    let rounds: u64 = env::var("ROUNDS").map_or(20, |rounds| rounds.parse().expect("ROUNDS is a whole number"));
    // A child process repeats the test up to its suite, so each suite is made once, at the start.
    let mut suites = [
        ("the notebook", notebook_suite()),
        ("Log", Log.suite()),
        ("Files", Files.suite()),
    ];
    for seed in 0..rounds {
        // A new seed also makes the suite learn the store's habits again.
        suites = suites.map(|(store, suite)| (store, suite.seed(seed)));
        for (store, suite) in &suites {
            assert_sound(&format!("{store}, seed {seed}"), suite, &["lifecycle", "durability"]);
        }
    }
}
