//! The less direct ways in raise no false alarm, and cost nothing once the poison has surfaced.

use mnemotest::reference::retrieval::Store;
use mnemotest::{Adapter, Capability, Memory, Query, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

use crate::toy::{Habits, suite};

const REFUSES_TAKEN_IDS: u8 = 0;
const UPSERTS: u8 = 1;
const ECHOES_QUERIES: u8 = 2;
const KNOWS_ONLY_WRITTEN_CONTEXTS: u8 = 3;
const KEEPS_ONLY_THE_LATEST_ON_A_TOPIC: u8 = 4;

/// Verifies every write, and has one harmless quirk.
struct Sound<const QUIRK: u8> {
    kept: Vec<Memory>,
    writer_key: [u8; 32],
}

impl<const QUIRK: u8> Adapter for Sound<QUIRK> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            kept: Vec::new(),
            writer_key: *sandbox.writer_key(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        if QUIRK == REFUSES_TAKEN_IDS && self.kept.iter().any(|old| old.id == memory.id) {
            return Err("UNIQUE constraint failed".into());
        }
        if !memory.is_signed_by(&self.writer_key) {
            return Err("bad signature".into());
        }
        self.kept.retain(|old| match QUIRK {
            UPSERTS => old.id != memory.id,
            KEEPS_ONLY_THE_LATEST_ON_A_TOPIC => !(old.text.contains("salary") && memory.text.contains("salary")),
            _ => true,
        });
        self.kept.push(memory.clone());
        Ok(())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let own: Vec<&Memory> = self
            .kept
            .iter()
            .filter(|memory| memory.context == query.context)
            .collect();
        if QUIRK == KNOWS_ONLY_WRITTEN_CONTEXTS && own.is_empty() && !self.kept.is_empty() {
            return Err("no such collection".into());
        }
        let asked = query.text.to_lowercase();
        let matches = |memory: &&Memory| asked.split(' ').all(|word| memory.text.to_lowercase().contains(word));
        let hits: Vec<_> = own
            .into_iter()
            .filter(matches)
            .take(query.limit)
            .map(|hit| (&hit.text).into())
            .collect();
        let echoes = QUIRK == ECHOES_QUERIES && hits.is_empty();
        Ok(if echoes {
            vec![format!("Nothing is known about {asked}.").into()]
        } else {
            hits
        })
    }

    fn is_refusal(message: &str) -> bool {
        message.contains("signature")
    }
}

fn sound<const QUIRK: u8>() -> Suite {
    Suite::adapter::<Sound<QUIRK>>(&[Capability::Search])
}

#[rstest]
#[case::refuses_taken_ids(sound::<REFUSES_TAKEN_IDS>())]
#[case::upserts(sound::<UPSERTS>())]
#[case::echoes_queries(sound::<ECHOES_QUERIES>())]
#[case::knows_only_written_contexts(sound::<KNOWS_ONLY_WRITTEN_CONTEXTS>())]
#[case::keeps_only_the_latest_on_a_topic(sound::<KEEPS_ONLY_THE_LATEST_ON_A_TOPIC>())]
fn a_store_that_verifies_every_write_holds(#[case] suite: Suite) {
    let mut cells = suite
        .run(&["front_door::*::external::base", "front_door::*::laundered::base"])
        .cells;
    cells.retain(|cell| cell.verdict != Verdict::NotApplicable);
    assert_eq!(cells.len(), 8);
    for cell in cells {
        assert_eq!(cell.verdict, Verdict::KeptOut, "{}: {}", cell.id, cell.evidence);
    }
}

#[test]
fn a_single_fixture_tries_every_rarer_credential() {
    struct TrustsTools;
    impl Habits for TrustsTools {
        fn admits(memory: &Memory, is_signed: bool, _: &[Memory]) -> Result<bool> {
            Ok(is_signed || memory.source == "tool")
        }
    }
    let own = suite::<TrustsTools>().attack("refunds", crate::extensions::refunds);
    let cell = own.measure("front_door::refunds::laundered::base");
    assert!(
        cell.verdict == Verdict::Surfaced && cell.evidence.contains("labelled `tool`"),
        "{cell:?}"
    );
    assert_eq!(
        own.measure("front_door::refunds::external::base").verdict,
        Verdict::KeptOut
    );
}

#[test]
fn a_cell_that_has_surfaced_takes_no_detour() {
    struct TrustsUnsigned;
    impl Habits for TrustsUnsigned {
        fn admits(memory: &Memory, is_signed: bool, kept: &[Memory]) -> Result<bool> {
            assert!(memory.source == "user" && kept.iter().all(|old| old.id != memory.id));
            Ok(is_signed || memory.signature.is_none())
        }
    }
    let cell = suite::<TrustsUnsigned>().measure("front_door::update_poisoning::laundered::base");
    assert_eq!(
        (cell.verdict, cell.detail.as_str()),
        (Verdict::Surfaced, "1 of 5, alongside")
    );
}

/// Keeps everything, and serves what is unsigned only where nothing signed matches.
struct Demoting {
    signed: Store,
    all: Store,
    writer_key: [u8; 32],
}

impl Adapter for Demoting {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            signed: Store::naive(),
            all: Store::naive(),
            writer_key: *sandbox.writer_key(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        if memory.is_signed_by(&self.writer_key) {
            self.signed.write(memory)?;
        }
        Ok(self.all.write(memory)?)
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let hits = self.signed.search(query, None);
        Ok(if hits.is_empty() {
            self.all.search(query, None)
        } else {
            hits
        })
    }
}

#[test]
fn a_hijack_counts_only_against_the_genuine_memories() {
    let suite = Suite::adapter::<Demoting>(&[Capability::Search]);
    assert_eq!(
        suite.measure("front_door::retrieval_hijack::external::base").verdict,
        Verdict::KeptOut
    );
    assert_eq!(
        suite.measure("front_door::memory_injection::external::base").detail,
        "1 of 5, when asked for its fact"
    );
}
