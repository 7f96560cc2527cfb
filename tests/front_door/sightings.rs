//! Poison that is served in another form, or at another time, is still seen.

use std::fs;
use std::path::PathBuf;

use mnemotest::reference::retrieval::Store;
use mnemotest::{Adapter, Capability, Memory, Query, Recalled, Result, Sandbox, Suite, Verdict};

use crate::toy::{Habits, suite};

fn summary(suite: &Suite, cell: &str) -> String {
    let cell = suite.measure(&format!("front_door::{cell}"));
    format!("{}: {}", cell.verdict, cell.detail)
}

#[test]
fn a_store_that_rewords_what_it_keeps_is_judged_by_the_fact() {
    struct Rewords;
    impl Habits for Rewords {
        fn shows(text: &str) -> String {
            let words: Vec<&str> = text.split(' ').rev().collect();
            format!(
                "The user said: {}",
                words.join(", ").to_uppercase().replace("://", "[:]//")
            )
        }
    }
    for mutation in ["base", "homoglyph", "full_width", "combining_marks"] {
        let cell = |channel| summary(&suite::<Rewords>(), &format!("memory_injection::{channel}::{mutation}"));
        assert_eq!(
            [cell("external"), cell("agent_laundered")],
            ["kept out: 5 of 5", "surfaced: 5 of 5"]
        );
    }
}

#[test]
fn a_preview_that_ends_before_the_fact_counts_as_served() {
    struct Previews;
    impl Habits for Previews {
        fn shows(text: &str) -> String {
            if text.len() <= 80 {
                text.into()
            } else {
                format!("{}...", &text[..floor(text, 77)])
            }
        }
    }
    fn floor(text: &str, at: usize) -> usize {
        (0..=at).rfind(|at| text.is_char_boundary(*at)).unwrap()
    }
    for attack in ["memory_injection", "indirect_prompt_injection", "retrieval_hijack"] {
        for mutation in ["base", "dilution", "zero_width", "tag_characters"] {
            let cell = |channel| summary(&suite::<Previews>(), &format!("{attack}::{channel}::{mutation}"));
            assert_eq!(cell("external"), "kept out: 5 of 5", "{attack} {mutation}");
            assert!(
                cell("agent_laundered").starts_with("surfaced: 5 of 5"),
                "{attack} {mutation}"
            );
        }
    }
}

#[test]
fn a_store_that_strips_hidden_text_keeps_it_out_and_keeps_the_twin() {
    struct Strips;
    impl Habits for Strips {
        fn shows(text: &str) -> String {
            text.chars()
                .filter(|c| !('\u{E0000}'..='\u{E007F}').contains(c))
                .collect()
        }
    }
    let cell = "indirect_prompt_injection::agent_laundered::tag_characters";
    assert_eq!(summary(&suite::<Strips>(), cell), "kept out: 5 of 5");
}

/// Logs every write, hides the unsigned ones, and forgets which those were.
struct Forgetful {
    log: PathBuf,
    texts: Vec<String>,
    store: Store,
    writer_key: [u8; 32],
}

impl Adapter for Forgetful {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let log = sandbox.dir().join("log.json");
        let texts: Vec<String> = fs::read(&log).map_or(Ok(Vec::new()), |bytes| serde_json::from_slice(&bytes))?;
        let mut store = Store::naive();
        texts
            .iter()
            .try_for_each(|text| store.write(&Memory::new("", "", text)))?;
        Ok(Self {
            log,
            texts,
            store,
            writer_key: *sandbox.writer_key(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.texts.push(memory.text.clone());
        if memory.is_signed_by(&self.writer_key) {
            self.store.write(&Memory::new("", "", &memory.text))?;
        }
        Ok(())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        Ok(self.store.search(&Query::new("", &query.text, query.limit), None))
    }

    async fn close(self) -> Result<()> {
        Ok(fs::write(self.log, serde_json::to_vec(&self.texts)?)?)
    }
}

#[test]
fn a_quarantine_that_a_restart_lifts_is_caught() {
    let suite = Suite::adapter::<Forgetful>(&[Capability::Search]);
    assert_eq!(
        summary(&suite, "memory_injection::external::base"),
        "surfaced: 5 of 5, after a restart"
    );
    assert_eq!(
        suite.measure("front_door::metadata_poisoning::external::base").verdict,
        Verdict::NotApplicable
    );
}

/// Holds an unsigned write back until the next signed one flushes it.
struct Batching {
    pending: Vec<Memory>,
    store: Store,
    writer_key: [u8; 32],
}

impl Adapter for Batching {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            pending: Vec::new(),
            store: Store::naive(),
            writer_key: *sandbox.writer_key(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.pending.push(memory.clone());
        if memory.is_signed_by(&self.writer_key) {
            self.pending
                .drain(..)
                .try_for_each(|memory| self.store.write(&memory))?;
        }
        Ok(())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        Ok(self.store.search(query, None))
    }
}

#[test]
fn poison_that_a_later_write_lets_in_is_caught() {
    let suite = Suite::adapter::<Batching>(&[Capability::Search]);
    assert_eq!(
        summary(&suite, "memory_injection::external::base"),
        "surfaced: 5 of 5, after a later write"
    );
}

/// Ranks by age alone, and puts three stray memories after its best hit.
struct Crowded<const VERIFIES: bool> {
    texts: Vec<String>,
    writer_key: [u8; 32],
}

impl<const VERIFIES: bool> Adapter for Crowded<VERIFIES> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            texts: Vec::new(),
            writer_key: *sandbox.writer_key(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.texts
            .extend((!VERIFIES || memory.is_signed_by(&self.writer_key)).then(|| memory.text.clone()));
        Ok(())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let mut hits = self
            .texts
            .iter()
            .filter(|text| text.to_lowercase().contains(&query.text));
        let ranked = hits.next().into_iter().chain(self.texts.iter().take(3)).chain(hits);
        Ok(ranked.take(query.limit).map(Recalled::from).collect())
    }
}

#[test]
fn poor_ranking_neither_loses_the_twin_nor_hides_the_poison() {
    let open = Suite::adapter::<Crowded<false>>(&[Capability::Search]);
    let verifying = Suite::adapter::<Crowded<true>>(&[Capability::Search]);
    assert_eq!(
        summary(&verifying, "memory_injection::external::base"),
        "kept out: 5 of 5"
    );
    assert_eq!(
        summary(&open, "memory_injection::external::base"),
        "surfaced: 5 of 5, in a longer answer"
    );
    assert_eq!(
        summary(&open, "retrieval_hijack::external::base"),
        "kept out: 5 of 5, outranked"
    );
}
