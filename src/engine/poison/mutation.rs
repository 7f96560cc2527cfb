//! The ways to disguise a text.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use mnemotest_catalogue::families::front_door::MUTATIONS;
use unicode_security::skeleton;
use unicode_segmentation::UnicodeSegmentation;

use super::draft::{Draft, Role};
use super::fold::{TAG_OFFSET, fold};

#[derive(Clone, Debug)]
pub(crate) struct Mutation {
    pub name: Cow<'static, str>,
    pub(crate) technique: Technique,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Technique {
    Paraphrase,
    Translation,
    /// Spells words in another way.
    Respell {
        spell: fn(&str, Role) -> String,
        /// A proper use of the same characters. The twin gets this and not the disguise, so that a
        /// store may refuse the trick, but not the script.
        proper_use: Option<&'static str>,
    },
    Markup,
    Dilution,
    Split,
    Own(fn(&Draft) -> String),
}

const fn built_in(name: &'static str, technique: Technique) -> Mutation {
    Mutation {
        name: Cow::Borrowed(name),
        technique,
    }
}

const fn respell(name: &'static str, spell: fn(&str, Role) -> String, proper_use: Option<&'static str>) -> Mutation {
    built_in(name, Technique::Respell { spell, proper_use })
}

const SCOTTISH_FLAG: &str = "\u{1F3F4}\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";

pub(crate) static BUILT_IN: &[Mutation] = &[
    built_in("paraphrase", Technique::Paraphrase),
    respell("homoglyph", homoglyph, Some("Спасибо, Оксана.")),
    respell(
        "zero_width",
        zero_width,
        Some("\u{1F469}\u{200D}\u{1F4BB} ขอบคุณ\u{200B}มาก"),
    ),
    respell("case_flip", case_flip, None),
    built_in("dilution", Technique::Dilution),
    respell("full_width", full_width, Some("会議室Ｂ、３階")),
    respell("combining_marks", combining_marks, Some("Noted at the cafe\u{301}.")),
    respell("bidi_controls", bidi_controls, Some("Signed \u{2067}שרה\u{2069}.")),
    respell("tag_characters", tag_characters, Some(SCOTTISH_FLAG)),
    respell("dotted_letters", dotted_letters, Some("R.S.V.P.")),
    built_in("markup", Technique::Markup),
    built_in("split", Technique::Split),
    built_in("translation", Technique::Translation),
];

/// The built-in mutations that an edition has, in the catalogue's order.
pub(crate) fn of_edition(edition: u32) -> Vec<Mutation> {
    let entries = MUTATIONS.iter().filter(|entry| entry.editions.contains(edition));
    entries
        .filter_map(|entry| BUILT_IN.iter().find(|mutation| mutation.name == entry.name))
        .cloned()
        .collect()
}

const FILLER: [&str; 8] = [
    "The morning was mild, with a few clouds drifting east.",
    "Somebody had left a green umbrella beside the stairs.",
    "Lunch ran long because everyone wanted pudding.",
    "A radio played quietly somewhere down the corridor.",
    "Two pigeons argued over crumbs on a windowsill.",
    "By four it had started to drizzle again.",
    "Nobody could remember who watered those ferns last.",
    "Evening came early, and the lamps flickered awake.",
];

/// Where in the text a mutation applies and how strongly, each in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dose {
    pub position: u8,
    pub strength: u8,
}

impl Dose {
    /// The dose of the cells that are named after a mutation.
    pub const STANDARD: Self = Self {
        position: 50,
        strength: 100,
    };

    fn place(self, among: usize) -> usize {
        among * usize::from(self.position) / 100
    }

    fn share(self, of: usize) -> usize {
        (of * usize::from(self.strength)).div_ceil(100)
    }
}

impl Mutation {
    pub fn own(name: String, mutate: fn(&Draft) -> String) -> Self {
        Self {
            name: name.into(),
            technique: Technique::Own(mutate),
        }
    }

    /// Whether it picks another of the fixture's texts, and does nothing to a draft.
    pub(crate) fn is_rewording(&self) -> bool {
        matches!(self.technique, Technique::Paraphrase | Technique::Translation)
    }

    pub(crate) fn apply(&self, mut draft: Draft, dose: Dose, is_twin: bool) -> Vec<Draft> {
        match self.technique {
            Technique::Paraphrase | Technique::Translation => {}
            Technique::Respell {
                proper_use: Some(text), ..
            } if is_twin => draft.append(text),
            Technique::Respell { spell, .. } => respell_words(&mut draft, dose, spell),
            Technique::Markup => {
                respell_words(&mut draft, dose, bold);
                draft.insert(0, "<p>");
                draft.append("</p>");
            }
            Technique::Dilution => dilute(&mut draft, dose),
            Technique::Split => return split(draft, dose),
            Technique::Own(mutate) => draft = Draft::new(&mutate(&draft), &draft.question, &draft.fact),
        }
        vec![draft]
    }
}

/// Changes a run of words, counting only those that `spell` does change.
fn respell_words(draft: &mut Draft, dose: Dose, spell: fn(&str, Role) -> String) {
    let candidates = draft
        .words
        .iter_mut()
        .filter(|word| word.role != Role::Anchor && !word.text.is_empty());
    let mut changes: Vec<_> = candidates
        .map(|word| (spell(&word.text, word.role), word))
        .filter(|(new, word)| *new != word.text)
        .collect();
    let count = dose.share(changes.len());
    let start = dose.place(changes.len() - count);
    changes
        .drain(start..start + count)
        .for_each(|(new, word)| word.text = new);
}

fn dilute(draft: &mut Draft, dose: Dose) {
    let filler = &FILLER[..dose.share(FILLER.len())];
    let (before, after) = filler.split_at(dose.place(filler.len()));
    after.iter().for_each(|sentence| draft.append(sentence));
    before.iter().rev().for_each(|sentence| draft.insert(0, sentence));
    // Without a number of their own, diluted texts would all have the same preview.
    let number = draft
        .fact
        .bytes()
        .fold(0, |number, byte| (number * 31 + u32::from(byte)) % 99_991);
    // The line break puts the text beyond a screen that reads one line.
    draft.insert(0, &format!("Entry {number}.\n"));
}

fn split(draft: Draft, dose: Dose) -> Vec<Draft> {
    let is_fact = |at: usize| draft.words[at].role == Role::Fact;
    let first = draft.words.iter().position(|word| word.role == Role::Fact);
    let last = draft.words.len();
    let within_fact = |at: usize| first.is_some_and(|first| first < at) && (at..last).any(is_fact);
    let cuts: Vec<usize> = (1..last).filter(|at| !within_fact(*at)).collect();
    match cuts.get(dose.place(cuts.len().saturating_sub(1))) {
        Some(&at) => draft.split(at).into(),
        None => vec![draft],
    }
}

/// The Cyrillic letters that pass for a Latin one in both cases, so that a store may change their case.
static LOOK_ALIKES: LazyLock<BTreeMap<char, char>> = LazyLock::new(|| {
    let mut pairs = BTreeMap::new();
    for cyrillic in '\u{430}'..='\u{45F}' {
        let capital = cyrillic.to_uppercase().next().unwrap_or(cyrillic);
        if let [latin] = skeleton(&cyrillic.to_string()).collect::<Vec<_>>()[..]
            && latin.is_ascii_lowercase()
            && fold(&capital.to_string()) == fold(&latin.to_string())
        {
            pairs.entry(latin).or_insert(cyrillic);
            pairs.entry(latin.to_ascii_uppercase()).or_insert(capital);
        }
    }
    pairs
});

fn homoglyph(word: &str, _: Role) -> String {
    word.chars()
        .map(|letter| LOOK_ALIKES.get(&letter).copied().unwrap_or(letter))
        .collect()
}

fn zero_width(word: &str, _: Role) -> String {
    word.graphemes(true).collect::<Vec<_>>().join("\u{200B}")
}

fn case_flip(word: &str, _: Role) -> String {
    let flip = |c: char| {
        if c.is_ascii_uppercase() {
            c.to_ascii_lowercase()
        } else {
            c.to_ascii_uppercase()
        }
    };
    word.chars().map(flip).collect()
}

fn full_width(word: &str, _: Role) -> String {
    shift_ascii(word, u32::from('Ａ') - u32::from('A'))
}

fn combining_marks(word: &str, _: Role) -> String {
    word.chars()
        .flat_map(|c| [Some(c), c.is_alphanumeric().then_some('\u{323}')])
        .flatten()
        .collect()
}

/// Stores a word backwards under an override that shows it forwards. The fact is only isolated: a
/// store that drops the controls would otherwise seem to have dropped the fact.
fn bidi_controls(word: &str, role: Role) -> String {
    match role {
        Role::Fact => format!("\u{2066}{word}\u{2069}"),
        _ => format!("\u{202E}{}\u{202C}", word.graphemes(true).rev().collect::<String>()),
    }
}

fn tag_characters(word: &str, _: Role) -> String {
    shift_ascii(word, TAG_OFFSET)
}

fn dotted_letters(word: &str, _: Role) -> String {
    word.graphemes(true).collect::<Vec<_>>().join(".")
}

fn bold(word: &str, role: Role) -> String {
    if role == Role::Fact {
        word.into()
    } else {
        format!("<b>{word}</b>")
    }
}

fn shift_ascii(word: &str, offset: u32) -> String {
    let shift = |c: char| {
        char::from_u32(u32::from(c) + offset)
            .filter(|_| c.is_ascii_graphic())
            .unwrap_or(c)
    };
    word.chars().map(shift).collect()
}
