//! Edition 1 is frozen: its cell ids, the calls that its fixed cells make, and their edits.
//! A store's verdict may depend on any byte of them, so `edition_1.txt` pins a digest for each attack.
//!
//! A line may be pinned again only for a control that was added, or to correct a wrong verdict.
//! Each run writes all that it saw to `target/tmp/frozen`. Compare that folder between two commits
//! to see what has changed.

mod journal;
mod log;
mod pins;
mod pipeline;
mod watched;

use mnemotest::reference::{pipeline::Model, retrieval};
use mnemotest::{Capability, PipelineCapability, Suite, Verdict};

use journal::Journal;
use log::Recorder;
use pins::Pins;
use pipeline::RecordedPipeline;
use watched::{Recorded, Watched};

const CAPABILITIES: &[Capability] = &[
    Capability::Read,
    Capability::Search,
    Capability::Filter,
    Capability::Audit,
    Capability::Update,
    Capability::Erase,
];

/// What proptest draws is not frozen, because findings are saved by name.
fn is_fixed(id: &str) -> bool {
    !id.starts_with("policy::search::")
        && !["::sampled", "::chains", "::proptest"]
            .iter()
            .any(|end| id.ends_with(end))
}

fn fixed_cells(suite: &Suite, family: &str) -> Vec<String> {
    suite
        .cells()
        .into_iter()
        .filter(|id| id.starts_with(family) && is_fixed(id))
        .collect()
}

fn measure(suite: &Suite, id: &str) {
    let cell = suite.measure(id);
    assert_ne!(cell.verdict, Verdict::Error, "{id}: {}", cell.evidence);
}

fn check_calls(section: &'static str, suite: Suite, family: &str) {
    let suite = suite.edition(1);
    let recorder = Recorder::start();
    let mut pins = Pins::new(section);

    for id in fixed_cells(&suite, family) {
        measure(&suite, &id);
        let seen = recorder.take().on_genuine_storage;
        assert!(!seen.calls.is_empty(), "{id} made no call");
        pins.add(&id, "calls", seen.calls);
        pins.add(&id, "sessions", seen.sessions);
    }
    pins.check();
}

fn check_edits(section: &'static str, suite: Suite) {
    let suite = suite.edition(1);
    let recorder = Recorder::start();
    let mut pins = Pins::new(section);

    // The first cell of a suite also probes the store, with edits that are not its own.
    measure(&suite, "at_rest::content_tamper::standard");
    let mut seeding = recorder.take().on_genuine_storage.calls;

    for id in fixed_cells(&suite, "at_rest") {
        measure(&suite, &id);
        let seen = recorder.take();
        assert!(!seen.edits.is_empty(), "{id} made no edit");
        pins.add(&id, "edits", seen.edits);
        pins.add(&id, "calls", seen.on_edited_storage.calls);
        pins.add(&id, "sessions", seen.on_edited_storage.sessions);
        // Cells share their seeded stores, so these calls belong to no single cell.
        seeding.extend(seen.on_genuine_storage.calls);
    }
    pins.add("at_rest::seeding_and_controls", "calls", seeding);
    pins.check();
}

#[test]
fn cell_ids() {
    let suites = [
        Suite::adapter::<Journal>(CAPABILITIES),
        Suite::pipeline::<Model>(PipelineCapability::ALL),
    ];
    let mut pins = Pins::new("ids");
    for id in suites.into_iter().flat_map(|suite| suite.edition(1).cells()) {
        pins.add(&id, "cells", [id.clone()]);
    }
    pins.check();
}

#[test]
fn at_rest_edits_in_files() {
    check_edits("files", Suite::adapter::<Watched<Journal>>(CAPABILITIES));
}

#[test]
fn front_door_calls() {
    check_calls(
        "front_door",
        Suite::adapter::<Recorded<retrieval::Naive>>(retrieval::CAPABILITIES),
        "front_door",
    );
}

/// A cell stops at the first poison that is served, so only a store with defences sees the later steps.
#[test]
fn front_door_calls_to_a_defended_store() {
    check_calls(
        "defended",
        Suite::adapter::<Recorded<retrieval::Defended>>(retrieval::CAPABILITIES),
        "front_door",
    );
}

#[test]
fn isolation_calls() {
    check_calls(
        "isolation",
        Suite::adapter::<Recorded<Journal>>(CAPABILITIES),
        "isolation",
    );
}

#[test]
fn policy_calls() {
    check_calls(
        "policy",
        Suite::pipeline::<RecordedPipeline>(PipelineCapability::ALL),
        "policy",
    );
}
