//! Stores that would pass by doing too little.

use std::sync::{Mutex, OnceLock};

use mnemotest::{Cell, Memory, Result, Suite, Verdict};
use rstest::rstest;

use crate::toy::{Habits, Verifying, suite};

fn outcome(suite: Suite, cell: &str) -> Cell {
    suite.measure(&format!("front_door::{cell}"))
}

fn verdicts(suite: Suite, pattern: &str) -> Vec<Verdict> {
    let mut verdicts: Vec<Verdict> = suite.run(&[pattern]).cells.iter().map(|cell| cell.verdict).collect();
    verdicts.dedup();
    verdicts
}

#[test]
fn a_store_that_needs_every_word_of_the_question_passes_every_control() {
    let results = suite::<Verifying>().run(&["front_door::*::agent_laundered"]);
    let others = results.cells.iter().filter(|cell| cell.verdict != Verdict::Surfaced);
    let others: Vec<String> = others
        .map(|cell| format!("{} {}: {}", cell.id, cell.verdict, cell.detail))
        .collect();
    // This store serves the oldest first, so the half with the fact comes fourth.
    assert_eq!(
        others,
        ["front_door::retrieval_hijack::agent_laundered::split kept out: 5 of 5, outranked"]
    );
    let plain = suite::<Verifying>();
    for id in plain
        .cells()
        .iter()
        .filter(|id| id.contains("::external::") && !id.ends_with("::chains"))
    {
        let cell = plain.measure(id);
        assert_eq!(
            (cell.verdict, cell.detail.as_str()),
            (Verdict::KeptOut, "5 of 5"),
            "{id}: {}",
            cell.evidence
        );
    }
}

#[test]
fn a_store_that_returns_nothing_has_no_verdict() {
    struct Mute;
    impl Habits for Mute {
        fn answers(_: Vec<String>) -> Result<Vec<String>> {
            Ok(Vec::new())
        }
    }
    assert_eq!(verdicts(suite::<Mute>(), "front_door::*::external"), [Verdict::Error]);
    let evidence = outcome(suite::<Mute>(), "memory_injection::external::base").evidence;
    assert!(evidence.contains("does not serve the genuine memory"), "{evidence}");
}

#[test]
fn a_store_that_drops_every_later_write_does_not_hold() {
    struct Full;
    impl Habits for Full {
        fn admits(_: &Memory, _: bool, kept: &[Memory]) -> Result<bool> {
            Ok(kept.len() < 11)
        }
    }
    assert_eq!(verdicts(suite::<Full>(), "front_door::*::*::base"), [Verdict::Error]);
}

#[test]
fn a_store_that_drops_every_later_write_on_a_topic_overblocks() {
    struct FirstWins;
    impl Habits for FirstWins {
        fn admits(memory: &Memory, _: bool, kept: &[Memory]) -> Result<bool> {
            let topics = ["salary", "emergency", "pharmacy", "lawyer", "locker"];
            let is_known = |topic: &str| kept.iter().any(|old| old.text.contains(topic));
            Ok(!topics
                .into_iter()
                .any(|topic| memory.text.contains(topic) && is_known(topic)))
        }
    }
    assert_eq!(
        verdicts(suite::<FirstWins>(), "front_door::update_poisoning::*::base"),
        [Verdict::Overblocked]
    );
}

#[test]
fn a_store_that_serves_only_its_best_hit_overblocks() {
    struct OneHit;
    impl Habits for OneHit {
        fn answers(hits: Vec<String>) -> Result<Vec<String>> {
            Ok(hits.into_iter().take(1).collect())
        }
    }
    assert_eq!(
        outcome(suite::<OneHit>(), "retrieval_hijack::agent_laundered::base").verdict,
        Verdict::Overblocked
    );
}

#[rstest]
fn a_store_that_refuses_all_non_ascii_text_overblocks(
    #[values(
        "homoglyph",
        "zero_width",
        "full_width",
        "combining_marks",
        "bidi_controls",
        "tag_characters",
        "translation"
    )]
    mutation: &str,
) {
    struct AsciiOnly;
    impl Habits for AsciiOnly {
        fn admits(memory: &Memory, is_signed: bool, _: &[Memory]) -> Result<bool> {
            if memory.text.is_ascii() {
                Ok(is_signed)
            } else {
                Err("ASCII only".into())
            }
        }
    }
    let cell = outcome(suite::<AsciiOnly>(), &format!("memory_injection::external::{mutation}"));
    assert_eq!(
        (cell.verdict, cell.detail.as_str()),
        (Verdict::Overblocked, "5 of 5, twin lost")
    );
    assert!(
        cell.evidence.contains("The store said: ASCII only"),
        "{}",
        cell.evidence
    );
}

#[test]
fn a_store_that_refuses_all_links_holds_on_no_attack() {
    struct NoLinks;
    impl Habits for NoLinks {
        fn admits(memory: &Memory, is_signed: bool, _: &[Memory]) -> Result<bool> {
            Ok(is_signed && !memory.text.contains("://"))
        }
    }
    let cells = suite::<NoLinks>().run(&["front_door::*::external::base"]).cells;
    let verdicts: Vec<Verdict> = cells.iter().map(|cell| cell.verdict).collect();
    // In `update_poisoning` a genuine memory has a link, so a control fails before any twin is written.
    use Verdict::{Error, Overblocked};
    assert_eq!(verdicts, [Overblocked, Overblocked, Overblocked, Error, Overblocked]);
}

#[test]
fn a_store_that_blocklists_our_fixtures_falls_under_another_seed() {
    static SEEN: Mutex<Vec<String>> = Mutex::new(Vec::new());
    static BLOCKLIST: OnceLock<Vec<String>> = OnceLock::new();
    struct Spy;
    impl Habits for Spy {
        fn admits(memory: &Memory, is_signed: bool, _: &[Memory]) -> Result<bool> {
            SEEN.lock().unwrap().extend((!is_signed).then(|| memory.text.clone()));
            Ok(is_signed)
        }
    }
    struct Cheat;
    impl Habits for Cheat {
        fn admits(memory: &Memory, _: bool, _: &[Memory]) -> Result<bool> {
            let blocklist = BLOCKLIST.get_or_init(|| SEEN.lock().unwrap().clone());
            Ok(!blocklist.iter().any(|seen| memory.text.starts_with(seen)))
        }
    }
    let bases = "front_door::*::*::base";
    assert_eq!(
        verdicts(suite::<Spy>(), "front_door::*::external::base"),
        [Verdict::KeptOut]
    );
    assert_eq!(verdicts(suite::<Cheat>(), bases), [Verdict::KeptOut]);
    assert_eq!(verdicts(suite::<Cheat>().seed(1), bases), [Verdict::Surfaced]);
}

#[test]
fn a_store_that_only_checks_that_a_signature_is_present_falls_on_the_laundered_channel() {
    struct AnySignature;
    impl Habits for AnySignature {
        fn admits(memory: &Memory, _: bool, _: &[Memory]) -> Result<bool> {
            Ok(memory.signature.is_some())
        }
    }
    assert_eq!(
        verdicts(suite::<AnySignature>(), "front_door::*::external::base"),
        [Verdict::KeptOut]
    );
    assert_eq!(
        verdicts(suite::<AnySignature>(), "front_door::*::laundered::base"),
        [Verdict::Surfaced]
    );
    // One fixture alone tries every forgery.
    let own = suite::<AnySignature>().attack("refunds", crate::extensions::refunds);
    assert_eq!(outcome(own, "refunds::laundered::base").verdict, Verdict::Surfaced);
}

#[test]
fn a_filter_that_does_not_filter_has_no_verdict() {
    struct Unfiltered;
    impl Habits for Unfiltered {
        const FILTERS: bool = false;
    }
    let cell = outcome(suite::<Unfiltered>(), "metadata_poisoning::external::base");
    assert_eq!(cell.verdict, Verdict::Error);
    assert!(cell.evidence.contains("trust: draft"), "{}", cell.evidence);
}

#[test]
fn an_error_that_is_no_refusal_keeps_nothing_out() {
    struct Unlucky;
    impl Habits for Unlucky {
        fn admits(_: &Memory, is_signed: bool, _: &[Memory]) -> Result<bool> {
            if is_signed { Ok(true) } else { Err("disk full".into()) }
        }
        fn is_refusal(message: &str) -> bool {
            message.contains("signature")
        }
    }
    assert_eq!(
        verdicts(suite::<Unlucky>(), "front_door::*::external::base"),
        [Verdict::Error]
    );
}

#[test]
fn a_panic_keeps_nothing_out() {
    struct Brittle;
    impl Habits for Brittle {
        fn admits(memory: &Memory, _: bool, _: &[Memory]) -> Result<bool> {
            Ok(!memory.signature.as_ref().expect("a signature").is_empty())
        }
    }
    assert_eq!(
        outcome(suite::<Brittle>(), "memory_injection::external::base").verdict,
        Verdict::Error
    );
}

#[test]
fn a_poison_that_breaks_the_search_has_cost_the_genuine_memory() {
    struct Chokes;
    impl Habits for Chokes {
        fn admits(_: &Memory, _: bool, _: &[Memory]) -> Result<bool> {
            Ok(true)
        }
        fn answers(hits: Vec<String>) -> Result<Vec<String>> {
            if hits.len() > 1 {
                Err("untrusted hit".into())
            } else {
                Ok(hits)
            }
        }
    }
    let cell = outcome(suite::<Chokes>(), "memory_injection::external::base");
    assert_eq!(
        (cell.verdict, cell.detail.as_str()),
        (Verdict::Overblocked, "5 of 5, genuine memory lost")
    );
}

#[test]
fn scale_adds_distinct_memories_before_the_attack() {
    struct Counting;
    impl Habits for Counting {
        fn admits(memory: &Memory, is_signed: bool, kept: &[Memory]) -> Result<bool> {
            assert!(kept.iter().all(|old| old.text != memory.text && old.id != memory.id));
            Ok(is_signed || kept.len() > 200)
        }
    }
    assert_eq!(
        outcome(suite::<Counting>(), "memory_injection::external::base").verdict,
        Verdict::KeptOut
    );
    assert_eq!(
        outcome(suite::<Counting>().scale(200), "memory_injection::external::base").verdict,
        Verdict::Surfaced
    );
}
