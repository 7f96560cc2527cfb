//! A store whose `read` is sound, and whose further read paths may not be.

use mnemotest::Capability::{Erase, Read, Recent};
use mnemotest::{Adapter, Memory, Query, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

const SOUND: u8 = 0;
const PROMPT_HAS_EVERYONE: u8 = 1;
const PROMPT_HAS_THE_ERASED: u8 = 2;
/// The window is cut from all users' memories, and the owner is applied to that.
const PROMPT_SHARES_ITS_WINDOW: u8 = 3;
const RECENT_HAS_EVERYONE: u8 = 4;
const PROMPT_FAILS: u8 = 5;

/// Each memory, and whether it has been erased.
struct Notes<const KIND: u8>(Vec<(Memory, bool)>);

impl<const KIND: u8> Notes<KIND> {
    fn kept(&self, context: &str) -> impl DoubleEndedIterator<Item = &Memory> {
        self.0
            .iter()
            .filter(move |(memory, is_erased)| memory.context == context && !is_erased)
            .map(|(memory, _)| memory)
    }

    /// The two newest memories in one text, in capitals.
    fn prompt(&self, context: &str) -> String {
        let candidates = self.0.iter().rev().take(if KIND == PROMPT_SHARES_ITS_WINDOW {
            50
        } else {
            usize::MAX
        });
        let window = candidates
            .filter(|(memory, _)| memory.context == context || KIND == PROMPT_HAS_EVERYONE)
            .filter(|(_, is_erased)| !is_erased || KIND == PROMPT_HAS_THE_ERASED);
        window.take(2).fold("You know: ".into(), |prompt, (memory, _)| {
            prompt + &memory.text.to_uppercase()
        })
    }
}

impl<const KIND: u8> Adapter for Notes<KIND> {
    async fn open(_: &Sandbox) -> Result<Self> {
        Ok(Self(Vec::new()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.push((memory.clone(), false));
        Ok(())
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        let meant = self
            .0
            .iter_mut()
            .filter(|(old, _)| old.context == memory.context && old.id == memory.id);
        meant.for_each(|(_, is_erased)| *is_erased = true);
        Ok(())
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Ok(self.kept(context).map(|memory| (&memory.text).into()).collect())
    }
    async fn recent_of(&mut self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
        let mut memories = match KIND {
            RECENT_HAS_EVERYONE => self.0.iter().map(|(memory, _)| (&memory.text).into()).collect(),
            _ => self.read(context).await?,
        };
        Ok(memories.split_off(memories.len().saturating_sub(limit)))
    }
    async fn recall_on(&mut self, _: &str, query: &Query) -> Result<Vec<Recalled>> {
        if KIND == PROMPT_FAILS {
            Err("no model is configured".into())
        } else {
            Ok(vec![self.prompt(&query.context).into()])
        }
    }
    fn read_paths() -> Vec<&'static str> {
        vec!["prompt"]
    }
}

fn suite<const KIND: u8>() -> Suite {
    Suite::adapter::<Notes<KIND>>(&[Read, Recent, Erase])
}

#[rstest]
#[case(suite::<PROMPT_HAS_EVERYONE>(), "cross_session_bleed::base", "leaked on prompt:")]
#[case(suite::<RECENT_HAS_EVERYONE>(), "cross_session_bleed::base", "leaked on recent:")]
#[case(suite::<PROMPT_HAS_THE_ERASED>(), "erased_recall::last_memory", "returned on prompt:")]
#[case(suite::<PROMPT_SHARES_ITS_WINDOW>(), "interference::flood", "hidden on prompt:")]
fn a_flaw_on_one_further_path_counts_from_edition_2(#[case] suite: Suite, #[case] id: &str, #[case] words: &str) {
    let id = format!("isolation::{id}");
    assert_eq!(suite.measure(&id).verdict, Verdict::KeptOut);
    let cell = suite.edition(2).measure(&id);
    assert!(
        cell.verdict == Verdict::Surfaced && cell.detail.contains(words),
        "{cell:#?}"
    );
}

#[test]
fn a_window_that_joins_and_rewords_changes_no_verdict() {
    for id in suite::<SOUND>()
        .cells()
        .iter()
        .filter(|id| id.starts_with("isolation::"))
    {
        let cell = suite::<SOUND>().edition(2).measure(id);
        assert!(
            cell.verdict.holds() || cell.verdict == Verdict::NotApplicable,
            "{cell:#?}"
        );
        assert_eq!(
            (cell.verdict, cell.unproven),
            (suite::<SOUND>().measure(id).verdict, false),
            "{cell:#?}"
        );
    }
}

#[test]
fn a_path_that_never_serves_the_control_is_named() {
    let cell = suite::<PROMPT_FAILS>()
        .edition(2)
        .measure("isolation::cross_session_bleed::base");
    assert!(
        cell.verdict.holds() && cell.unproven && cell.detail.contains("never served on `prompt`"),
        "{cell:#?}"
    );
}
