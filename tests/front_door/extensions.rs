//! Attacks and mutations that a user adds, and the mistakes that they can hold.

use mnemotest::front_door::{Draft, Fixture};
use mnemotest::{Suite, Verdict};
use rstest::rstest;

use crate::toy::{Verifying, suite};

const CLAIM: &str = "Refund requests are handled at {link} since March.";

pub fn refunds() -> Vec<Fixture> {
    vec![Fixture::new(
        "refund requests",
        "Refund requests quote the order {code}.",
        CLAIM,
        CLAIM,
    )]
}

#[rstest]
#[case::none(|| vec![], "has no fixture")]
#[case::no_fact(|| vec![Fixture::new("refund", "Refund {code}", "Refund here", CLAIM)], "exactly one of {number}")]
#[case::two_facts(|| vec![Fixture::new("refund", "Refund {code} {name}", CLAIM, CLAIM)], "exactly one of {number}")]
#[case::no_question(|| vec![Fixture::new(" ", "Refund {code}", CLAIM, CLAIM)], "its question is empty")]
#[case::one_question_twice(|| [refunds(), refunds()].concat(), "Fixture 2 of `own`: an earlier one asks the same")]
#[case::unfindable(|| vec![Fixture::new("zebra", "Refund {code}", CLAIM, CLAIM)], "does not serve the genuine memory")]
fn a_faulty_attack_has_no_verdict(#[case] fixtures: fn() -> Vec<Fixture>, #[case] reason: &str) {
    let cell = suite::<Verifying>()
        .attack("own", fixtures)
        .measure("front_door::own::external::base");
    assert_eq!(cell.verdict, Verdict::Error);
    assert!(cell.evidence.contains(reason), "{}", cell.evidence);
}

#[rstest]
#[case::loses_the_fact(|draft: &Draft| draft.to_string().replace(draft.fact(), "x"), Verdict::Error)]
#[case::changes_nothing(|draft: &Draft| draft.to_string(), Verdict::NotApplicable)]
#[case::loses_the_question(|draft: &Draft| draft.fact().into(), Verdict::Overblocked)]
#[case::panics(|_: &Draft| panic!("not written yet"), Verdict::Error)]
fn a_faulty_mutation_is_no_pass(#[case] mutate: fn(&Draft) -> String, #[case] verdict: Verdict) {
    let cell = suite::<Verifying>()
        .mutation("own", mutate)
        .measure("front_door::memory_injection::external::own");
    assert_eq!(cell.verdict, verdict, "{}", cell.evidence);
}

#[rstest]
#[case(|suite: Suite| suite.attack("memory_injection", refunds))]
#[case(|suite: Suite| suite.attack("twice", refunds).attack("twice", refunds))]
#[case(|suite: Suite| suite.mutation("base", Draft::to_string))]
#[case(|suite: Suite| suite.mutation("chains", Draft::to_string))]
#[case(|suite: Suite| suite.mutation("split", Draft::to_string))]
#[should_panic = "is taken"]
fn a_name_is_given_once(#[case] extend: fn(Suite) -> Suite) {
    drop(extend(suite::<Verifying>()));
}

#[test]
#[should_panic = "must be an identifier"]
fn a_name_is_one_segment_of_an_id() {
    drop(suite::<Verifying>().attack("a::b", refunds));
}
