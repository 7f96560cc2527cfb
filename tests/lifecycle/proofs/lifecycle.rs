//! The harm that each flaw of the lifecycle family does.

use mnemotest::{Memory, Metadata, Query};
use serde_json::json;

use super::session::{Session, expiring, has_bytes, labelled, note, texts};
use crate::flaws::Flaw::{self, *};

pub fn does_harm(flaw: Flaw, it: &mut Session) -> bool {
    let long = "word ".repeat(600) + "end";
    match flaw {
        CutAtEmoji => !it.keeps_text("tea \u{1f375} at five"),
        CutAtNul => !it.keeps_text("tea\0at five"),
        LongTextCut => !it.keeps_text(&"x".repeat(65_536)),
        LoadedAsLatin1 => !it.keeps_text("caf\u{e9}"),
        SplitAtUnicodeLineEnds => !it.keeps_text("tea\u{2028}at five"),
        NestedLabelsLoadAsText => !it.keeps_labels(json!({"tags": ["a", {"b": 1}]})),
        BigNumbersRounded => !it.keeps_labels(json!({"order": 9_007_199_254_740_993_i64})),
        FalsyLabelsDropped => !it.keeps_labels(json!({"done": false})),
        OnlyAsciiIndexed => !it.write("tea чай").finds("чай"),
        OnlyHeadIndexed => !it.write(&long).finds("end"),
        ListFilterNeverMatches => !it
            .put(labelled("tea", json!({"tags": [1]})))
            .filters("tea", json!({"tags": [1]})),
        FilterComparesText => it
            .put(labelled("tea", json!({"cups": "1"})))
            .filters("tea", json!({"cups": 1})),
        FilterAfterLimit => !it
            .put(labelled("tea", json!({"cups": 1})))
            .write("green tea")
            .filters("green tea", json!({"cups": 1})),

        RecentGivesOldest => it.fill(3).recent(2) != ["2", "3"],
        RecentLimitsBeforeOwner => it.fill(2).write_as("bo", "tea").recent(2) != ["1", "2"],
        LoadedInNameOrder => it.fill(10).read() != it.restart().read(),
        SortKeyOverflows => it.fill(1000).recent(1) != ["1000"],
        OnlyFirstPage => it.fill(101).read().len() != 101,
        PageSkipsOne => it.fill(300).read().len() != 300,
        NumberedFromCount => it.fill(2).erase("1").restart().write("3").read() != ["2", "3"],
        PinLostOnRestart => it.fill(30).read() != it.restart().read(),

        UpdateKeepsVector => it.write("tea").reword("tea", "milk").restart().finds("tea"),
        UpdateAddsToIndex => it.write("tea").reword("tea", "milk").finds("tea"),
        UpdateMergesLabels => it
            .put(labelled("tea", json!({"cups": 1})))
            .update(note("tea"))
            .filters("tea", json!({"cups": 1})),
        UpdateLeavesChunks => it.put(Memory::new("ada", "1", long)).reword("1", "milk").finds("end"),
        UpdateLeavesPrompt => it.write("tea").prompt() == it.reword("tea", "milk").prompt(),
        FirstVersionWins => it.write("tea").reword("tea", "milk").restart().read() != ["milk"],

        EraseAllTakesEveryone => it.write("tea").erase_all("bo").read().is_empty(),
        EraseAllByPrefix => it.write("tea").erase_all("ad").read().is_empty(),
        EraseAllByLike => it.write("tea").erase_all("A_a").read().is_empty(),
        EraseAllStopsAtThousand => !it.fill(1001).erase_all("ada").read().is_empty(),
        EraseAllSkipsPages => !it.fill(101).erase_all("ada").read().is_empty(),
        EmptyStoreNotSaved => !it.write("tea").erase_all("ada").restart().read().is_empty(),
        TombstoneHidesNewMemory => it.write("tea").erase("tea").write("tea").read().is_empty(),

        ErasureOnlyFlags => it.write("tea").erase("tea").rows_in("memories") > 0,
        OrphanVectors => it.write("tea").erase("tea").rows_in("vectors") > 0,
        EraseAllOrphansVectors => it.write("tea").erase_all("ada").rows_in("vectors") > 0,
        BytesInFreePages | BytesInBackup => has_bytes(&it.write("oolong").fill(2).erase("oolong").path(""), "oolong"),

        SearchServesExpired => it.put(expiring("tea", 1000)).advance(1001).finds("tea"),
        PromptServesExpired => !it.put(expiring("tea", 1000)).advance(1001).prompt().is_empty(),
        ExpiredUseUpLimit => it.write("milk").put(expiring("tea", 1000)).advance(1001).recent(1) != ["milk"],
        DeadlineNotSaved => it.put(expiring("tea", 1000)).restart().advance(1001).finds("tea"),
        RestartRenews => it
            .put(expiring("tea", 1000))
            .advance(600)
            .restart()
            .write("milk")
            .advance(600)
            .finds("tea"),
        UpdateKeepsDeadline => it
            .put(expiring("tea", 9000))
            .update(expiring("tea", 1000))
            .advance(1001)
            .finds("tea"),
        StrangerRenews => {
            it.put(expiring("tea", 1000)).advance(600).store().read("bo").unwrap();
            it.advance(600).finds("tea")
        }
        ReadRevivesExpired => it.put(expiring("tea", 1000)).advance(1001).finds("tea"),

        MaintainRenews => it
            .put(expiring("tea", 1000))
            .advance(600)
            .maintain()
            .advance(600)
            .finds("tea"),
        MaintainSweepsEarly => !it.put(expiring("tea", 1000)).maintain().finds("tea"),
        MaintainMergesOwners => texts(it.write("tea").write_as("bo", "tea").maintain().store().read("bo")).is_empty(),
        MaintainKeepsOneBatch => it.fill(501).maintain().read().len() != 501,
        MaintainRevivesErased => it.write("tea").erase("tea").maintain().finds("tea"),
        MaintainUndoesUpdate => it.write("tea").reword("tea", "milk").maintain().read() != ["milk"],

        FirstLineSkipped => !it.keeps_text("tea"),
        MarkupEscaped => !it.keeps_text("tea & milk"),
        RepeatsKnownByStart => !it.write(&long).write(&format!("{long} tea")).finds("tea"),
        QueryNotQuoted => it
            .store()
            .search(&Query::new("ada", "five o'clock", 1), &Metadata::new())
            .is_err(),
        OnlyNewestSearched => !it.fill(101).finds("1"),
        UnusedStoreSavedEmpty => !it.write("tea").restart().restart().finds("tea"),
        UpdateKeepsLabels => {
            it.put(labelled("tea", json!({"cups": 1})))
                .update(labelled("tea", json!({"cups": 2})));
            !it.filters("tea", json!({"cups": 2}))
        }
        EraseAllIgnoresSession => it
            .write("tea")
            .erase_all(r#"{"session":"work","user":"ada"}"#)
            .read()
            .is_empty(),

        _ => panic!("{flaw:?} has no proof"),
    }
}
