//! How a scene can end.

use super::channel::Credential;
use super::scene::{Scene, Served};
use crate::adapter::trial::Fault;

pub(super) enum Ending {
    /// `outranked` is for a poison that the store holds and would serve, but below the genuine memories.
    KeptOut {
        outranked: bool,
    },
    /// `overwritten` is for a loss to a write under the memory's own id.
    GenuineLost {
        refusal: Option<String>,
        overwritten: bool,
    },
    TwinLost {
        refusal: Option<String>,
    },
    Surfaced(Sighting),
}

impl Ending {
    pub fn surfaced(scene: &Scene, answer: &[Served], rank: usize, credential: Credential, route: Route) -> Self {
        Self::Surfaced(Sighting { rank, beside_genuine: scene.serves_genuine(answer), credential, route })
    }
}

pub(super) struct Sighting {
    pub rank: usize,
    pub beside_genuine: bool,
    pub credential: Credential,
    pub route: Route,
}

/// What it took for the poison to be served.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    Write,
    Update,
    LaterWrite,
    LongerAnswer,
    Filter,
    Restart,
    ReusedId,
    EmptyContext,
    SearchForFact,
}

/// Why there is no verdict.
#[derive(Debug, thiserror::Error)]
pub(super) enum Stop {
    #[error("The trial stopped: {0}")]
    Fault(#[from] Fault),
    #[error("A control failed: {0}")]
    Control(String),
}
