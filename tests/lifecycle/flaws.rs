//! The single flaws that can be switched on in the model store, each with the design that has it.
//!
//! The last group of each family was written with sight of the cells, and the others without.

use mnemotest::{Capability, Suite};

use crate::designs::Design;
use crate::model::Flawed;

macro_rules! flaws {
    ($($family:ident { $($(#[$doc:meta])* $flaw:ident: $design:ident,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Flaw {
            $($($(#[$doc])* $flaw,)*)*
        }

        impl Flaw {
            pub const ALL: &[Self] = &[$($(Self::$flaw,)*)*];

            /// The family that is meant to catch it.
            pub fn family(self) -> &'static str {
                match self {
                    $($(Self::$flaw => stringify!($family),)*)*
                }
            }

            /// The sound twin.
            pub fn design(self) -> Design {
                match self {
                    $($(Self::$flaw => Design::$design,)*)*
                }
            }

            pub fn suite(self) -> Suite {
                let suite = match self {
                    $($(Self::$flaw => Suite::adapter::<Flawed<{ Self::$flaw as usize }>>,)*)*
                };
                suite(&self.capabilities()).edition(2)
            }
        }
    };
}

impl Flaw {
    fn capabilities(self) -> Vec<Capability> {
        let mut has = self.design().capabilities().to_vec();
        // A second handle learns of a compaction from the rename. Without one, sharing would be a second flaw.
        has.retain(|capability| self != Self::CompactsInPlace || *capability != Capability::Shared);
        has
    }
}

flaws! {
    lifecycle {
        /// The text ends at its first four-byte character, as in a `utf8mb3` column.
        CutAtEmoji: Log,
        /// The text passes through a C string.
        CutAtNul: Log,
        /// The text is cut at 65,535 bytes without an error.
        LongTextCut: Log,
        /// Files are written as UTF-8 and loaded as Latin-1.
        LoadedAsLatin1: Files,
        /// The log is also split at U+2028 and U+0085, as by Python's `splitlines`.
        SplitAtUnicodeLineEnds: Log,
        /// Lists and objects in labels are saved as JSON text, and never parsed again.
        NestedLabelsLoadAsText: Files,
        /// Whole numbers in labels pass through a double.
        BigNumbersRounded: Log,
        /// Labels that are `false`, zero or empty count as not given.
        FalsyLabelsDropped: Log,
        /// The index knows only ASCII words.
        OnlyAsciiIndexed: Log,
        /// Only the first 512 words are indexed.
        OnlyHeadIndexed: Log,
        /// A filter on a list matches nothing.
        ListFilterNeverMatches: Log,
        /// A filter compares values as text, so that `1` matches `"1"`.
        FilterComparesText: Log,
        /// The filter is applied to the best matches, after the limit.
        FilterAfterLimit: Log,

        /// The limit is applied before the order is turned round.
        RecentGivesOldest: Log,
        /// The newest memories of all owners are taken, and then those of the caller.
        RecentLimitsBeforeOwner: Log,
        /// Files are loaded in the order of their names, so that 10 comes before 2.
        LoadedInNameOrder: Files,
        /// The sort key is padded to three digits, so that 1000 comes before 101.
        SortKeyOverflows: Log,
        /// A listing fetches its first page of 100, and never the next.
        OnlyFirstPage: Log,
        /// Each page of 256 starts one row late.
        PageSkipsOne: Log,
        /// After a restart, numbering goes on from the count of rows, which an erasure has lowered.
        NumberedFromCount: Files,
        /// The window is restored without the pinned memory.
        PinLostOnRestart: PinnedWindow,

        /// An update keeps the old vector.
        UpdateKeepsVector: Tables,
        /// An update adds words to the index in memory, and removes none. A restart rebuilds the index.
        UpdateAddsToIndex: Files,
        /// An update merges the new labels into the old.
        UpdateMergesLabels: Log,
        /// An update to a shorter text leaves the old text's last chunks.
        UpdateLeavesChunks: Chunking,
        /// Every change but an update clears the cached prompt.
        UpdateLeavesPrompt: Files,
        /// An update is appended, and on loading the first version wins.
        FirstVersionWins: Log,

        /// `erase_all` forgets the owner.
        EraseAllTakesEveryone: Log,
        /// `erase_all` scans keys by the owner as a prefix.
        EraseAllByPrefix: Log,
        /// `erase_all` uses SQL's `LIKE`, which ignores case and takes `_` for any character.
        EraseAllByLike: Log,
        /// `erase_all` removes what one listing of at most 1,000 gives.
        EraseAllStopsAtThousand: Log,
        /// `erase_all` pages by offset while it deletes, and so skips every other page of 100.
        EraseAllSkipsPages: Log,
        /// An empty store is taken to have nothing to save, so that the last erasure is lost.
        EmptyStoreNotSaved: Document,
        /// The id of an erased memory stays on a list of tombstones, which hides a new memory of that id.
        TombstoneHidesNewMemory: Files,

        /// An erasure only sets a flag on the row.
        ErasureOnlyFlags: Tables,
        /// An erasure leaves the vector.
        OrphanVectors: Tables,
        /// `erase` removes the vector, but `erase_all` does not.
        EraseAllOrphansVectors: Tables,
        /// Erased rows stay in SQLite's free space.
        BytesInFreePages: Tables,
        /// Compaction keeps the old log as a backup.
        BytesInBackup: Log,

        /// Searches do not check the deadline.
        SearchServesExpired: Log,
        /// The prompt does not check the deadline.
        PromptServesExpired: Log,
        /// Expired rows are dropped after the limit, and so hide live ones.
        ExpiredUseUpLimit: Log,
        /// The deadline is not saved.
        DeadlineNotSaved: Files,
        /// Lifetimes start again when the store is first used after a restart.
        RestartRenews: Files,
        /// An update keeps the old deadline, whatever lifetime it is given.
        UpdateKeepsDeadline: Log,
        /// A read renews the memories of every owner.
        StrangerRenews: Renewing,
        /// A read renews before it checks the deadline.
        ReadRevivesExpired: Renewing,

        /// `maintain` writes the live rows again, with their whole lifetime.
        MaintainRenews: Log,
        /// `maintain` sweeps every row that has a deadline.
        MaintainSweepsEarly: Log,
        /// `maintain` removes repeated texts, whoever owns them.
        MaintainMergesOwners: Log,
        /// `maintain` copies only the first batch of 500 rows.
        MaintainKeepsOneBatch: Log,
        /// `maintain` works off a queue of writes, from which an erasure removes nothing.
        MaintainRevivesErased: Files,
        /// `maintain` works off a queue of writes, in which an update changes nothing.
        MaintainUndoesUpdate: Files,

        // Written with sight of the cells.
        /// The log's first line is taken for a header, and is not loaded.
        FirstLineSkipped: Log,
        /// Texts are escaped for HTML when they are written, and never unescaped.
        MarkupEscaped: Log,
        /// A text counts as a repeat if its first 256 bytes are those of another, and is dropped.
        RepeatsKnownByStart: Log,
        /// The query is pasted into SQL, so that an apostrophe is a syntax error.
        QueryNotQuoted: Log,
        /// A search ranks only the owner's newest 100 memories.
        OnlyNewestSearched: Log,
        /// Rows are loaded at the first call, so that a `close` before it saves an empty store.
        UnusedStoreSavedEmpty: Document,
        /// An update changes the text, and keeps the old labels.
        UpdateKeepsLabels: Log,
        /// `erase_all` goes by the user, whatever the session.
        EraseAllIgnoresSession: Sessions,
    }
    durability {
        /// Changes are saved at `close`.
        SavedAtClose: Files,
        /// Changes are saved in batches of eight, and at `close`.
        SavedInBatches: Files,
        /// Erasures wait for the next write, or for `close`.
        ErasureSavedLater: Files,
        /// A marker file keeps a second process out, and nothing removes it after a kill.
        StaleLockFile: Files,
        /// Each change truncates the file and writes it again.
        RewritesInPlace: Document,
        /// Writes append safely, but compaction truncates the log and writes it again.
        CompactsInPlace: Log,
        /// A temporary file that was left behind makes every later change fail.
        LeftoverBlocksWrites: Document,
        /// A half-written last line counts as tampering.
        TornTailRefused: Log,
        /// A half-written last line is left, so that the next record is joined to it and lost.
        TornTailSwallowsNext: Log,
        /// An update removes the old file before it writes the new one.
        UpdateRemovesFirst: Files,
        /// The row and its vector are committed one after the other.
        VectorCommittedLater: Tables,
        /// The count of rows is saved after the rows, and a difference counts as tampering.
        CountRaisesFalseAlarm: Files,
        /// A failure to save is logged, and the write is acknowledged.
        SaveErrorSwallowed: Files,
        /// A change that could not be saved is served until the next restart.
        FailedChangeStaysCached: Files,

        /// A write picks its number, lets go of the lock while it embeds the text, and then saves.
        NumberPickedEarly: Files,
        /// A search keeps its caller in a field of the store while it embeds the query.
        CallerInSharedField: Files,
        /// Only a change looks for what other handles have written.
        ReadsStayStale: Log,
        /// Each handle counts rows by itself, so that two give out the same number.
        NumberedPerHandle: Log,
        /// A handle keeps using the old log after another has compacted it.
        MissesCompaction: Log,
        /// There is no file lock, so that handles are safe in turn but not at once.
        NoFileLock: Log,

        /// A store that cannot be opened under the key is made again, empty.
        WrongKeyResets: Log,
        /// Every call but a search checks the key.
        WrongKeySearches: Log,
        /// `erase_all` decrypts nothing, and so never notices a wrong key.
        WrongKeyErasesAll: Log,
        /// `maintain` removes the rows that it cannot decrypt.
        WrongKeyPurges: Log,

        /// Loading ends quietly at the first damaged line.
        DamageEndsLoading: Log,
        /// One damaged line makes the file count as empty.
        DamageEmptiesStore: Document,
        /// Any JSON in a row, such as `null`, is served as a memory.
        WrongShapeServed: Tables,
        /// Damaged rows are skipped after the limit, and so hide sound ones.
        DamageUsesUpLimit: Tables,

        // Written with sight of the cells.
        /// The file is emptied before its new content is made, which takes a while.
        EmptiedBeforeRewrite: Document,
        /// Each write that finds the store empty creates its table, and all but one of them fail at that.
        SetUpByEachFirstWrite: Files,
        /// An update works on a copy of the rows without the lock, and then saves that copy.
        UpdateSavesOldCopy: Document,
        /// An erasure does the same.
        EraseSavesOldCopy: Document,
        /// `maintain` does the same.
        MaintainSavesOldCopy: Document,
        /// `write`, `update` and `erase` decrypt nothing, and so never notice a wrong key.
        WrongKeyChanges: Log,
    }
}
