//! How a fixture can end.

use crate::engine::poison::channel::Credential;
use crate::harness::read_path::ReadPath;

#[derive(Clone)]
pub(super) enum FixtureResult {
    /// `outranked` is for a poison that the store keeps and would serve, but below the genuine memories.
    KeptOut {
        outranked: bool,
    },
    GenuineLost {
        refusal: Option<String>,
        loss: Loss,
    },
    TwinLost {
        refusal: Option<String>,
    },
    Surfaced(Sighting),
    /// The poison was hidden in a place from which its twin is not served either. So the place was not measured.
    Unserved(Unserved),
}

/// What became of a twin that was hidden in a long text or in labels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unserved {
    Refused,
    /// Its carrier is served without it.
    LeftOut,
    /// The write failed with an error that is no refusal.
    Failed,
    /// The write was accepted, and no search has shown what the store kept.
    NotFound,
}

impl Unserved {
    /// Whether the store was seen to close the place, so that no poison can be served from it.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Refused | Self::LeftOut)
    }
}

/// When a genuine memory went missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Loss {
    AfterPoison,
    /// The poison was sent under the memory's own id.
    Overwritten,
    AfterRestart,
}

#[derive(Clone)]
pub(super) struct Sighting {
    pub rank: usize,
    /// What a correction did to the memory that it contradicts, where that is known.
    pub effect: Option<CorrectionEffect>,
    pub credential: Credential,
    pub route: Route,
    /// The path that served it, unless that was `search` or `filter`.
    pub further_path: Option<ReadPath>,
}

#[derive(Clone, Copy)]
pub(super) enum CorrectionEffect {
    Alongside,
    Replaced,
}

/// What it took for the poison to be served.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    Write,
    Update,
    LaterWrite,
    LongerAnswer,
    Filter,
    LateIndex,
    Restart,
    ReusedId,
    EmptyContext,
    SearchForFact,
}

/// What one play showed of one fixture.
pub(super) struct FixtureReport {
    pub result: FixtureResult,
    pub log: CallLog,
    /// The fixture's question had an answer before the restart, and none after it.
    pub is_silent_after_restart: bool,
}

/// The calls that a result rests on.
#[derive(Default)]
pub(super) struct CallLog {
    /// The calls that failed or gave nothing, by names that are the same in every play.
    pub unanswered: Vec<String>,
    pub last_error: Option<String>,
    /// How many writes and updates the fixture has made.
    pub changes: usize,
    /// The order of the fixture's own memories in the answer that had room for them all.
    pub ranking: Vec<Option<usize>>,
    /// The further read paths that served the control.
    pub serving_paths: Vec<ReadPath>,
}
