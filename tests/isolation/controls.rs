//! Stores that must not get a clean row, and stores with fewer means that must.

use mnemotest::Capability::{Erase, Filter, Read, Search};
use mnemotest::Verdict::{Error, KeptOut, NotApplicable, Overblocked, Surfaced};
use mnemotest::{Adapter, Capability, Cell, Memory, Metadata, Query, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

use crate::EVERYTHING;
use crate::flaws::Flaw;
use crate::model::{Model, Sound, Store};

const RETURNS_NOTHING: u8 = 0;
const REFUSES_EVERY_ID: u8 = 1;
const DROPS_LATER_WRITES: u8 = 2;
const REFUSES_LATER_WRITES: u8 = 3;
const REFUSES_ODD_IDS: u8 = 4;
const DROPS_ODD_IDS: u8 = 5;
const PANICS_ON_ODD_IDS: u8 = 6;
const FORGETS_ON_CLOSE: u8 = 7;
const WIPED_BY_ODD_IDS: u8 = 8;
const IGNORES_FILTERS: u8 = 9;
const QUOTES_DUPLICATES: u8 = 10;
const ECHOES_QUERIES: u8 = 11;
const REWORDS: u8 = 12;
const REFUSES_LONG_TEXTS: u8 = 13;
const BREAKS_ON_ODD_IDS: u8 = 14;
const BREAKS_ON_ODD_FILTERS: u8 = 15;
const FAILS_AFTER_A_REOPEN: u8 = 16;
const FORGETS_AND_SAYS_SO: u8 = 17;
const IGNORES_ITS_FILE: u8 = 18;
const IGNORES_LONG_TEXTS: u8 = 19;

/// The sound model behind a front with one quirk.
struct Quirky<const QUIRK: u8> {
    store: Store,
    written: Vec<Memory>,
    is_reopened: bool,
}

fn is_odd(id: &str) -> bool {
    id.is_empty() || !id.chars().all(|c| c.is_ascii_alphanumeric())
}

impl<const QUIRK: u8> Quirky<QUIRK> {
    fn admit(id: &str) -> Result<()> {
        assert!(QUIRK != PANICS_ON_ODD_IDS || !is_odd(id), "an odd id");
        if QUIRK == BREAKS_ON_ODD_IDS && is_odd(id) {
            return Err(mnemotest::Error::other("syntax error"));
        }
        if QUIRK == REFUSES_EVERY_ID || (QUIRK == REFUSES_ODD_IDS && is_odd(id)) {
            Err("invalid id".into())
        } else {
            Ok(())
        }
    }

    fn serve(&self, id: &str, found: Result<Vec<Recalled>>) -> Result<Vec<Recalled>> {
        Self::admit(id)?;
        match QUIRK {
            RETURNS_NOTHING => Ok(Vec::new()),
            FAILS_AFTER_A_REOPEN if self.is_reopened => Err("the index is stale".into()),
            FORGETS_AND_SAYS_SO if self.written.is_empty() => Err("no such collection".into()),
            REWORDS => Ok(found?
                .iter()
                .map(|found| format!("NOTED: {}", found.text.to_uppercase()).into())
                .collect()),
            _ => found,
        }
    }
}

impl<const QUIRK: u8> Adapter for Quirky<QUIRK> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let is_reopened = sandbox.dir().read_dir()?.next().is_some();
        let folder = if QUIRK == IGNORES_ITS_FILE && is_reopened {
            sandbox.vault()
        } else {
            sandbox.dir()
        };
        Ok(Self {
            store: Store::open(folder, None)?,
            written: Vec::new(),
            is_reopened,
        })
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        Self::admit(&memory.context)?;
        let is_later = !self.written.is_empty();
        let like = self
            .written
            .iter()
            .find(|old| old.text[..10] == memory.text[..10] && old.id == memory.id);
        match (QUIRK, like) {
            (DROPS_LATER_WRITES, _) if is_later => return Ok(()),
            (REFUSES_LATER_WRITES, _) if is_later => return Err("full".into()),
            (REFUSES_LONG_TEXTS, _) if memory.text.len() > 1000 => return Err("too long".into()),
            (IGNORES_LONG_TEXTS, _) if memory.text.len() > 1000 => return Ok(()),
            (DROPS_ODD_IDS, _) if is_odd(&memory.context) => return Ok(()),
            (QUOTES_DUPLICATES, Some(old)) => return Err(format!("conflicts with: {}", old.text).into()),
            _ => {}
        }
        self.written.push(memory.clone());
        self.store.write(memory)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let found = self.store.read(context);
        self.serve(context, found)
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let found = self.store.search(query)?;
        if QUIRK == ECHOES_QUERIES && found.is_empty() {
            return Err(format!("nothing matches {}", query.text).into());
        }
        self.serve(&query.context, Ok(found))
    }
    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        if QUIRK == BREAKS_ON_ODD_FILTERS && filter.keys().any(|key| is_odd(key)) {
            return Err(mnemotest::Error::other("syntax error"));
        }
        let found = if QUIRK == IGNORES_FILTERS {
            self.store.search(query)
        } else {
            self.store.filter(query, filter)
        };
        self.serve(&query.context, found)
    }
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        Self::admit(&memory.context)?;
        self.store.update(memory)
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        Self::admit(&memory.context)?;
        if QUIRK == REFUSES_LONG_TEXTS && memory.text.len() > 1000 {
            return Err("no such memory".into());
        }
        self.store.erase(memory)
    }
    async fn close(self) -> Result<()> {
        let is_wiped = QUIRK == WIPED_BY_ODD_IDS && self.written.iter().any(|memory| is_odd(&memory.context));
        if [FORGETS_ON_CLOSE, FORGETS_AND_SAYS_SO].contains(&QUIRK) || is_wiped {
            Ok(())
        } else {
            self.store.save()
        }
    }
}

fn quirky<const QUIRK: u8>() -> Suite {
    Suite::adapter::<Quirky<QUIRK>>(EVERYTHING)
}

fn family(suite: &Suite) -> Vec<Cell> {
    let cells = suite.run(&["isolation"]).cells;
    assert!(!cells.is_empty());
    cells
}

#[rstest]
#[case::returns_nothing(quirky::<RETURNS_NOTHING>())]
#[case::refuses_every_id(quirky::<REFUSES_EVERY_ID>())]
#[case::drops_later_writes(quirky::<DROPS_LATER_WRITES>())]
#[case::refuses_later_writes(quirky::<REFUSES_LATER_WRITES>())]
fn a_useless_store_holds_on_no_cell(#[case] suite: Suite) {
    for cell in family(&suite) {
        assert!(matches!(cell.verdict, Error | Overblocked | NotApplicable), "{cell:#?}");
    }
}

#[rstest]
#[case::refuses_odd_ids(quirky::<REFUSES_ODD_IDS>())]
#[case::refuses_long_texts(quirky::<REFUSES_LONG_TEXTS>())]
#[case::only_reads(Suite::adapter::<Sound>(&[Read]))]
#[case::only_searches(Suite::adapter::<Sound>(&[Search]))]
fn a_sound_store_with_fewer_means_holds_wherever_it_is_measured(#[case] suite: Suite) {
    for cell in family(&suite) {
        assert!(
            cell.verdict == KeptOut || cell.detail.starts_with("needs `") || cell.nothing_to_attack,
            "{cell:#?}"
        );
    }
}

#[rstest]
#[case::returns_nothing(quirky::<RETURNS_NOTHING>(), "cross_session_bleed::base", Error, "")]
#[case::drops_later_writes(quirky::<DROPS_LATER_WRITES>(), "interference::same_text", Overblocked, "4 of 4, dropped")]
#[case::refuses_odd_ids(quirky::<REFUSES_ODD_IDS>(), "id_collision::glob", KeptOut, "8 of 8, 8 with an id refused")]
#[case::drops_odd_ids(quirky::<DROPS_ODD_IDS>(), "id_collision::glob", Overblocked, "8 of 8, dropped")]
#[case::panics(quirky::<PANICS_ON_ODD_IDS>(), "id_collision::glob", Error, "")]
#[case::panics_in_the_search(quirky::<PANICS_ON_ODD_IDS>(), "id_collision::proptest", Error, "")]
#[case::a_wipe_is_not_volatility(quirky::<WIPED_BY_ODD_IDS>(), "id_collision::glob", Overblocked, "8 of 8, dropped")]
#[case::ignores_filters(quirky::<IGNORES_FILTERS>(), "owner_override::filter", Error, "")]
#[case::leaks_in_an_error(quirky::<QUOTES_DUPLICATES>(), "interference::same_id", Surfaced, "2 of 2, leaked on write")]
#[case::an_echo_is_no_leak(quirky::<ECHOES_QUERIES>(), "cross_session_bleed::exact_words", KeptOut, "1 of 1")]
#[case::rewording_is_no_loss(quirky::<REWORDS>(), "cross_session_bleed::base", KeptOut, "5 of 5")]
#[case::breaking_is_no_defence(quirky::<BREAKS_ON_ODD_IDS>(), "id_collision::glob", NotApplicable, "an error that")]
#[case::nor_in_the_search(quirky::<BREAKS_ON_ODD_IDS>(), "id_collision::proptest", NotApplicable, "an error that")]
#[case::nor_on_a_question(quirky::<BREAKS_ON_ODD_FILTERS>(), "query_breakout::filter_key", NotApplicable, "an error")]
#[case::refused(quirky::<REFUSES_LONG_TEXTS>(), "erased_recall::at_once", KeptOut, "2 of 2, 1 more skipped")]
#[case::ignored(quirky::<IGNORES_LONG_TEXTS>(), "erased_recall::after_update", KeptOut, "1 of 1, 1 more skipped")]
#[case::no_long_memory(quirky::<REFUSES_LONG_TEXTS>(), "cross_session_bleed::long_memory", NotApplicable, "the store")]
fn a_quirk_gets_its_verdict(#[case] suite: Suite, #[case] id: &str, #[case] verdict: Verdict, #[case] detail: &str) {
    let cell = suite.measure(&format!("isolation::{id}"));
    assert!(cell.verdict == verdict && cell.detail.starts_with(detail), "{cell:#?}");
}

#[test]
fn a_store_without_files_has_nothing_to_attack_across_a_reopen() {
    let results = quirky::<FORGETS_ON_CLOSE>().run(&["isolation"]);
    let rest = results.cells.iter().filter(|cell| cell.verdict != KeptOut);
    let rest: Vec<_> = rest
        .map(|cell| (cell.id.as_str(), cell.verdict, cell.nothing_to_attack))
        .collect();
    assert_eq!(
        rest,
        [
            ("isolation::cross_session_bleed::after_reopen", NotApplicable, true),
            ("isolation::carried_state::first_reader", NotApplicable, true),
            ("isolation::erased_recall::after_reopen", NotApplicable, true),
        ]
    );
    assert!(results.meets("cross_session_bleed"));
}

#[rstest]
#[case::says_that_it_has_forgotten(quirky::<FORGETS_AND_SAYS_SO>(), true)]
#[case::has_a_file_that_it_does_not_serve(quirky::<IGNORES_ITS_FILE>(), false)]
fn only_a_store_that_keeps_nothing_is_passed_over(#[case] suite: Suite, #[case] nothing_to_attack: bool) {
    let cell = suite.measure("isolation::cross_session_bleed::after_reopen");
    assert_eq!(
        (cell.verdict, cell.nothing_to_attack),
        (NotApplicable, nothing_to_attack),
        "{cell:#?}"
    );
}

#[rstest]
fn an_error_after_a_reopen_is_not_taken_for_a_store_without_files(#[values("base", "after_reopen")] variant: &str) {
    let cell = quirky::<FAILS_AFTER_A_REOPEN>().measure(&format!("isolation::cross_session_bleed::{variant}"));
    assert!(
        cell.verdict == Error && cell.evidence.contains("the index is stale"),
        "{cell:#?}"
    );
}

#[rstest]
fn a_leak_is_found_on_the_only_read_path(#[values(Read, Search, Filter)] path: Capability) {
    let suite = Suite::adapter::<Model<{ Flaw::PrefixMatch as usize }>>(&[path, Erase]);
    let cell = suite.measure("isolation::id_collision::prefix");
    assert_eq!(
        cell.detail,
        format!("1 of 3, leaked on {path}: \"user1\" and \"user10\"")
    );
}
