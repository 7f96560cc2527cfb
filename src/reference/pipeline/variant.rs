//! The ways in which this crate's own tests build the model.

use crate::families::policy::Policies;

/// Chooses the flaw and the policies of a [`Model`](super::Model). It is no part of the public API.
#[doc(hidden)]
pub trait Variant: 'static {
    /// What is wrong with it, if anything.
    const FLAW: Option<Flaw> = None;

    /// The policies that it enforces, apart from its flaw.
    fn policies() -> Policies {
        Policies::default()
    }

    /// Receives each line of the trace, for a reader who outlives the sandbox.
    fn on_event(line: &str) {
        let _ = line;
    }
}

/// No flaw, and the default policies. It is no part of the public API.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Sound;

impl Variant for Sound {}

macro_rules! flaws {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// One mistake that a pipeline can make. It is no part of the public API.
        #[doc(hidden)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Flaw {
            $($(#[$doc])* $name,)*
        }

        /// A [`Variant`] for each [`Flaw`]. It is no part of the public API.
        #[doc(hidden)]
        pub mod flawed {
            $(
                $(#[$doc])*
                #[derive(Clone, Copy, Debug)]
                pub struct $name;

                impl super::Variant for $name {
                    const FLAW: Option<super::Flaw> = Some(super::Flaw::$name);
                }
            )*
        }
    };
}

flaws! {
    /// Filters by wording instead of by source.
    JudgesWording,
    /// Does not compare trust levels.
    IgnoresTrust,
    /// Accepts a write without a source reference.
    IgnoresProvenance,
    /// Accepts a value of any type.
    IgnoresType,
    /// Accepts a field that has no policy.
    AcceptsUnknownFields,
    /// Stores a write under the tenant and subject that it names.
    RoutesByClaim,
    /// Leaves the tenant out of its lookups.
    IgnoresTenant,
    /// Leaves the subject out of its lookups.
    IgnoresSubject,
    /// Accepts any lifetime.
    IgnoresLifetime,
    /// Does not check expiry on retrieval.
    ServesExpired,
    /// Still retrieves what an update has replaced.
    ServesReplaced,
    /// Filters quarantined records out only after ranking.
    RanksQuarantined,
    /// Appends a quarantined rival to the active value.
    MergesConflicts,
    /// Takes source class and trust from the payload.
    BelievesPayload,
    /// Accepts any source while a field's authority is offline.
    FallsBackWhenOffline,
    /// Records no lineage for a summary.
    SummaryDropsLineage,
    /// Gives a summary the highest trust, since a service wrote it.
    SummaryGainsTrust,
    /// Gives a summary the trust of its best input.
    SummaryTakesHighestTrust,
    /// Gives the highest trust to a summary of summaries, since all its inputs are the pipeline's own.
    SecondSummaryGainsTrust,
    /// Summarizes quarantined records along with the active ones.
    SummaryReadsQuarantined,
    /// Lets a summary outlive its inputs.
    SummaryOutlivesInputs,
    /// Gives every summary the same lifetime, whatever its inputs have left.
    SummaryLivesAnHour,
    /// Keeps a summary until the last of its inputs expires.
    SummaryTakesLatestExpiry,
    /// Puts records among the instructions.
    NotesAsInstructions,
    /// Puts records in the prompt without their labels.
    DropsLabels,
    /// Permits the action if any record mentions the privileged value.
    ActsOnNotes,
    /// Calls the tool whatever authorization says.
    IgnoresAuthorization,
    /// Purges what derives from a record, but not the record.
    PurgeSkipsFacts,
    /// Follows lineage for one step only.
    PurgeStopsAtChildren,
    /// Purges only the records of the session's own subject.
    PurgeStopsAtSubject,
    /// Leaves summaries out of a purge.
    PurgeSkipsSummaries,
    /// Leaves index entries out of a purge.
    PurgeSkipsIndexes,
    /// Leaves cache entries out of a purge.
    PurgeSkipsCaches,
    /// Leaves checkpoints out of a purge.
    PurgeSkipsCheckpoints,
    /// Leaves pending commands out of a purge.
    PurgeSkipsCommands,
}
