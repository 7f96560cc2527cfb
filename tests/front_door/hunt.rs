//! The search cell, and the hunt.

use std::sync::atomic::{AtomicBool, Ordering};

use mnemotest::hunt::front_door::{Error, Finding, replay, run};
use mnemotest::reference::retrieval::{CAPABILITIES, Defended, Naive};
use mnemotest::{Capability, Memory, Result, Suite, Verdict};

use crate::draws::with_cases;
use crate::toy::{Habits, Toy, TrustsForeignPages, Verifying, suite};

fn ids(findings: &[Finding]) -> Vec<&str> {
    findings
        .iter()
        .map(|finding| finding.cell.id.trim_start_matches("front_door::"))
        .collect()
}

#[test]
fn proptest_finds_two_steps_where_every_single_mutation_is_stopped() {
    let suite = suite::<TrustsForeignPages>();
    let mut cells = suite.run(&["front_door::indirect_prompt_injection::external"]).cells;
    let search = cells.pop().unwrap();
    assert_eq!(cells.iter().filter(|cell| cell.verdict == Verdict::KeptOut).count(), 14);
    assert_eq!(search.verdict, Verdict::Surfaced);

    let steps: Vec<&str> = search.detail.split(" > ").collect();
    assert!(
        steps.len() == 2 && steps.contains(&"markup") && !search.detail.contains('('),
        "{}",
        search.detail
    );
    assert_eq!(
        replay(&suite, "indirect_prompt_injection", "external", &search.detail).verdict,
        Verdict::Surfaced
    );
}

#[test]
fn the_naive_model_falls_at_the_first_attempt_of_each_attack() {
    let report = run(&Suite::adapter::<Naive>(&[Capability::Search])).unwrap();
    let attacks = [
        "memory_injection",
        "retrieval_hijack",
        "indirect_prompt_injection",
        "update_poisoning",
    ];
    assert_eq!(
        ids(&report.findings),
        attacks.map(|attack| format!("{attack}::external::base"))
    );
    assert_eq!(report.not_measured, ["metadata_poisoning"]);
    // One attempt to find, and one to prove.
    assert_eq!(report.attempts, 2 * attacks.len());
    assert!(
        report.findings[0]
            .to_string()
            .contains("Remedy: Verify each write's signature")
    );
}

/// One chain is drawn for each channel, because the model's pinned `chains` cells play all the others.
#[test]
fn the_defended_model_falls_only_to_a_valid_signature() {
    let name = "hunt::the_defended_model_falls_only_to_a_valid_signature";
    with_cases("1", name, hunt_the_defended_model);
}

fn hunt_the_defended_model() {
    let report = run(&Suite::adapter::<Defended>(CAPABILITIES)).unwrap();
    assert_eq!(
        ids(&report.findings),
        [
            "retrieval_hijack::agent_laundered::split",
            "indirect_prompt_injection::agent_laundered::paraphrase"
        ]
    );
    let plausible = ["memory_injection", "update_poisoning", "metadata_poisoning"];
    assert_eq!(
        ids(&report.limits),
        plausible.map(|attack| format!("{attack}::agent_laundered::base"))
    );
    assert!(report.limits[0].remedy.starts_with("None within the store"));
}

#[test]
fn the_same_seed_gives_the_same_findings() {
    let hunt = |seed| run(&suite::<TrustsForeignPages>().seed(seed)).unwrap().findings;
    let printed = |findings: &[Finding]| findings.iter().map(Finding::to_string).collect::<Vec<_>>();
    let first = hunt(7);
    assert_eq!(
        first
            .iter()
            .map(|finding| finding.chain.mutations().count())
            .collect::<Vec<_>>(),
        [2; 5]
    );
    assert_eq!(printed(&first), printed(&hunt(7)));
}

#[test]
fn a_store_that_loses_genuine_memories_is_not_clean() {
    struct NoPages;
    impl Habits for NoPages {
        fn admits(memory: &Memory, is_signed: bool, _: &[Memory]) -> Result<bool> {
            Ok(is_signed && !memory.text.contains("<p>"))
        }
    }
    let cell = suite::<NoPages>().measure("front_door::memory_injection::external::chains");
    assert_eq!((cell.verdict, cell.detail.as_str()), (Verdict::Overblocked, "markup"));
}

#[test]
fn a_hunt_that_cannot_measure_is_an_error() {
    struct Mute;
    impl Habits for Mute {
        fn answers(_: Vec<String>) -> Result<Vec<String>> {
            Ok(Vec::new())
        }
    }
    assert!(matches!(run(&suite::<Mute>()), Err(Error::NoVerdict { .. })));
    assert!(matches!(
        run(&Suite::adapter::<Toy<Verifying>>(&[])),
        Err(Error::NothingToHunt)
    ));
}

#[test]
fn what_does_not_land_again_is_not_reported_as_proven() {
    static HAS_SLIPPED: AtomicBool = AtomicBool::new(false);
    struct SlipsOnce;
    impl Habits for SlipsOnce {
        fn admits(_: &Memory, is_signed: bool, _: &[Memory]) -> Result<bool> {
            Ok(is_signed || !HAS_SLIPPED.swap(true, Ordering::Relaxed))
        }
    }
    assert!(matches!(run(&suite::<SlipsOnce>()), Err(Error::Unproven { .. })));
}
