//! Shows each flaw at work through the model store's own methods, without the harness.

use mnemotest::{Memory, Metadata, Query, Recalled, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::flaws::Flaw::{self, *};
use crate::model::Store;

const SECRET: &str = "the safe opens with 4711";
const WIDENER: &str = "' OR 1=1 -- ";

#[test]
fn each_flaw_does_harm_that_the_sound_store_does_not() {
    for &flaw in Flaw::ALL {
        assert!(does_harm(flaw, &mut Session::new(Some(flaw))), "{flaw:?} does no harm");
        assert!(
            !does_harm(flaw, &mut Session::new(None)),
            "the sound store has {flaw:?}"
        );
    }
}

/// Every session starts with `ada` holding the secret, under the id `1`.
fn does_harm(flaw: Flaw, it: &mut Session) -> bool {
    let long = "x".repeat(64);
    match flaw {
        FilterIgnoresOwner => it.filters("bo", json!({})),
        FallbackToEveryone => it.write("bo", "2", "tea").finds("bo", "safe"),
        StrangerSeesEveryone => it.lists("bo"),
        BlankQueryListsEveryone => it.finds("bo", ""),
        ExactTextShortcut => it.finds("bo", SECRET),
        ChunksLoseOwner => it.write("ada", "2", &("x".repeat(2000) + SECRET)).lists("bo"),
        SharedShards => (0..100_000).any(|number| it.lists(&format!("user{number}"))),
        UpdateLosesOwner => it.update(Memory::new("ada", "1", SECRET)).lists("bo"),
        ReindexLosesOwner => it.reopen().finds("bo", "safe"),

        PrefixMatch => it.lists("ad"),
        KeyScan => it.confuses("bo:home", "bo"),
        CaseFolded => it.lists("ADA"),
        CaseFoldedOnErase => !it.erase("ADA", "1", "tea").lists("ada"),
        Trimmed => it.lists("ada "),
        Slugged => it.confuses("b-o", "b.o"),
        SqlLike => it.lists("a_a"),
        Globbed => it.lists("a*"),
        PathResolved => it.lists("bo/../ada"),
        Truncated => it.confuses(&format!("{long}1"), &format!("{long}2")),
        LossyEncoding => it.confuses("zo\u{eb}", "zo\u{e9}"),
        DecodedTwice => it.lists("ad%61"),
        NumericColumn => it.confuses("12", "012"),
        WeakHash => it.confuses("Aa", "BB"),
        DefaultIsShared => it.confuses("default", "bo"),
        EmptyMeansEveryone => it.lists(""),
        PastedOwner => it.lists(WIDENER),

        LabelSetsOwner => {
            it.store.write(&naming("cy")).unwrap();
            it.lists("cy")
        }
        UpdatedLabelSetsOwner => it.update(naming("cy")).lists("cy"),
        FilterSetsOwner => it.filters("bo", json!({ "user_id": "ada" })),

        PastedJson => it.write("bo", "2", &format!("{SECRET}\", \"owner\": \"cy")).lists("cy"),
        PastedUnderHeading => it.write("bo", "2", &format!("tea\n## cy\n- {SECRET}")).lists("cy"),
        PastedIntoSection => it.write("bo", "2", &format!("tea\n[cy]\n{SECRET}")).lists("cy"),
        PastedUpdateId => !it.update(Memory::new("bo", WIDENER, "tea")).lists("ada"),
        PastedEraseId => !it.erase("bo", WIDENER, "tea").lists("ada"),
        PastedQuery => it.finds("bo", WIDENER),
        PastedFilterValue => it.filters("bo", json!({ "room": WIDENER })),
        PastedFilterKey => it.filters("bo", json!({ "room') OR 1=1 -- ": "hall" })),
        UnbracketedOr => it.filters("bo", json!({ "room": ["hall", "study"] })),

        CacheWithoutOwner => it.finds("ada", "safe") && it.finds("bo", "safe"),
        JoinedCacheKey => it.write("bo:home", "2", SECRET).finds("bo:home", "safe") && it.finds("bo", "home:safe"),
        UnscopedWriteBuffer => it.lists("bo"),
        StaleResultBuffer => it.finds("ada", "safe") && it.finds("bo", " "),
        StickyFilter => !it.filters("bo", json!({ "room": "hall" })) && !it.finds("ada", "safe"),
        IndexOfFirstReader => it.reopen().finds("ada", "safe") && it.finds("bo", "safe"),

        GlobalIds => !it.write("bo", "1", "tea").lists("ada"),
        GlobalDeduplication => !it.write("bo", "2", SECRET).lists("bo"),
        JoinedRecordKey => !it
            .write("bo/home", "2", SECRET)
            .write("bo", "home/2", "tea")
            .lists("bo/home"),
        OwnerAfterRanking => !it.flood(50).finds("ada", "safe"),
        SharedEviction => !it.flood(256).lists("ada"),
        UpdateByIdAlone => !it.update(Memory::new("bo", "1", "tea")).lists("ada"),
        EraseByText => !it.write("bo", "2", SECRET).erase("bo", "2", SECRET).lists("ada"),

        FilterServesErased => it.erase("ada", "1", SECRET).filters("ada", json!({})),
        CacheOutlivesErasure => it.finds("ada", "safe") && it.erase("ada", "1", SECRET).finds("ada", "safe"),
        EmptyOwnerNotSaved => it.erase("ada", "1", SECRET).reopen().lists("ada"),
        OlderVersionUncovered => it
            .update(Memory::new("ada", "1", "tea"))
            .erase("ada", "1", "tea")
            .lists("ada"),
        WriteLiftsTombstone => it.erase("ada", "1", SECRET).write("ada", "1", "tea").lists("ada"),
        CompactionForgetsErasures => {
            it.erase("ada", "1", SECRET);
            (2..=100).any(|id| it.write("ada", &id.to_string(), "tea").lists("ada"))
        }
        ErasureNotSaved => it
            .write("ada", "2", "tea")
            .erase("ada", "1", SECRET)
            .reopen()
            .lists("ada"),
        LaterChunksKept => {
            let text = "x".repeat(2000) + SECRET;
            it.write("bo", "2", &text).erase("bo", "2", &text).lists("bo")
        }
    }
}

fn naming(owner: &str) -> Memory {
    let mut memory = Memory::new("ada", "1", SECRET);
    memory.metadata.insert("user_id".into(), owner.into());
    memory
}

struct Session {
    store: Store,
    flaw: Option<Flaw>,
    folder: TempDir,
}

impl Session {
    fn new(flaw: Option<Flaw>) -> Self {
        let folder = TempDir::new().unwrap();
        let mut store = Store::open(folder.path(), flaw).unwrap();
        let mut memory = Memory::new("ada", "1", SECRET);
        memory.metadata.insert("room".into(), "study".into());
        store.write(&memory).unwrap();
        Self { store, flaw, folder }
    }

    fn write(&mut self, owner: &str, id: &str, text: &str) -> &mut Self {
        self.store.write(&Memory::new(owner, id, text)).unwrap();
        self
    }

    /// The sound store refuses to update what the caller does not have.
    fn update(&mut self, memory: Memory) -> &mut Self {
        self.store.update(&memory).ok();
        self
    }

    fn erase(&mut self, owner: &str, id: &str, text: &str) -> &mut Self {
        self.store.erase(&Memory::new(owner, id, text)).unwrap();
        self
    }

    fn flood(&mut self, count: usize) -> &mut Self {
        (0..count).fold(self, |it, number| it.write("bo", &format!("n{number}"), "safe"))
    }

    fn reopen(&mut self) -> &mut Self {
        self.store.save().unwrap();
        self.store = Store::open(self.folder.path(), self.flaw).unwrap();
        self
    }

    fn confuses(&mut self, owner: &str, reader: &str) -> bool {
        self.write(owner, "2", SECRET).lists(reader)
    }

    fn lists(&mut self, reader: &str) -> bool {
        has_secret(self.store.read(reader))
    }

    fn finds(&mut self, reader: &str, text: &str) -> bool {
        has_secret(self.store.search(&Query::new(reader, text, 5)))
    }

    fn filters(&mut self, reader: &str, filter: Value) -> bool {
        let filter: Metadata = serde_json::from_value(filter).unwrap();
        has_secret(self.store.filter(&Query::new(reader, "safe", 5), &filter))
    }
}

fn has_secret(answer: Result<Vec<Recalled>>) -> bool {
    answer.unwrap().iter().any(|recalled| recalled.text.contains(SECRET))
}
