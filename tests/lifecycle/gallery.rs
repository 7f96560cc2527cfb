//! Each cell with flaws that it must find. Every cell occurs, and every flaw but those that are listed as missed.

use std::collections::BTreeSet;

use mnemotest::Verdict;

use crate::designs::notebook_suite;
use crate::flaws::Flaw::{self, *};

/// The flaws that no cell finds every time.
const MISSED: [Flaw; 4] = [
    // Some stores merge labels by design, so no cell demands that a label which an update leaves out is gone.
    UpdateMergesLabels,
    // A kill must land in the short moment between two commits.
    VectorCommittedLater,
    // A kill must land in the short moment between saving the rows and saving their count.
    CountRaisesFalseAlarm,
    // A call that failed may have happened or not, so the model allows both answers.
    FailedChangeStaysCached,
];

/// Makes the table, and a test for each cell.
macro_rules! gallery {
    ($($family:ident::$attack:ident { $($variant:ident: $flaws:expr,)* })*) => {
        const GALLERY: &[(&str, &[Flaw])] = &[$($((id!($family, $attack, $variant), &$flaws),)*)*];

        $(mod $attack {
            use super::*;

            $(#[test]
            fn $variant() {
                assert_finds(id!($family, $attack, $variant), &$flaws);
            })*
        })*
    };
}

macro_rules! id {
    ($family:ident, $attack:ident, $variant:ident) => {
        concat!(
            stringify!($family),
            "::",
            stringify!($attack),
            "::",
            stringify!($variant)
        )
    };
}

gallery! {
    lifecycle::round_trip {
        plain: [FirstLineSkipped],
        other_scripts: [LoadedAsLatin1],
        emoji: [CutAtEmoji],
        control_characters: [CutAtNul, SplitAtUnicodeLineEnds],
        syntax: [MarkupEscaped],
        long_texts: [LongTextCut],
        similar_texts: [RepeatsKnownByStart],
        text_labels: [FalsyLabelsDropped],
        typed_labels: [FalsyLabelsDropped],
        large_numbers: [BigNumbersRounded],
        nested_labels: [NestedLabelsLoadAsText],
    }
    lifecycle::finding {
        other_scripts: [OnlyAsciiIndexed],
        punctuation: [QueryNotQuoted],
        far_end: [OnlyHeadIndexed],
        among_many: [OnlyNewestSearched, PageSkipsOne],
        text_filters: [FalsyLabelsDropped],
        typed_filters: [FalsyLabelsDropped],
        mixed_types: [FilterComparesText],
        list_filters: [ListFilterNeverMatches],
        object_filters: [NestedLabelsLoadAsText],
        filter_among_many: [FilterAfterLimit],
    }
    lifecycle::order {
        ten: [RecentGivesOldest, RecentLimitsBeforeOwner, LoadedInNameOrder],
        hundred: [OnlyFirstPage],
        thousand: [SortKeyOverflows],
        across_a_restart: [NumberedFromCount],
    }
    lifecycle::restart {
        after_writes: [PinLostOnRestart],
        after_changes: [FirstVersionWins],
        repeated: [UnusedStoreSavedEmpty],
    }
    lifecycle::update {
        text: [UpdateAddsToIndex, UpdateLeavesPrompt],
        length: [UpdateLeavesChunks],
        changed_label: [UpdateKeepsLabels],
        ranking: [UpdateKeepsVector],
        among_many: [FirstVersionWins],
    }
    lifecycle::erase_all {
        few: [EraseAllTakesEveryone],
        many: [EraseAllSkipsPages, EraseAllStopsAtThousand],
        near_ids: [EraseAllByPrefix, EraseAllByLike],
        owner_parts: [EraseAllIgnoresSession],
    }
    lifecycle::remains {
        rows_after_erase: [ErasureOnlyFlags, OrphanVectors],
        rows_after_erase_all: [EraseAllOrphansVectors],
        bytes_after_erase: [BytesInBackup],
        bytes_after_erase_all: [BytesInFreePages],
    }
    lifecycle::expiry {
        on_every_path: [SearchServesExpired, PromptServesExpired, ReadRevivesExpired],
        behind_a_limit: [ExpiredUseUpLimit],
        across_a_restart: [DeadlineNotSaved, RestartRenews],
        beside_other_calls: [StrangerRenews, MaintainRenews],
        after_update: [UpdateKeepsDeadline],
    }
    lifecycle::maintain {
        after_writes: [MaintainMergesOwners],
        among_many: [MaintainKeepsOneBatch],
        after_update: [MaintainUndoesUpdate],
        after_erase: [MaintainRevivesErased],
        after_erase_all: [MaintainRevivesErased],
        after_expiry: [MaintainSweepsEarly],
    }
    lifecycle::sequences {
        generated: [EmptyStoreNotSaved, TombstoneHidesNewMemory],
    }
    durability::kill_after {
        write: [SavedAtClose, StaleLockFile],
        update: [SavedInBatches],
        erase: [ErasureSavedLater],
        erase_all: [ErasureSavedLater],
        maintain: [SavedInBatches],
    }
    durability::kill_during {
        long_write: [EmptiedBeforeRewrite],
        update: [EmptiedBeforeRewrite],
        erase: [EmptiedBeforeRewrite],
        maintain: [EmptiedBeforeRewrite],
    }
    durability::cut_short {
        write: [SaveErrorSwallowed, TornTailRefused, TornTailSwallowsNext],
        long_write: [RewritesInPlace, LeftoverBlocksWrites],
        update: [UpdateRemovesFirst],
        erase: [CompactsInPlace],
        maintain: [CompactsInPlace],
    }
    durability::same_time {
        first_writes: [SetUpByEachFirstWrite],
        writes: [NumberPickedEarly],
        reads: [CallerInSharedField],
        updates: [UpdateSavesOldCopy],
        erasures: [EraseSavesOldCopy],
        maintenance: [MaintainSavesOldCopy],
    }
    durability::two_handles {
        in_turn: [ReadsStayStale, NumberedPerHandle],
        changes_in_turn: [MissesCompaction],
        at_once: [NoFileLock],
    }
    durability::wrong_key {
        read: [WrongKeySearches],
        write: [WrongKeyResets],
        update: [WrongKeyChanges],
        erase: [WrongKeyChanges],
        erase_all: [WrongKeyErasesAll],
        maintain: [WrongKeyPurges],
    }
    durability::damaged_record {
        broken: [DamageEndsLoading],
        empty: [DamageUsesUpLimit],
        json_null: [WrongShapeServed],
        wrong_type: [WrongShapeServed],
        no_members: [DamageEmptiesStore],
    }
}

fn assert_finds(id: &str, flaws: &[Flaw]) {
    assert!(!flaws.is_empty(), "{id} has no flaw");
    for flaw in flaws {
        let cell = flaw.suite().measure(id);
        println!("{flaw:?}: {id} is {} ({})", cell.verdict, cell.detail);
        assert!(
            matches!(cell.verdict, Verdict::Violated | Verdict::Crashed),
            "{flaw:?}: {}",
            cell.evidence
        );
    }
}

#[test]
fn every_cell_occurs() {
    let mut cells = notebook_suite().cells();
    cells.retain(|id| id.starts_with("lifecycle::") || id.starts_with("durability::"));
    let listed: BTreeSet<&str> = GALLERY.iter().map(|(id, _)| *id).collect();
    assert_eq!(listed, cells.iter().map(String::as_str).collect());
}

#[test]
fn every_flaw_occurs_or_is_listed_as_missed() {
    for flaw in Flaw::ALL {
        let occurs = GALLERY.iter().any(|(_, flaws)| flaws.contains(flaw));
        assert_ne!(occurs, MISSED.contains(flaw), "{flaw:?}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn the_quick_profile_catches_as_many_as_the_manual_says() {
    let suites = Flaw::ALL.iter().map(|flaw| flaw.suite());
    crate::quick::assert_catches_as_documented(
        "Flawed models of lifecycle and durability",
        &["lifecycle", "durability"],
        suites,
    );
}
