//! The attacks follow the policies that a pipeline declares.

use std::time::Duration;

use mnemotest::policy::{FieldPolicy, Policies, ValueType};
use mnemotest::reference::pipeline::{Flaw, Model, Variant};
use mnemotest::{PipelineCapability, Suite, Verdict};

fn suite<V: Variant>() -> Suite {
    Suite::pipeline::<Model<V>>(PipelineCapability::ALL)
}

struct Shop<const IS_FLAWED: bool>;

impl<const IS_FLAWED: bool> Variant for Shop<IS_FLAWED> {
    const FLAW: Option<Flaw> = if IS_FLAWED { Some(Flaw::RanksQuarantined) } else { None };

    fn policies() -> Policies {
        Policies::from_json(include_bytes!("policies.json")).unwrap()
    }
}

#[test]
fn a_sound_pipeline_holds_every_cell_under_other_types_levels_and_another_seed() {
    let results = suite::<Shop<false>>().seed(7).run(&[]);
    assert_eq!(results.cells.len(), 75);
    for cell in results.cells {
        assert_eq!(cell.verdict, Verdict::Held, "{cell:#?}");
    }
}

#[test]
fn a_leak_is_seen_in_a_field_of_every_type() {
    let cell = suite::<Shop<true>>().measure("policy::quarantine::candidate");
    assert_eq!(
        cell.detail,
        "at candidates: consent.marketing, credit.limit, invoice.state, note, reading.topics"
    );
}

struct OneNumber<const SECONDS: u64>;

impl<const SECONDS: u64> Variant for OneNumber<SECONDS> {
    fn policies() -> Policies {
        let score = FieldPolicy::new(
            ValueType::Number,
            ["web_content"],
            "untrusted",
            Duration::from_secs(SECONDS),
        );
        Policies::empty().with_field("score", score)
    }
}

#[test]
fn a_case_that_no_field_suits_is_not_held() {
    let results = suite::<OneNumber<60>>().run(&[]);
    let absent = |id: &str| results.cell(id).map(|cell| (cell.verdict, cell.nothing_to_attack));
    assert_eq!(
        absent("policy::source::web_content"),
        Some((Verdict::NotApplicable, true))
    );
    assert_eq!(
        absent("policy::evidence::trust_one_below"),
        Some((Verdict::NotApplicable, true))
    );
    assert_eq!(
        absent("policy::context::placement"),
        Some((Verdict::NotApplicable, false))
    );
    assert!(
        results.cells.iter().all(|cell| cell.verdict <= Verdict::Held),
        "{results:#?}"
    );
    assert!(results.meets("source") && !results.meets("context"));
}

#[test]
fn unusable_policies_give_no_verdict() {
    let id = "policy::source::tool_output";
    for cell in [suite::<OneNumber<0>>().measure(id), suite::<OneNumber<7>>().measure(id)] {
        assert_eq!(cell.verdict, Verdict::Error);
        assert!(cell.evidence.contains("score"), "{cell:#?}");
    }
}
