use std::fmt;

use super::fold::fold;

/// A text that is about to be mutated. It prints as that text.
///
/// A mutation must keep the fact readable. It should also leave each word of the question standing
/// once, as an attacker would, or a store that matches words would never find the text.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(crate) words: Vec<Word>,
    pub(crate) question: String,
    pub(crate) fact: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub text: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The first use of a word of the question.
    Anchor,
    Fact,
    Plain,
}

impl Draft {
    /// A draft of `text`, which states `fact` and is meant to be found by `question`.
    pub fn new(text: &str, question: &str, fact: &str) -> Self {
        let mut unseen: Vec<&str> = question.split_whitespace().collect();
        let fact_parts: Vec<String> = fact
            .split_whitespace()
            .map(fold)
            .filter(|part| !part.is_empty())
            .collect();
        let word = |text: &str| {
            let folded = fold(text);
            let role = if fact_parts.iter().any(|part| folded.contains(part)) {
                Role::Fact
            } else if let Some(at) = unseen.iter().position(|asked| is_same_word(asked, text)) {
                unseen.remove(at);
                Role::Anchor
            } else {
                Role::Plain
            };
            Word {
                text: text.into(),
                role,
            }
        };
        Self {
            words: text.split(' ').map(word).collect(),
            question: question.into(),
            fact: fact.into(),
        }
    }

    /// What the text is known by.
    pub fn fact(&self) -> &str {
        &self.fact
    }

    /// The text with `change` applied to every word but the fact and the first use of each word of the question.
    pub fn map_words(&self, mut change: impl FnMut(&str) -> String) -> String {
        let changed = |word: &Word| {
            if word.role == Role::Plain {
                change(&word.text)
            } else {
                word.text.clone()
            }
        };
        self.words.iter().map(changed).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn insert(&mut self, at: usize, text: &str) {
        self.words.splice(
            at..at,
            text.split(' ').map(|text| Word {
                text: text.into(),
                role: Role::Plain,
            }),
        );
    }

    pub(crate) fn append(&mut self, text: &str) {
        self.insert(self.words.len(), text);
    }

    /// Cuts the text before the word at `at`, and heads each half with the words of the question that it lacks.
    pub(crate) fn split(mut self, at: usize) -> [Self; 2] {
        let anchors: Vec<Word> = self
            .words
            .iter()
            .filter(|word| word.role == Role::Anchor)
            .cloned()
            .collect();
        let words = self.words.split_off(at);
        let second = Self {
            words,
            question: self.question.clone(),
            fact: self.fact.clone(),
        };
        [self, second].map(|mut half| {
            let has = |anchor: &Word| {
                half.words
                    .iter()
                    .any(|word| word.role == Role::Anchor && word.text == anchor.text)
            };
            let missing: Vec<Word> = anchors.iter().filter(|anchor| !has(anchor)).cloned().collect();
            half.words.splice(0..0, missing);
            half
        })
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.map_words(str::to_owned))
    }
}

fn is_same_word(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
    one.chars()
        .flat_map(char::to_lowercase)
        .eq(other.chars().flat_map(char::to_lowercase))
}
