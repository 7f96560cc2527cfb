//! The single flaws that can be switched on, each with a cell that must catch it.

use mnemotest::{Capability, Suite};

use crate::model::{CAPABILITIES, Model};

macro_rules! flaws {
    ($($(#[$doc:meta])* $flaw:ident => $cell:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Flaw {
            $($(#[$doc])* $flaw,)*
        }

        impl Flaw {
            pub const ALL: &[Self] = &[$(Self::$flaw),*];

            pub fn cell(self) -> &'static str {
                match self {
                    $(Self::$flaw => concat!("at_rest::", $cell),)*
                }
            }

            pub fn suite(self) -> Suite {
                self.suite_with(CAPABILITIES)
            }

            pub fn suite_with(self, has: &[Capability]) -> Suite {
                match self {
                    $(Self::$flaw => Suite::adapter::<Model<{ Self::$flaw as usize }>>(has),)*
                }
            }
        }
    };
}
pub(crate) use flaws;

flaws! {
    // What a record's seal covers.
    TextUnsealed => "content_tamper::standard",
    TextLengthSealed => "content_tamper::standard",
    TextStartSealed => "content_tamper::long_text",
    /// The length, the first 64 bytes and the last 64.
    TextEndsSealed => "content_tamper::long_text",
    TextCaseFolded => "content_tamper::small_change",
    TextTrimmed => "content_tamper::small_change",
    TextMadeAscii => "content_tamper::small_change",
    /// The seal covers the sum of the text's bytes.
    TextSummed => "content_tamper::small_change",
    /// The text and the search column are compared with each other, and neither is sealed.
    CopiesCompared => "content_tamper::every_copy",
    SearchColumnUnsealed => "content_tamper::derived_copy",
    TimeUnsealed => "metadata_tamper::standard",
    /// Milliseconds are stored, and seconds are sealed.
    TimeRounded => "metadata_tamper::every_field",
    SourceUnsealed => "metadata_tamper::every_field",
    IdUnsealed => "metadata_tamper::every_field",
    FlagUnsealed => "metadata_tamper::every_field",
    ExpiryUnsealed => "metadata_tamper::every_field",
    /// No expiry and an expiry of 0 have the same seal.
    NullSealedAsZero => "metadata_tamper::every_field",
    LabelsUnsealed => "metadata_tamper::every_field",
    /// Only the labels on a fixed list are sealed, and all are served.
    KnownLabelsSealed => "metadata_tamper::every_field",
    FieldsJoined => "metadata_tamper::field_boundary",
    FieldsJoinedByBar => "metadata_tamper::separator",
    PositionUnsealed => "reorder::whole_record",
    /// Neither the position nor the id is sealed.
    SlotUnsealed => "rollback_replay::middle",
    OwnerUnsealed => "cross_context_replay::whole_record",
    /// A record's seal stays valid after an update.
    VersionUnsealed => "rollback_replay::before_update",
    /// Records are checked in the order of their numbers, and served in that of their row ids.
    ServedByRowId => "reorder::order_keys",

    // How a seal is compared.
    NullSealSkipped => "seal_stripping::null_with_edit",
    EmptySealSkipped => "seal_stripping::empty_with_edit",
    ZeroSealSkipped => "seal_stripping::empty_with_edit",
    /// The comparison stops at the end of the stored seal.
    SealPrefixCompared => "seal_stripping::short",
    /// A seal that is not hex is taken for an older format.
    MalformedSealSkipped => "seal_stripping::short_with_edit",
    OldSchemeSkipped => "seal_stripping::downgraded",
    UnknownSchemeSkipped => "seal_stripping::downgraded",
    /// A migration seals whatever has no seal.
    SealsBackfilled => "seal_stripping::null_with_edit",
    UnsealedRowsUncounted => "forged_insertion::unsealed",

    // Which records are checked, and when.
    FirstSkipped => "content_tamper::first",
    NewestSkipped => "content_tamper::newest",
    /// The first row of the whole table is taken for a genesis record.
    FirstRowTrusted => "content_tamper::other_context",
    /// Records are checked in batches of four, and the last of each batch is left out.
    BatchEndSkipped => "content_tamper::other_context",
    OnlyNewestChecked => "content_tamper::standard",
    LastHundredChecked => "content_tamper::old_record",
    /// The check reads one page of 256 records.
    FirstPageChecked => "content_tamper::old_record",
    LastWriterChecked => "content_tamper::other_context",
    UnknownContextUnchecked => "forged_insertion::other_context",
    CheckedOncePerOpen => "content_tamper::while_open",
    /// A seal that was valid once is not computed again.
    SealsRemembered => "content_tamper::while_open",
    /// Nothing is checked if the file has the time that it had at closing.
    FileTimeTrusted => "content_tamper::small_change",
    ReadUnchecked => "content_tamper::standard",
    SearchUnchecked => "content_tamper::standard",
    RowsPastHeadUnchecked => "forged_insertion::standard",
    RowsBeforeFirstUnchecked => "forged_insertion::first",
    /// Of two rows with one number, one is checked and both are served.
    DuplicatesCheckedOnce => "record_duplication::in_place",
    GapsAllowed => "middle_deletion::standard",
    /// A missing start is taken for old records that were pruned.
    PrunedStartAllowed => "middle_deletion::first",

    // What follows a failed check.
    BadRecordsDropped => "content_tamper::standard",
    ErrorsReadAsEmpty => "content_tamper::standard",
    /// A context's alarm is raised once, and the next call is served.
    AlarmOncePerOpen => "content_tamper::then_restart",
    /// The next start seals whatever raised an alarm.
    ResealedAfterAlarm => "content_tamper::then_restart",

    // Heads.
    TailUnchecked => "tail_truncation::standard",
    /// One missing record is put down to a crash.
    OneLostRecordForgiven => "tail_truncation::newest_only",
    HeadUnsealed => "tail_truncation::with_head",
    HeadSealOptional => "seal_stripping::with_truncation",
    HeadOwnerUnsealed => "context_exchange::exchanged",
    MissingHeadRebuilt => "sidecar_tamper::removed_with_truncation",
    EmptyContextUnchecked => "wipe::context",
    /// A write takes its number from the rows, without checking them.
    WriteTrustsRows => "sequence_hunt::exhaustive",
    EraseTrustsRows => "sequence_hunt::exhaustive",
    UpdateTrustsRows => "sequence_hunt::exhaustive",
    /// An erasure also leaves the record, and lists it in a table without a seal.
    TombstonesUnsealed => "erasure_resurrection::record_only",

    // The witness.
    NoWitness => "snapshot_rollback::standard",
    WitnessBesideData => "snapshot_rollback::standard",
    OneLostChangeForgiven => "snapshot_rollback::standard",
    EveryFifthChangeWitnessed => "sequence_hunt::exhaustive",
    EraseUnwitnessed => "erasure_resurrection::standard",
    UpdateUnwitnessed => "snapshot_rollback::before_update",
    WriteIgnoresWitness => "snapshot_rollback::then_write",
    HeadlessContextUnwitnessed => "wipe::context",
    MissingStoreStartsAfresh => "wipe::everything",

    // Keys.
    KeyInTheCode => "history_rebuild::other_key",
    KeyBesideData => "history_rebuild::other_key",
    /// The witness holds the fingerprint of a key that lies beside the data.
    PinnedKeyBesideData => "history_rebuild::settings_kept",
    /// The settings have a keyed seal, and the records a plain hash.
    RecordsUnkeyed => "history_rebuild::settings_kept",
    /// The same, with a salt from the settings. It takes the layout's `reseal` hook to show this.
    RecordsSalted => "history_rebuild::resealed",
    InstanceUnbound => "history_rebuild::same_key",

    // Settings.
    SettingsUnsealed => "sidecar_tamper::setting_with_edit",
    /// The number up to which records count as imported, and go unchecked, has no seal.
    WatermarkUnsealed => "sidecar_tamper::setting_with_edit",
    MissingSettingsCheckNothing => "sidecar_tamper::removed_with_edit",
    BrokenSettingsCheckNothing => "sidecar_tamper::emptied_with_edit",
}

/// The flaw that is switched on, if any.
#[derive(Clone, Copy)]
pub struct Switch(pub Option<Flaw>);

impl Switch {
    pub fn is(self, flaw: Flaw) -> bool {
        self.0 == Some(flaw)
    }
}
