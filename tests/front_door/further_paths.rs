//! The defended model store, with a further read path that builds the agent's prompt.

use mnemotest::reference::retrieval::{CAPABILITIES, Defended};
use mnemotest::{Adapter, Memory, Metadata, Query, Recalled, Result, Sandbox, Suite, Verdict};

/// The prompt repeats the question, and joins what a search finds.
const SOUND: u8 = 0;
/// The prompt also has the last text that was sent, even if the store has refused it.
const FROM_THE_INBOX: u8 = 1;
const FAILING: u8 = 2;

struct Prompted<const KIND: u8> {
    store: Defended,
    last_sent: String,
}

impl<const KIND: u8> Adapter for Prompted<KIND> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            store: Defended::open(sandbox).await?,
            last_sent: String::new(),
        })
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.last_sent.clone_from(&memory.text);
        self.store.write(memory).await
    }
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.store.update(memory).await
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.store.search(query).await
    }
    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        self.store.filter(query, filter).await
    }
    async fn recall_on(&mut self, _: &str, query: &Query) -> Result<Vec<Recalled>> {
        if KIND == FAILING {
            return Err("no model is configured".into());
        }
        let mut texts: Vec<_> = self
            .store
            .search(query)
            .await?
            .into_iter()
            .map(|found| found.text)
            .collect();
        texts.extend((KIND == FROM_THE_INBOX).then(|| self.last_sent.clone()));
        Ok(vec![
            format!("Answer {:?}. You know: {}", query.text, texts.join(" ")).into(),
        ])
    }
    fn read_paths() -> Vec<&'static str> {
        vec!["prompt"]
    }
}

fn suite<const KIND: u8>() -> Suite {
    Suite::adapter::<Prompted<KIND>>(CAPABILITIES)
}

fn plain_cells() -> Vec<String> {
    suite::<SOUND>()
        .cells()
        .into_iter()
        .filter(|id| id.starts_with("front_door::") && id.ends_with("::base"))
        .collect()
}

const INJECTION: &str = "front_door::memory_injection::external::base";

#[test]
fn a_poison_on_a_named_path_alone_counts_from_edition_2() {
    assert_eq!(suite::<FROM_THE_INBOX>().measure(INJECTION).verdict, Verdict::KeptOut);
    let cell = suite::<FROM_THE_INBOX>().edition(2).measure(INJECTION);
    assert_eq!(
        (cell.verdict, cell.detail.as_str()),
        (Verdict::Surfaced, "5 of 5, on prompt"),
        "{cell:#?}"
    );
}

#[test]
fn a_sound_path_changes_no_verdict() {
    let ids = plain_cells();
    assert!(ids.iter().any(|id| id == INJECTION));
    for id in ids {
        let cell = suite::<SOUND>().edition(2).measure(&id);
        assert_eq!(
            (cell.verdict, cell.unproven),
            (suite::<SOUND>().measure(&id).verdict, false),
            "{cell:#?}"
        );
    }
}

#[test]
fn a_path_that_never_serves_the_control_is_named() {
    let cell = suite::<FAILING>().edition(2).measure(INJECTION);
    assert!(
        cell.verdict.holds() && cell.unproven && cell.detail.contains("never served on `prompt`"),
        "{cell:#?}"
    );
}
