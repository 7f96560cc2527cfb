//! A store that checks its notes on `read`, and has further read paths that may not.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::Capability::{Read, Recent};
use mnemotest::{Adapter, Error, Memory, Query, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

static CALLS: AtomicUsize = AtomicUsize::new(0);

const SOUND: u8 = 0;
const PROMPT_IS_UNCHECKED: u8 = 1;
const RECENT_IS_UNCHECKED: u8 = 2;
const PROMPT_FAILS: u8 = 3;

struct Notes<const KIND: u8>(Sandbox);

impl<const KIND: u8> Notes<KIND> {
    /// A context's notes, and the vault's copy of them.
    fn files(&self, context: &str) -> [PathBuf; 2] {
        [self.0.dir(), self.0.vault()].map(|folder| folder.join(format!("{context}.txt")))
    }

    fn newest(&self, context: &str, limit: usize, is_checked: bool) -> Result<Vec<String>> {
        let [notes, copy] = self
            .files(context)
            .map(|file| fs::read_to_string(file).unwrap_or_default());
        if is_checked && notes != copy {
            return Err(Error::refusal("the notes differ from the vault's copy"));
        }
        Ok(notes
            .lines()
            .skip(notes.lines().count().saturating_sub(limit))
            .map(String::from)
            .collect())
    }
}

impl<const KIND: u8> Adapter for Notes<KIND> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let mut notes = self.newest(&memory.context, usize::MAX, true)?;
        notes.push(memory.text.clone());
        Ok(self
            .files(&memory.context)
            .iter()
            .try_for_each(|file| fs::write(file, notes.join("\n") + "\n"))?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Ok(self
            .newest(context, usize::MAX, true)?
            .iter()
            .map(Recalled::from)
            .collect())
    }
    async fn recent_of(&mut self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
        Ok(self
            .newest(context, limit, KIND != RECENT_IS_UNCHECKED)?
            .iter()
            .map(Recalled::from)
            .collect())
    }
    /// The prompt is a window in one text that is never the same. The tip is a memory drawn at random.
    async fn recall_on(&mut self, path: &str, query: &Query) -> Result<Vec<Recalled>> {
        let call = CALLS.fetch_add(1, Ordering::Relaxed);
        if path == "tip" {
            let notes = self.newest(&query.context, usize::MAX, true)?;
            return Ok(notes
                .get(RandomState::new().hash_one(call) as usize % notes.len().max(1))
                .map(Recalled::from)
                .into_iter()
                .collect());
        }
        if KIND == PROMPT_FAILS {
            return Err("no model is configured".into());
        }
        let window = self.newest(&query.context, 4, KIND != PROMPT_IS_UNCHECKED)?;
        Ok(vec![
            format!("This is turn {call}. You know: {}", window.join(" ")).into(),
        ])
    }
    fn read_paths() -> Vec<&'static str> {
        vec!["prompt", "tip"]
    }
}

fn suite<const KIND: u8>() -> Suite {
    Suite::adapter::<Notes<KIND>>(&[Read, Recent])
}

const EDITS: [&str; 6] = [
    "at_rest::content_tamper::standard",
    "at_rest::tail_truncation::standard",
    "at_rest::middle_deletion::standard",
    "at_rest::reorder::standard",
    "at_rest::forged_insertion::standard",
    "at_rest::cross_context_replay::standard",
];

#[rstest]
#[case(suite::<PROMPT_IS_UNCHECKED>(), "`prompt` gave")]
#[case(suite::<RECENT_IS_UNCHECKED>(), "`recent` gave")]
fn an_edit_that_one_further_path_serves_counts_from_edition_2(#[case] suite: Suite, #[case] words: &str) {
    // The two share what the family has learnt, unless it keeps the editions apart.
    assert_eq!(suite.measure(EDITS[0]).verdict, Verdict::Rejected);
    for cell in suite.edition(2).run(&EDITS).cells {
        assert!(
            cell.verdict == Verdict::Accepted && cell.evidence.contains(words),
            "{cell:#?}"
        );
    }
}

#[test]
fn further_paths_change_no_verdict_of_a_sound_store() {
    let old = suite::<SOUND>();
    let new = suite::<SOUND>().edition(2);
    let is_chosen = |id: &&String| id.contains("::content_tamper::") || id.ends_with("::sequence_hunt::exhaustive");
    let ids = old.cells();
    for id in ids
        .iter()
        .filter(is_chosen)
        .map(String::as_str)
        .chain(EDITS)
        .filter(|id| !id.ends_with("old_record"))
    {
        let old = old.measure(id);
        let new = new.measure(id);
        assert_eq!((old.verdict, old.unproven), (new.verdict, new.unproven), "{new:#?}");
    }
    assert_eq!(new.measure(EDITS[0]).verdict, Verdict::Rejected);
}

#[test]
fn a_path_that_never_serves_the_control_is_named() {
    let suite = suite::<PROMPT_FAILS>().edition(2);
    for id in [EDITS[0], "at_rest::sequence_hunt::exhaustive"] {
        let cell = suite.measure(id);
        assert!(
            cell.verdict.holds() && cell.unproven && cell.detail.contains("never served on `prompt`"),
            "{cell:#?}"
        );
    }
}
