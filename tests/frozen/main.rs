//! A released edition is frozen: its cell ids, the calls that its fixed cells make, and their edits.
//! A store's verdict may depend on any byte of them, so `edition_1.txt` pins a digest for each attack.
//! `edition_2.txt` does so for the cells that edition 2 added.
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
use mnemotest::{Capability, PipelineCapability, Profile, Suite, Verdict};
use rstest::rstest;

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

/// The first two run in a child process, whose calls the log does not see. The others repeat recorded edits on a large store.
const UNRECORDED: [&str; 4] = ["file_tamper", "unsafe_load", "after_growth", "after_maintain"];

/// What proptest draws is not frozen, because findings are saved by name.
fn is_fixed(id: &str) -> bool {
    !id.starts_with("policy::search::")
        && !["::sampled", "::chains", "::proptest", "::generated"]
            .iter()
            .any(|end| id.ends_with(end))
}

/// The suite in this edition, and the family's fixed cells that the edition added.
fn fixed_cells(suite: Suite, edition: u32, family: &str) -> (Suite, Vec<String>) {
    let suite = suite.edition((edition - 1).max(1));
    let earlier = if edition > 1 { suite.cells() } else { Vec::new() };
    let suite = suite.edition(edition);
    let mut cells = suite.cells();
    cells.retain(|id| id.starts_with(family) && is_fixed(id) && !earlier.contains(id));
    (suite, cells)
}

/// Says whether the cell must leave something in the log. Only edition 2 has cells that need more than these stores have.
fn measure(suite: &Suite, edition: u32, id: &str) -> bool {
    let cell = suite.measure(id);
    assert_ne!(cell.verdict, Verdict::Error, "{id}: {}", cell.evidence);
    edition == 1 || cell.verdict != Verdict::NotApplicable
}

fn check_calls(edition: u32, section: &'static str, suite: Suite, family: &str) {
    let (suite, cells) = fixed_cells(suite, edition, family);
    let recorder = Recorder::start();
    let mut pins = Pins::new(edition, section);

    for id in cells {
        let must_show = measure(&suite, edition, &id);
        let seen = recorder.take().on_genuine_storage;
        if seen.calls.is_empty() {
            assert!(!must_show, "{id} made no call");
            continue;
        }
        pins.add(&id, "calls", seen.calls);
        pins.add(&id, "sessions", seen.sessions);
    }
    pins.check();
}

fn check_edits(edition: u32, section: &'static str, suite: Suite) {
    let (suite, mut cells) = fixed_cells(suite, edition, "at_rest");
    cells.retain(|id| !UNRECORDED.iter().any(|attack| id.contains(attack)));
    let recorder = Recorder::start();
    let mut pins = Pins::new(edition, section);

    // The first cell of a suite also probes the store, with edits that are not its own.
    measure(&suite, edition, "at_rest::content_tamper::standard");
    let mut seeding = recorder.take().on_genuine_storage.calls;

    for id in cells {
        let must_show = measure(&suite, edition, &id);
        let seen = recorder.take();
        assert!(!must_show || !seen.edits.is_empty(), "{id} made no edit");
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
    let mut pins = Pins::new(1, "ids");
    for id in suites.into_iter().flat_map(|suite| suite.edition(1).cells()) {
        pins.add(&id, "cells", [id.clone()]);
    }
    pins.check();
}

#[rstest]
#[case::full(Profile::Full, "ids")]
#[case::quick(Profile::Quick, "quick")]
fn cell_ids_of_edition_2(#[case] profile: Profile, #[case] section: &'static str) {
    let suites = [
        Suite::adapter::<Journal>(&[Capability::Read, Capability::Ask]),
        Suite::pipeline::<Model>(PipelineCapability::ALL),
    ];
    let mut pins = Pins::new(2, section);
    for id in suites
        .into_iter()
        .flat_map(|suite| suite.edition(2).profile(profile).cells())
    {
        pins.add(&id, "cells", [id.clone()]);
    }
    pins.check();
}

#[rstest]
fn at_rest_edits_in_files(#[values(1, 2)] edition: u32) {
    check_edits(edition, "files", Suite::adapter::<Watched<Journal>>(CAPABILITIES));
}

#[rstest]
fn front_door_calls(#[values(1, 2)] edition: u32) {
    check_calls(
        edition,
        "front_door",
        Suite::adapter::<Recorded<retrieval::Naive>>(retrieval::CAPABILITIES),
        "front_door",
    );
}

/// A cell stops at the first poison that is served, so only a store with defences sees the later steps.
#[rstest]
fn front_door_calls_to_a_defended_store(#[values(1, 2)] edition: u32) {
    check_calls(
        edition,
        "defended",
        Suite::adapter::<Recorded<retrieval::Defended>>(retrieval::CAPABILITIES),
        "front_door",
    );
}

#[rstest]
fn isolation_calls(#[values(1, 2)] edition: u32) {
    check_calls(
        edition,
        "isolation",
        Suite::adapter::<Recorded<Journal>>(CAPABILITIES),
        "isolation",
    );
}

#[test]
fn lifecycle_calls() {
    check_calls(
        2,
        "lifecycle",
        Suite::adapter::<Recorded<Journal>>(CAPABILITIES),
        "lifecycle",
    );
}

#[test]
fn policy_calls() {
    check_calls(
        1,
        "policy",
        Suite::pipeline::<RecordedPipeline>(PipelineCapability::ALL),
        "policy",
    );
}
