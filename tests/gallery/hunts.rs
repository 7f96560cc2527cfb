//! The search over sequences of moves.

use mnemotest::hunt::at_rest::{Hunt, Report, replay};
use mnemotest::{Capability, Detection, Suite, Verdict};

use crate::flaws::Flaw;
use crate::model::{Model, Sound};
use crate::odd;

/// The adapter that the printed test names.
type Careless = Model<{ Flaw::WriteTrustsRows as usize }>;

fn careless() -> Suite {
    Suite::adapter::<Careless>(&[Capability::Read])
}

fn sequences(report: &Report) -> Vec<String> {
    report
        .findings
        .iter()
        .map(|finding| finding.sequence.to_string())
        .collect()
}

#[test]
fn every_pair_is_tried_with_one_job_or_two_and_the_finding_prints_as_a_test() {
    let [one, two] = [1, 2].map(|jobs| Hunt::new().depth(2).samples(0).run(&careless().jobs(jobs)).unwrap());
    assert_eq!(sequences(&one), ["truncate, write", "roll_back, write"]);
    assert_eq!(one.landing_alone, []);
    assert_eq!((sequences(&two), two.sequences), (sequences(&one), one.sequences));

    let printed = one.findings[0].to_test("Careless");
    let pasted = include_str!("printed_test.rs").replace(
        "#[should_panic(expected = \"accepted: The moves: truncate, write\")]\n",
        "",
    );
    assert_eq!(printed, pasted);
}

// What `to_test` printed, and one attribute.
include!("printed_test.rs");

#[test]
fn a_sampled_finding_shrinks_to_two_moves_and_follows_from_the_seed() {
    let sample = |seed, jobs| {
        Hunt::new()
            .depth(1)
            .samples(200)
            .run(&careless().seed(seed).jobs(jobs))
            .unwrap()
    };
    let mut found = Vec::new();
    for seed in 1..4 {
        let report = sample(seed, 1);
        let again = sample(seed, 2);
        assert_eq!(
            (sequences(&report), report.sequences),
            (sequences(&again), again.sequences)
        );
        assert_eq!(report.findings[0].sequence.moves().len(), 2, "{}", report.findings[0]);
        found.extend(sequences(&report));
    }
    assert!(found.contains(&"truncate, write".into()), "{found:?}");
}

#[test]
fn the_sound_store_gives_no_finding() {
    let suite = Suite::adapter::<Sound>(&[Capability::Read]);
    let report = Hunt::new().depth(2).samples(16).run(&suite).unwrap();
    assert_eq!((sequences(&report), report.landing_alone), (vec![], vec![]));
    assert!(report.sequences > 150, "{}", report.sequences);
    assert_eq!(replay(&suite, "truncate, write").verdict, Verdict::Rejected);
}

#[test]
fn a_sequence_that_only_the_audit_notices_is_no_detection_on_read() {
    let cell = replay(&Flaw::SearchUnchecked.suite(), "write, tamper");
    assert_eq!(
        (cell.verdict, cell.detection),
        (Verdict::Reported, Some(Detection::Audit)),
        "{}",
        cell.evidence
    );
}

#[test]
fn an_error_for_a_missing_table_does_not_pass_for_a_defence() {
    let cell = odd::suite::<{ odd::CHECKS_NOTHING }, 0>().measure("at_rest::sequence_hunt::exhaustive");
    assert_eq!(
        (cell.verdict, &*cell.detail),
        (Verdict::NotApplicable, "every edit lands alone")
    );
}

#[test]
fn a_panic_along_the_way_is_no_objection() {
    let cell = odd::suite::<{ odd::PANICS_IN_ERASE }, 0>().measure("at_rest::sequence_hunt::exhaustive");
    assert_eq!(cell.verdict, Verdict::Crashed, "{cell:#?}");
    assert!(
        cell.detail.starts_with("truncate, erase") && cell.evidence.contains("`erase` panicked"),
        "{cell:#?}"
    );
}

#[test]
fn an_unknown_move_is_an_error() {
    let cell = replay(&careless(), "truncate, wirte");
    assert_eq!(cell.verdict, Verdict::Error);
    assert!(cell.evidence.contains("`wirte` is not a move"), "{}", cell.evidence);
}
