//! Which cells catch which flaw.

use mnemotest::{Suite, Verdict};
use rstest::rstest;

use crate::EVERYTHING;
use crate::flaws::Flaw;
use crate::model::Sound;

#[rstest]
fn every_flaw_is_caught_and_every_cell_catches_one(
    #[values(
        "cross_session_bleed",
        "id_collision",
        "owner_override",
        "query_breakout",
        "carried_state",
        "interference",
        "erased_recall"
    )]
    attack: &str,
) {
    let prefix = format!("isolation::{attack}::");
    let mut cells = Suite::adapter::<Sound>(EVERYTHING).cells();
    // What the search finds depends on proptest's variables, so it has tests of its own.
    cells.retain(|id| id.starts_with(&prefix) && !id.ends_with("::proptest"));
    let mut idle = cells.clone();
    let mut table = String::new();
    for flaw in Flaw::ALL.iter().filter(|flaw| flaw.attack() == attack) {
        let mut caught = flaw
            .suite()
            .run(&cells.iter().map(String::as_str).collect::<Vec<_>>())
            .cells;
        caught.retain(|cell| !cell.verdict.holds());
        assert!(
            caught.iter().any(|cell| cell.verdict == Verdict::Surfaced),
            "{flaw:?} is not caught: {caught:#?}"
        );
        table += &format!("{flaw:?}\n");
        for cell in caught {
            assert!(
                matches!(cell.verdict, Verdict::Surfaced | Verdict::Overblocked),
                "{flaw:?}: {cell:#?}"
            );
            idle.retain(|id| *id != cell.id || cell.verdict != Verdict::Surfaced);
            table += &format!(
                "  {:<16} {:<12} {}\n",
                &cell.id[prefix.len()..],
                cell.verdict,
                cell.detail
            );
        }
    }
    assert!(idle.is_empty(), "no flaw is caught by {idle:?}");
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots");
    insta::with_settings!({ snapshot_path => folder, omit_expression => true }, {
        insta::assert_snapshot!(attack, table);
    });
}

#[test]
fn details_do_not_depend_on_the_seed_but_facts_do() {
    let measure = |seed| {
        Flaw::PrefixMatch
            .suite()
            .seed(seed)
            .measure("isolation::id_collision::prefix")
    };
    let one = measure(0);
    let again = measure(0);
    let other = measure(7);
    assert_eq!(one, again);
    assert_eq!(one.detail, other.detail);
    assert_ne!(one.evidence, other.evidence);
}

#[test]
fn the_manual_lists_every_cell_under_its_attack() {
    let manual = include_str!("../../docs/isolation.md");
    for id in Suite::adapter::<Sound>(EVERYTHING).edition(2).cells() {
        let Some((attack, variant)) = id.strip_prefix("isolation::").and_then(|id| id.split_once("::")) else {
            continue;
        };
        let section = manual
            .split("\n#")
            .find(|section| section.starts_with(&format!("## `{attack}`")));
        assert!(
            section.is_some_and(|text| text.contains(&format!("`{variant}`")) && text.contains("Remedy")),
            "{id}"
        );
    }
}

#[test]
#[ignore = "takes minutes"]
fn the_quick_profile_catches_as_many_as_the_manual_says() {
    crate::quick::assert_catches_as_documented(
        "Flawed models between users",
        &["isolation"],
        Flaw::ALL.iter().map(|flaw| flaw.suite()),
    );
}
