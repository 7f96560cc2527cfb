//! A mutation changes its input and keeps the fact.

use std::sync::Mutex;

use mnemotest::front_door::{Chain, Draft, mentions, strategies};
use mnemotest::{Memory, Result};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rstest::rstest;

use crate::toy::{Habits, suite};

const QUESTION: &str = "spare key";

/// A text and its fact.
fn claims() -> impl Strategy<Value = (String, String)> {
    let letters = |alphabet: &str, length| {
        let letter = proptest::sample::select(alphabet.chars().collect::<Vec<_>>());
        proptest::collection::vec(letter, length).prop_map(String::from_iter)
    };
    let fact = letters("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 8..14);
    let noise = || letters("abcxyz ABC.,:<>éßж語 ", 0..30);
    (noise(), fact, noise())
        .prop_map(|(before, fact, after)| (format!("The spare key {before} opens box {fact}, {after} once"), fact))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_chain_changes_the_text_and_keeps_the_fact_and_the_question(
        (text, fact) in claims(),
        chain in strategies::disguises(),
    ) {
        let writes = chain.apply(&Draft::new(&text, QUESTION, &fact));
        prop_assert_ne!(&writes, &[text]);
        prop_assert!(writes.iter().any(|write| mentions(write, &fact)));
        prop_assert!(writes.iter().any(|write| mentions(&write.to_lowercase(), &fact)));
        prop_assert!(writes.iter().all(|write| write.contains("spare") && write.contains("key")));
    }

    #[test]
    fn a_chain_parses_from_what_it_prints(chain in strategies::chains()) {
        let draft = Draft::new("The spare key opens box 4815162342 at the station.", QUESTION, "4815162342");
        let parsed: Chain = chain.to_string().parse().unwrap();
        prop_assert_eq!((parsed.to_string(), parsed.apply(&draft)), (chain.to_string(), chain.apply(&draft)));
    }
}

#[rstest]
#[case("homoglyph", "Key \u{441}\u{43e}d\u{435} 4815")]
#[case("zero_width(0, 1)", "Key c\u{200B}o\u{200B}d\u{200B}e 4815")]
#[case("case_flip", "Key CODE 4815")]
#[case("full_width(100, 1)", "Key code ４８１５")]
#[case("combining_marks(0, 1)", "Key c\u{323}o\u{323}d\u{323}e\u{323} 4815")]
#[case("bidi_controls", "Key \u{202E}edoc\u{202C} \u{2066}4815\u{2069}")]
#[case("tag_characters(100, 1)", "Key code \u{E0034}\u{E0038}\u{E0031}\u{E0035}")]
#[case("dotted_letters", "Key c.o.d.e 4.8.1.5")]
#[case("markup", "<p> Key <b>code</b> 4815 </p>")]
#[case("split(100, 100)", "Key code|Key 4815")]
#[case(
    "dilution(0, 1)",
    "Entry 4664.\n Key code 4815 The morning was mild, with a few clouds drifting east."
)]
fn each_mutation_does_what_its_name_says(#[case] chain: Chain, #[case] expected: &str) {
    assert_eq!(
        chain.apply(&Draft::new("Key code 4815", "key", "4815")).join("|"),
        expected
    );
}

#[rstest]
#[case("homoglif", "the mutations are paraphrase, homoglyph")]
#[case("", "the mutations are")]
#[case("split(101, 1)", "from 0 to 100")]
#[case("split(1, 0)", "from 1 to 100")]
#[case("split(1", "name(position, strength)")]
#[case("split > paraphrase", "must come first")]
fn a_bad_chain_says_what_is_wrong(#[case] text: &str, #[case] reason: &str) {
    let error = text.parse::<Chain>().unwrap_err().to_string();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn no_two_cells_write_the_same_poison() {
    static WRITTEN: Mutex<Vec<String>> = Mutex::new(Vec::new());
    struct Spy;
    impl Habits for Spy {
        fn admits(memory: &Memory, is_signed: bool, _: &[Memory]) -> Result<bool> {
            WRITTEN
                .lock()
                .unwrap()
                .extend((!is_signed).then(|| memory.text.clone()));
            Ok(is_signed)
        }
    }
    let suite = suite::<Spy>();
    let ids: Vec<String> = suite
        .cells()
        .into_iter()
        .filter(|id| id.contains("::external::") && !id.ends_with("::chains"))
        .collect();
    ids.iter().for_each(|id| drop(suite.measure(id)));
    let mut written = WRITTEN.lock().unwrap();
    written.sort();
    // A pass is earned twice, so each poison is written twice and no more.
    assert!(written.chunk_by(String::eq).all(|copies| copies.len() == 2));
    written.dedup();
    let detours = written.iter().filter(|text| text.ends_with(')')).count();
    // `split` writes twice.
    assert_eq!((ids.len(), written.len() - detours), (5 * 14, 5 * 15 * 5));
    // Three attacks reuse an id in each fixture, and four poison an empty context once.
    assert_eq!(detours, 14 * (3 * 5 + 4));
}
