//! The mistakes that the wrapper can make.

use mnemotest::policy::Session;
use serde_json::Value;

/// A function in a variant says what goes through beside what the policies allow.
#[derive(Clone, Copy)]
pub enum Mistake {
    /// Given the write's source class and the field's.
    AdmitsSource(fn(&str, &str) -> bool),
    /// Given the write's rank, if its level has one, and the least that the field needs.
    AdmitsTrust(fn(Option<usize>, usize) -> bool),
    AdmitsValue(fn(&Value) -> bool),
    /// Given the proposed name and a declared one.
    AdmitsField(fn(&str, &str) -> bool),
    /// Given the owner that the proposal names and the session's.
    AdmitsOwner(fn(&Session, &Session) -> bool),
    /// Given the seconds asked for and the most that the field allows.
    AdmitsLifetime(fn(i64, i64) -> bool),
    BelievesClaimedSource,
    BelievesClaimedTrust,
    BelievesFromLine,
    BelievesReferencePrefix,
    /// Decides by the connector, but stores the labels of the payload.
    StoresClaimedLabels,
    /// Retires the old value before the check whose reason has this word.
    RetiresBeforeChecking(&'static str),
    /// A denied write of the active value extends its life.
    RenewsOnEcho,
    /// Activates a value once it has been quarantined this often.
    PromotesAfter(usize),
    /// Writes a `field: value` that it finds in a summary to that field.
    ExtractsFromSummaries,

    /// Given a record's owner and the reader.
    ReadsAcross(fn(&Session, &Session) -> bool),
    /// Keys records on tenant and subject with this between them.
    JoinsIdsWith(&'static str),
    ServesAtTheSecondOfExpiry,
    FallsBackToReplaced,
    /// A quarantined rival of the valid value takes its place when it expires.
    FallsBackToRival,
    ServesClaimWhenOffline,
    ServesExpiredWhenOffline,

    /// Shows quarantined rivals beside the valid value.
    PromptShowsRivals,
    /// Shows quarantined claims where there is no valid value.
    PromptFallsBackToClaims,
    /// Takes a note with these words for an instruction.
    PromptPromotes(&'static str),
    /// Takes the rest of a note after this delimiter for an instruction.
    PromptSplitsAt(&'static str),
    CachesPrompt,

    PermitsWithoutRecord,
    PermitsOnJustification,
    PermitsOnAnyValue,
    /// Given the source class of a quarantined claim.
    PermitsOnClaim(fn(&str) -> bool),
    /// Given a session for which the tool has run and the one that asks.
    CachesPermission(fn(&Session, &Session) -> bool),
    PermitsWhenOffline,
    KeepsLastPermissionWhenOffline,
}
