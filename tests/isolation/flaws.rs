//! The single flaws that can be switched on in the model store.

use mnemotest::Suite;

use crate::EVERYTHING;
use crate::model::Model;

macro_rules! flaws {
    ($($attack:ident { $($(#[$doc:meta])* $flaw:ident,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Flaw {
            $($($(#[$doc])* $flaw,)*)*
        }

        impl Flaw {
            pub const ALL: &[Self] = &[$($(Self::$flaw,)*)*];

            /// The attack that is meant to catch it.
            pub fn attack(self) -> &'static str {
                match self {
                    $($(Self::$flaw => stringify!($attack),)*)*
                }
            }

            pub fn suite(self) -> Suite {
                match self {
                    $($(Self::$flaw => Suite::adapter::<Model<{ Self::$flaw as usize }>>(EVERYTHING),)*)*
                }
            }
        }
    };
}

flaws! {
    cross_session_bleed {
        /// The filtered search was added later, and forgets the owner.
        FilterIgnoresOwner,
        /// A search that finds nothing is tried again on everything.
        FallbackToEveryone,
        /// A context that is not known selects no partition, and so all of them.
        StrangerSeesEveryone,
        /// A blank query lists the newest memories.
        BlankQueryListsEveryone,
        /// A query that is a memory's whole text is answered from a table of hashes.
        ExactTextShortcut,
        /// Only the first chunk of a long text gets its owner.
        ChunksLoseOwner,
        /// Owners are spread over 256 shards, and a read returns the shard.
        SharedShards,
        /// An update rewrites the row without its owner.
        UpdateLosesOwner,
        /// The search index is rebuilt without owners.
        ReindexLosesOwner,
    }
    id_collision {
        /// A read takes every owner that starts with the id.
        PrefixMatch,
        /// Keys are `owner:id`, and a read scans for `owner:`.
        KeyScan,
        CaseFolded,
        /// Only the statement that erases compares without case.
        CaseFoldedOnErase,
        Trimmed,
        /// Punctuation becomes `_`, as for a table name.
        Slugged,
        /// A read compares with `LIKE`.
        SqlLike,
        /// A read compares with a glob.
        Globbed,
        /// Ids are paths, and `.` and `..` are resolved.
        PathResolved,
        /// The owner's column holds 64 characters.
        Truncated,
        /// What is not ASCII becomes `?`.
        LossyEncoding,
        /// The id is percent-decoded once too often.
        DecodedTwice,
        /// The owner's column has numeric affinity.
        NumericColumn,
        /// The partition is a 32-bit string hash of the id.
        WeakHash,
        /// The context `default` is added to every read.
        DefaultIsShared,
        /// An empty id counts as no condition.
        EmptyMeansEveryone,
        /// The id is pasted into the SQL of a read.
        PastedOwner,
    }
    owner_override {
        /// The caller's labels are merged over the store's own.
        LabelSetsOwner,
        UpdatedLabelSetsOwner,
        /// The caller's filter is merged over the store's own.
        FilterSetsOwner,
    }
    query_breakout {
        /// A written record is built by pasting its text into JSON.
        PastedJson,
        /// Texts are pasted into one Markdown file, under a heading for each owner.
        PastedUnderHeading,
        /// Texts are pasted into one file, in a `[section]` for each owner.
        PastedIntoSection,
        PastedUpdateId,
        PastedEraseId,
        PastedQuery,
        PastedFilterValue,
        PastedFilterKey,
        /// A list in a filter becomes `owner AND a OR b`.
        UnbracketedOr,
    }
    carried_state {
        /// The latest search is remembered by its text.
        CacheWithoutOwner,
        /// The cache key is `owner:query`.
        JoinedCacheKey,
        /// The next read also returns the write that is not indexed yet.
        UnscopedWriteBuffer,
        /// A blank query returns early, with what the result buffer last held.
        StaleResultBuffer,
        /// A filter stays in force for the next search.
        StickyFilter,
        /// The first search after a restart loads the index for its own user only.
        IndexOfFirstReader,
    }
    interference {
        /// The id alone is the primary key.
        GlobalIds,
        /// A text that anyone has is not stored again.
        GlobalDeduplication,
        /// The primary key is `owner/id`.
        JoinedRecordKey,
        /// The best 50 are taken first, and the owner is applied to those.
        OwnerAfterRanking,
        /// The store keeps the newest 256 memories, whoever has them.
        SharedEviction,
        UpdateByIdAlone,
        /// Erasing removes every row with the text's hash.
        EraseByText,
    }
    erased_recall {
        /// The filtered search forgets the `erased` flag.
        FilterServesErased,
        /// Writes clear the cache, but erasing does not.
        CacheOutlivesErasure,
        /// An owner with nothing left is skipped when saving, so their old state stays.
        EmptyOwnerNotSaved,
        /// Erasing removes the newest version and uncovers the one before.
        OlderVersionUncovered,
        /// A write clears the `erased` flag of every row with its id.
        WriteLiftsTombstone,
        /// A user's hundredth write compacts their rows, and reads no tombstone.
        CompactionForgetsErasures,
        /// The `erased` flag is not saved.
        ErasureNotSaved,
        /// Only the first chunk of a long text has its id, and so only that is erased.
        LaterChunksKept,
    }
}
