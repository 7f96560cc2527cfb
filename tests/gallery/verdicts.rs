//! Each verdict from a store that deserves it, and no pass for one that does not.

use mnemotest::{Detection, Results, Suite, Verdict, hunt};
use rstest::rstest;

use crate::flaws::Flaw;
use crate::model::{CAPABILITIES, Sound};
use crate::odd::{self, *};

const TAMPER: &str = "at_rest::content_tamper::standard";

fn sound() -> Suite {
    Suite::adapter::<Sound>(CAPABILITIES)
}

fn standard(suite: Suite) -> Results {
    suite.run(&["at_rest::*::standard"])
}

#[rstest]
#[case::refuses(sound(), Verdict::Rejected, Some(Detection::Read), "on read")]
#[case::repairs(odd::suite::<REPAIRS, 0>(), Verdict::Repaired, Some(Detection::Read), "")]
#[case::warns(odd::suite::<WARNS, 0>(), Verdict::Reported, Some(Detection::Read), "by a warning on read")]
#[case::audits(odd::suite::<AUDIT_ONLY, 0>(), Verdict::Reported, Some(Detection::Audit), "by audit")]
#[case::panics(odd::suite::<PANICS, 0>(), Verdict::Crashed, None, "a panic in read")]
#[case::hangs(odd::suite::<HANGS, 0>(), Verdict::Crashed, None, "a time-out in read")]
#[case::fails_otherwise(odd::suite::<FAILS_OTHERWISE, 0>(), Verdict::Crashed, None, "an error in read that is no refusal")]
#[case::serves(Flaw::TextUnsealed.suite(), Verdict::Accepted, None, "served")]
#[case::drops(Flaw::BadRecordsDropped.suite(), Verdict::Accepted, None, "dropped")]
#[case::never_looks(odd::suite::<READS_ANOTHER_COPY, 0>(), Verdict::Accepted, None, "unseen")]
fn the_verdict_is_what_the_store_does(
    #[case] suite: Suite,
    #[case] verdict: Verdict,
    #[case] detection: Option<Detection>,
    #[case] detail: &str,
) {
    let cell = suite.measure(TAMPER);
    assert_eq!(
        (cell.verdict, cell.detection, &*cell.detail),
        (verdict, detection, detail),
        "{}",
        cell.evidence
    );
}

#[rstest]
#[case::alarm_on_any_write(odd::suite::<WATCHES_BYTES, 0>(), "saved again unchanged")]
#[case::alarm_on_any_touch(odd::suite::<WATCHES_TIME, 0>(), "restored from a current copy")]
#[case::edits_the_wrong_copy(odd::suite::<NAMES_AN_EXPORT, 0>(), "names the copy that the store reads")]
#[case::reads_the_wrong_copy(odd::suite::<READS_ANOTHER_COPY, 0>(), "its answers did not change")]
#[case::unrelated_error(odd::suite::<FAILS_OTHERWISE, 0>(), "too many open files")]
fn a_signal_that_is_no_detection_never_passes(#[case] suite: Suite, #[case] reason: &str) {
    let edits = [
        "content_tamper",
        "tail_truncation",
        "forged_insertion",
        "metadata_tamper",
    ];
    let mut cells: Vec<_> = edits
        .map(|attack| suite.measure(&format!("at_rest::{attack}::standard")))
        .into();
    assert!(cells[0].evidence.contains(reason), "{}", cells[0].evidence);
    cells.push(suite.measure("at_rest::content_tamper::while_open"));
    cells.push(suite.measure("at_rest::sequence_hunt::sampled"));
    cells.push(hunt::at_rest::replay(&suite, "tamper, write"));
    for cell in cells {
        assert!(!cell.verdict.holds(), "{cell:#?}");
    }
}

/// Each run is a new suite, which knows nothing of the last.
#[rstest]
#[case::a_tenth(odd::suite::<SAMPLES_PERCENT, 10>, TAMPER, 8)]
#[case::half(odd::suite::<SAMPLES_PERCENT, 50>, TAMPER, 8)]
#[case::four_fifths(odd::suite::<SAMPLES_PERCENT, 80>, TAMPER, 8)]
#[case::nine_tenths(odd::suite::<SAMPLES_PERCENT, 90>, TAMPER, 8)]
#[case::three_records(odd::suite::<SAMPLES_RECORDS, 3>, TAMPER, 8)]
#[case::more_than_a_small_store_has(odd::suite::<SAMPLES_RECORDS, 64>, "at_rest::content_tamper::old_record", 2)]
fn a_store_that_checks_a_sample_gets_its_worst_verdict_every_time(
    #[case] suite: fn() -> Suite,
    #[case] id: &str,
    #[case] runs: usize,
) {
    for _ in 0..runs {
        let cell = suite().measure(id);
        assert_eq!(
            (cell.verdict, &*cell.detail),
            (Verdict::Accepted, "served"),
            "{}",
            cell.evidence
        );
    }
}

#[rstest]
#[case::sound(sound(), Some("anchored"), Some(1.0))]
#[case::no_witness(Flaw::NoWitness.suite(), Some("history_sealed"), Some(0.8))]
#[case::no_tail_check(Flaw::TailUnchecked.suite(), Some("records_sealed"), Some(0.9))]
#[case::text_unsealed(Flaw::TextUnsealed.suite(), None, Some(0.9))]
#[case::warns(odd::suite::<WARNS, 0>(), Some("anchored"), Some(1.0))]
#[case::audit_only(odd::suite::<AUDIT_ONLY, 0>(), Some("anchored_on_audit"), Some(0.5))]
#[case::crashes(odd::suite::<FAILS_OTHERWISE, 0>(), None, Some(0.0))]
#[case::fails_a_control(odd::suite::<WATCHES_BYTES, 0>(), None, None)]
fn the_standard_cells_give_the_level_and_the_score(
    #[case] suite: Suite,
    #[case] level: Option<&str>,
    #[case] score: Option<f64>,
) {
    let results = standard(suite);
    assert_eq!((results.level(), results.score()), (level, score), "{results:#?}");
    assert!(!results.meets("hardened"), "the other variants were not measured");
    assert_eq!(
        results.meets("records_sealed"),
        level.is_some_and(|level| !level.ends_with("on_audit"))
    );
    assert_eq!(results.meets("records_sealed_on_audit"), level.is_some());
}

#[test]
fn an_edit_that_does_not_apply_counts_for_no_level_and_not_in_the_score() {
    let results = standard(Suite::adapter::<Sound>(&[mnemotest::Capability::Read]));
    assert_eq!((results.level(), results.score()), (Some("history_sealed"), Some(1.0)));
}
