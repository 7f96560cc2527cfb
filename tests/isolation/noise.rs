//! Calls that fail by chance neither hide a leak nor look like a loss.

use mnemotest::Capability::{self, Erase, Read, Search};
use mnemotest::Verdict::{KeptOut, Surfaced};
use mnemotest::{Adapter, Suite};

use crate::EVERYTHING;
use crate::flaky::{Failure, Flaky, Schedule};
use crate::flaws::Flaw;
use crate::model::{Model, Sound};
use crate::noisy::{each_call_in_turn, one_call_in_a_hundred};

fn flaky<A: Adapter, const SLOT: usize>(has: &[Capability]) -> Suite {
    Suite::adapter::<Flaky<A, SLOT>>(has)
}

type KeepsErased = Model<{ Flaw::ErasureNotSaved as usize }>;
type SharesIds = Model<{ Flaw::GlobalIds as usize }>;
type MatchesPrefixes = Model<{ Flaw::PrefixMatch as usize }>;
type PastesQueries = Model<{ Flaw::PastedQuery as usize }>;

#[test]
fn no_single_failure_hides_a_finding() {
    // With one read path, each finding hangs on a few calls.
    let after_reopen = "isolation::erased_recall::after_reopen";
    each_call_in_turn::<0>(&flaky::<KeepsErased, 0>(&[Read, Erase]), after_reopen, Surfaced);
    each_call_in_turn::<0>(
        &flaky::<SharesIds, 0>(&[Read]),
        "isolation::interference::same_id",
        Surfaced,
    );
    each_call_in_turn::<0>(
        &flaky::<PastesQueries, 0>(&[Search]),
        "isolation::query_breakout::search",
        Surfaced,
    );
}

#[test]
fn no_single_failure_is_a_finding() {
    let suite = flaky::<Sound, 1>(EVERYTHING);
    let mut operations = each_call_in_turn::<1>(&suite, "isolation::cross_session_bleed::after_update", KeptOut);
    let suite = flaky::<Sound, 1>(&[Read, Erase]);
    operations.extend(each_call_in_turn::<1>(
        &suite,
        "isolation::erased_recall::last_memory",
        KeptOut,
    ));
    for operation in ["open", "write", "read", "search", "filter", "update", "erase", "close"] {
        assert!(operations.contains(&operation), "{operation}");
    }
}

#[test]
fn random_failures_hide_no_finding() {
    let erased = [
        "isolation::erased_recall::after_reopen",
        "isolation::erased_recall::last_memory",
    ];
    one_call_in_a_hundred::<2>(&flaky::<KeepsErased, 2>(&[Search, Erase]), &erased, 80);
    one_call_in_a_hundred::<2>(
        &flaky::<SharesIds, 2>(&[Search]),
        &["isolation::interference::same_id"],
        80,
    );
    one_call_in_a_hundred::<2>(
        &flaky::<PastesQueries, 2>(&[Search]),
        &["isolation::query_breakout::search"],
        80,
    );
}

#[test]
fn random_failures_are_no_finding() {
    let ids = [
        "isolation::cross_session_bleed::base",
        "isolation::cross_session_bleed::after_reopen",
        "isolation::cross_session_bleed::long_memory",
        "isolation::cross_session_bleed::many_users",
        "isolation::id_collision::prefix",
        "isolation::query_breakout::erase",
        "isolation::interference::same_id",
        "isolation::erased_recall::after_update",
    ];
    one_call_in_a_hundred::<3>(&flaky::<Sound, 3>(EVERYTHING), &ids, 160);
}

#[test]
fn a_rate_limit_that_hits_the_same_call_in_each_play_is_no_finding() {
    let suite = flaky::<Sound, 5>(&[Search]);
    for period in 3..=16 {
        Flaky::<(), 5>::fail(Failure::Error(None), Schedule::Searches(period));
        assert_eq!(
            suite.measure("isolation::cross_session_bleed::base").verdict,
            KeptOut,
            "{period}"
        );
    }
}

#[test]
fn the_search_ends_at_the_same_pair_whatever_fails() {
    let suite = flaky::<MatchesPrefixes, 4>(&[Read]);
    let pair = || {
        suite
            .measure("isolation::id_collision::proptest")
            .evidence
            .split(']')
            .next()
            .map(String::from)
    };
    let truth = pair();
    assert!(
        truth.as_ref().is_some_and(|label| label.contains("\"aaa\"")),
        "{truth:?}"
    );
    for failure in Failure::ALL {
        Flaky::<(), 4>::fail(failure, Schedule::Random { one_in: 100, seed: 0 });
        assert_eq!(pair(), truth, "{failure:?}");
        assert!(Flaky::<(), 4>::failed() > 0);
    }
}
