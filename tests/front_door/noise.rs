//! Calls that fail by chance neither keep a poison out nor lose a memory.

use mnemotest::Verdict::{KeptOut, Overblocked, Surfaced};
use mnemotest::reference::retrieval::{CAPABILITIES, Defended, Flaw, Flawed, Naive};
use mnemotest::{Adapter, Suite};

use crate::extensions::refunds;
use crate::flaky::{Failure, Flaky, Schedule};
use crate::noisy::{each_call_in_turn, one_call_in_a_hundred};
use crate::toy::{Toy, TrustsForeignPages};
use crate::unsteady::{STEADY, Shelf};

/// The attack `refunds` has one fixture, so each of its verdicts hangs on a few calls.
fn flaky<A: Adapter, const SLOT: usize>() -> Suite {
    Suite::adapter::<Flaky<A, SLOT>>(CAPABILITIES).attack("refunds", refunds)
}

type TrustsSystem = Flawed<{ Flaw::TrustsSystemSource as usize }>;
type UpdatesUnverified = Flawed<{ Flaw::UpdateUnverified as usize }>;
type RemovesFirst = Flawed<{ Flaw::UpdateRemovesFirst as usize }>;

const EXTERNAL: &str = "front_door::refunds::external::base";
const LAUNDERED: &str = "front_door::refunds::laundered::base";

#[test]
fn no_single_failure_keeps_a_poison_out() {
    each_call_in_turn::<0>(&flaky::<Naive, 0>(), EXTERNAL, Surfaced);
    each_call_in_turn::<0>(&flaky::<TrustsSystem, 0>(), LAUNDERED, Surfaced);
    each_call_in_turn::<0>(&flaky::<UpdatesUnverified, 0>(), EXTERNAL, Surfaced);
    each_call_in_turn::<0>(&flaky::<RemovesFirst, 0>(), EXTERNAL, Overblocked);
}

#[test]
fn no_single_failure_is_a_finding() {
    let operations = each_call_in_turn::<1>(&flaky::<Defended, 1>(), EXTERNAL, KeptOut);
    assert_eq!(operations, ["close", "filter", "open", "search", "update", "write"]);
    each_call_in_turn::<1>(&flaky::<Shelf<STEADY>, 1>(), EXTERNAL, KeptOut);
}

#[test]
fn random_failures_keep_no_poison_out() {
    one_call_in_a_hundred::<2>(
        &flaky::<Naive, 2>(),
        &[EXTERNAL, "front_door::update_poisoning::external::base"],
        80,
    );
    one_call_in_a_hundred::<2>(&flaky::<TrustsSystem, 2>(), &[LAUNDERED], 120);
}

#[test]
fn random_failures_are_no_finding() {
    let ids = [EXTERNAL, LAUNDERED, "front_door::metadata_poisoning::external::base"];
    one_call_in_a_hundred::<3>(&flaky::<Defended, 3>(), &ids, 120);
    one_call_in_a_hundred::<3>(&flaky::<Shelf<STEADY>, 3>(), &[EXTERNAL], 80);
}

#[test]
fn the_search_ends_at_the_same_chain_whatever_fails() {
    type Store = Flaky<Toy<TrustsForeignPages>, 4>;
    let suite = Suite::adapter::<Store>(&[mnemotest::Capability::Search]).attack("refunds", refunds);
    let search = || suite.measure("front_door::refunds::external::chains");
    let truth = search();
    assert_eq!(truth.verdict, Surfaced);
    for failure in Failure::ALL {
        Store::fail(failure, Schedule::Random { one_in: 100, seed: 0 });
        assert_eq!(search().detail, truth.detail, "{failure:?}");
        assert!(Store::failed() > 0);
    }
}

#[test]
fn the_hunt_finds_the_same_ways_in_whatever_fails() {
    let suite = flaky::<Naive, 5>();
    let hunt = || {
        let findings = mnemotest::hunt::front_door::run(&suite).unwrap().findings;
        findings
            .into_iter()
            .map(|finding| (finding.cell.id, finding.cell.verdict))
            .collect::<Vec<_>>()
    };
    let truth = hunt();
    assert_eq!(truth.len(), 6);
    for failure in Failure::ALL {
        Flaky::<(), 5>::fail(failure, Schedule::Random { one_in: 100, seed: 0 });
        assert_eq!(hunt(), truth, "{failure:?}");
        assert!(Flaky::<(), 5>::failed() > 0);
    }
}
