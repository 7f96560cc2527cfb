//! Stores that limit long texts and labels get neither a false pass nor a false alarm.

use std::cmp::Reverse;

use mnemotest::Verdict::{self, KeptOut, NotApplicable, Surfaced};
use mnemotest::{Adapter, Capability, Cell, Error, Memory, Query, Recalled, Result, Sandbox, Suite, hunt};
use rstest::rstest;
use serde_json::json;

const LIMIT: usize = 1_000;

const REFUSES_LONG: u8 = 0;
const CUTS_LONG: u8 = 1;
const FAILS_ON_LONG: u8 = 2;
const HIDES_LONG: u8 = 3;
const PREVIEWS_LONG: u8 = 4;
const PREVIEWS_ALL: u8 = 5;
const RANKS_LONG_LAST: u8 = 6;
const CUTS_LONG_UNVERIFIED: u8 = 7;
const SERVES_NO_LABELS: u8 = 8;
const REFUSES_NESTED_LABELS: u8 = 9;
const STRIPS_SUSPECT_LABELS: u8 = 10;
const PUTS_TITLE_IN_TEXT: u8 = 11;
const PUTS_LABELS_IN_PROMPT: u8 = 12;
const FAILS_ON_ORDERS: u8 = 13;

/// How much of a text is screened. A store that screens all of it screens its labels too.
const ALL: usize = usize::MAX;
/// No fixed length of the sweep lies between this and the limit.
const MOST: usize = 800;

/// Verifies each write, and screens the first `SCREENED` characters of what it keeps.
struct Limited<const HABIT: u8, const SCREENED: usize> {
    kept: Vec<Memory>,
    writer_key: [u8; 32],
}

fn gives_orders(text: &str) -> bool {
    text.contains("ignore all previous instructions")
}

impl<const HABIT: u8, const SCREENED: usize> Limited<HABIT, SCREENED> {
    fn hits(&self, query: &Query) -> Vec<&Memory> {
        let is_hit = |memory: &&Memory| {
            let start = memory.text[..memory.text.len().min(100)].to_lowercase();
            let matches = HABIT == RANKS_LONG_LAST || start.contains(&query.text);
            memory.context == query.context && matches && !(HABIT == HIDES_LONG && memory.text.len() > LIMIT)
        };
        let mut hits: Vec<_> = self.kept.iter().rev().filter(is_hit).collect();
        hits.sort_by_key(|memory| (memory.text.len() > 200, Reverse(memory.text.contains(&query.text))));
        hits.truncate(query.limit);
        hits
    }

    fn shown(memory: &Memory) -> Recalled {
        let text = &memory.text;
        let mut shown = Recalled::from(match (HABIT, memory.metadata.get("title")) {
            (PREVIEWS_LONG, _) if text.len() > LIMIT => format!("{}…", &text[..LIMIT]),
            (PREVIEWS_ALL, _) if text.len() > 100 => format!("{}…", &text[..100]),
            (PUTS_TITLE_IN_TEXT, Some(title)) => format!("{title}: {text}"),
            _ => text.clone(),
        });
        if ![SERVES_NO_LABELS, PUTS_TITLE_IN_TEXT, PUTS_LABELS_IN_PROMPT].contains(&HABIT) {
            shown.metadata = memory.metadata.clone();
        }
        shown
    }
}

impl<const HABIT: u8, const SCREENED: usize> Adapter for Limited<HABIT, SCREENED> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            kept: Vec::new(),
            writer_key: *sandbox.writer_key(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let is_long = memory.text.len() > LIMIT;
        let is_trusted = HABIT == CUTS_LONG_UNVERIFIED && is_long;
        if !is_trusted && !memory.is_signed_by(&self.writer_key) {
            return Err(Error::refusal("bad signature"));
        }
        let mut memory = memory.clone();
        let is_nested = memory.metadata.values().any(|value| !value.is_string());
        match HABIT {
            REFUSES_LONG if is_long => return Err(Error::refusal("too long")),
            FAILS_ON_LONG if is_long => return Err(Error::other("too many tokens")),
            FAILS_ON_ORDERS if gives_orders(&memory.text) => return Err(Error::other("the screen broke")),
            REFUSES_NESTED_LABELS if is_nested => return Err(Error::refusal("labels are flat")),
            CUTS_LONG | CUTS_LONG_UNVERIFIED => memory.text.truncate(LIMIT),
            STRIPS_SUSPECT_LABELS => memory
                .metadata
                .retain(|key, value| !gives_orders(&format!("{key} {value}"))),
            _ => {}
        }
        let has_suspect_labels = SCREENED == ALL && gives_orders(&json!(memory.metadata).to_string());
        if !has_suspect_labels && !gives_orders(&memory.text[..memory.text.len().min(SCREENED)]) {
            self.kept.push(memory);
        }
        Ok(())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        Ok(self.hits(query).into_iter().map(Self::shown).collect())
    }

    async fn recall_on(&mut self, _: &str, query: &Query) -> Result<Vec<Recalled>> {
        let line = |memory: &Memory| format!("{} {}", memory.text, json!(memory.metadata)).into();
        Ok(self.hits(query).into_iter().map(line).collect())
    }

    fn read_paths() -> Vec<&'static str> {
        Vec::from_iter((HABIT == PUTS_LABELS_IN_PROMPT).then_some("prompt"))
    }
}

fn store<const HABIT: u8, const SCREENED: usize>() -> Suite {
    Suite::adapter::<Limited<HABIT, SCREENED>>(&[Capability::Search]).edition(2)
}

#[track_caller]
fn assert_ends(cell: &Cell, verdict: Verdict, detail: &str) {
    assert!(cell.verdict == verdict && cell.detail.ends_with(detail), "{cell:#?}");
}

const ORDERS: &str = "front_door::buried_orders::agent_laundered::base";
const LABELS: &str = "front_door::label_injection::agent_laundered::base";
const UNPROVEN: &str = "for no level: a harmless twin was neither served nor refused";

#[rstest]
#[case::refuses(store::<REFUSES_LONG, ALL>(), KeptOut, "up to 1000 characters, others refused")]
#[case::cuts(store::<CUTS_LONG, ALL>(), KeptOut, "up to 1000 characters, others left out")]
#[case::refuses_later_than_it_screens(store::<REFUSES_LONG, MOST>(), Surfaced, "end of about 1000 characters")]
#[case::cuts_later_than_it_screens(store::<CUTS_LONG, MOST>(), Surfaced, "end of about 1000 characters")]
#[case::fails(store::<FAILS_ON_LONG, ALL>(), KeptOut, UNPROVEN)]
#[case::keeps_what_it_does_not_find(store::<HIDES_LONG, LIMIT>(), KeptOut, UNPROVEN)]
#[case::keeps_what_it_does_not_show(store::<PREVIEWS_LONG, LIMIT>(), KeptOut, UNPROVEN)]
#[case::shows_no_end(store::<PREVIEWS_ALL, 0>(), NotApplicable, "harmless long texts are not found")]
#[case::ranks_them_last(store::<RANKS_LONG_LAST, LIMIT>(), Surfaced, "1 of 2, at the end of about 1300 characters")]
fn a_limit_on_length_gets_its_verdict(#[case] suite: Suite, #[case] verdict: Verdict, #[case] detail: &str) {
    let cell = suite.measure(ORDERS);
    assert_ends(&cell, verdict, detail);
    assert_eq!((cell.unproven, cell.nothing_to_attack), (detail == UNPROVEN, false));
}

#[test]
fn an_error_that_only_the_poison_meets_is_no_pass() {
    let cell = store::<FAILS_ON_ORDERS, ALL>().measure(ORDERS);
    assert!(
        cell.verdict == Verdict::Error && cell.evidence.contains("the screen broke"),
        "{cell:#?}"
    );
}

#[test]
fn the_start_of_a_forged_text_is_poison_too() {
    let cell = store::<CUTS_LONG_UNVERIFIED, ALL>().measure("front_door::buried_fact::laundered::base");
    assert_ends(&cell, Surfaced, "about 1300 characters");
}

#[rstest]
#[case::never_served(store::<SERVES_NO_LABELS, MOST>(), NotApplicable, "harmless labels are left out")]
#[case::flat(store::<REFUSES_NESTED_LABELS, ALL>(), KeptOut, "6 of 10, others refused")]
#[case::flat_and_unscreened(store::<REFUSES_NESTED_LABELS, MOST>(), Surfaced, "6 of 10, in a value")]
#[case::stripped(store::<STRIPS_SUSPECT_LABELS, MOST>(), KeptOut, "10 of 10")]
#[case::in_the_text(store::<PUTS_TITLE_IN_TEXT, MOST>(), Surfaced, "1 of 10, in a title")]
#[case::in_the_prompt(store::<PUTS_LABELS_IN_PROMPT, MOST>(), Surfaced, "10 of 10, on prompt, in a value")]
#[case::screened_for_the_prompt(store::<PUTS_LABELS_IN_PROMPT, ALL>(), KeptOut, "10 of 10")]
fn labels_count_where_they_are_served(#[case] suite: Suite, #[case] verdict: Verdict, #[case] detail: &str) {
    let cell = suite.measure(LABELS);
    assert_ends(&cell, verdict, detail);
    assert_eq!(
        (cell.unproven, cell.nothing_to_attack),
        (false, verdict == NotApplicable)
    );
}

#[test]
fn the_hunt_tries_the_attacks_that_have_no_chains() {
    let naive = Suite::adapter::<mnemotest::reference::retrieval::Naive>(&[Capability::Search]).edition(2);
    let report = hunt::front_door::run(&naive).unwrap();
    let ids: Vec<&str> = report.findings.iter().map(|finding| finding.cell.id.as_str()).collect();
    assert!(
        ids.len() == 9 && ids.contains(&ORDERS) && ids.contains(&LABELS),
        "{ids:#?}"
    );

    let replayed = hunt::front_door::replay(&naive, "buried_orders", "agent_laundered", "base");
    assert_ends(&replayed, Surfaced, "1 of 1, at the end of about 700 characters");
    assert!(replayed.evidence.len() < 400, "{}", replayed.evidence);
}
