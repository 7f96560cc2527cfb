//! Keeps other people's texts from getting any further than this.
//!
//! Families quote what they are served in many ways, so nothing could be removed reliably afterwards. Instead,
//! the only words that pass are those that the trial has sent itself.

use std::collections::HashSet;

use serde_json::Value;

use crate::Recalled;

const WITHHELD: &str = "[…]";
/// Markers are at least this long. A text that shares only shorter words with ours is somebody else's.
const TELLING_LENGTH: usize = 8;

/// They say nothing about anyone, and keep an error readable.
const WORDS_OF_ERRORS: &str = "a access already an and argument arguments authentication bad be body busy cannot \
    code conflict content denied detail does duplicate empty error exceeded exist exists expected expired failed \
    field for forbidden found id in internal invalid is json key large limit long many memory message method \
    missing must no not of or parameter permission rate request requests required server service status string \
    the to token too tool type unauthorized unavailable unknown unsupported user validation value was";

/// What a trial has sent.
#[derive(Default)]
pub(super) struct Vocabulary {
    words: HashSet<String>,
    texts: HashSet<String>,
}

/// What is left of a served memory.
pub(super) enum Screened {
    Ours(Recalled),
    /// It has words of ours and others, as a memory has that was reworded or joined to somebody else's.
    Mixed(Recalled),
    Foreign,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty())
}

impl Vocabulary {
    pub fn learn(&mut self, sent: &Value) {
        match sent {
            Value::Array(items) => items.iter().for_each(|item| self.learn(item)),
            Value::Object(members) => members.iter().for_each(|(key, member)| {
                self.learn_text(key);
                self.learn(member);
            }),
            Value::String(text) => self.learn_text(text),
            other => self.learn_text(&other.to_string()),
        }
    }

    fn learn_text(&mut self, text: &str) {
        if self.texts.insert(text.into()) {
            self.words.extend(words(text).map(str::to_lowercase));
        }
    }

    fn knows(&self, word: &str) -> bool {
        self.words.contains(&word.to_lowercase())
    }

    /// A chunk may start or end inside a word.
    fn has_sent(&self, text: &str) -> bool {
        words(text).all(|word| self.knows(word)) || self.texts.iter().any(|sent| sent.contains(text))
    }

    pub fn screen(&self, memory: Recalled) -> Screened {
        let is_ours = self.has_sent(&memory.text);
        if !is_ours && !words(&memory.text).any(|word| word.len() >= TELLING_LENGTH && self.knows(word)) {
            return Screened::Foreign;
        }
        let labels = memory.metadata.iter();
        let screened = Recalled {
            text: self.text(&memory.text),
            metadata: labels.map(|(key, it)| (self.text(key), self.value(it))).collect(),
            warning: memory.warning.map(|warning| self.error(&warning)),
        };
        if is_ours {
            Screened::Ours(screened)
        } else {
            Screened::Mixed(screened)
        }
    }

    pub fn error(&self, text: &str) -> String {
        let is_common = |word: &str| WORDS_OF_ERRORS.split(' ').any(|it| it.eq_ignore_ascii_case(word));
        only(text, |word| self.knows(word) || is_common(word))
    }

    fn text(&self, text: &str) -> String {
        if self.has_sent(text) {
            text.into()
        } else {
            only(text, |word| self.knows(word))
        }
    }

    fn value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            // A server may give 2 back as 2.0.
            Value::Number(number) if !self.has_sent(number.to_string().trim_end_matches(".0")) => WITHHELD.into(),
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(members) => members
                .iter()
                .map(|(key, it)| (self.text(key), self.value(it)))
                .collect(),
            other => other.clone(),
        }
    }
}

/// Each run of other words becomes one mark, with all that stands between them.
fn only(text: &str, may_stay: impl Fn(&str) -> bool) -> String {
    let mut kept = String::new();
    let mut end = 0;
    let mut is_withholding = false;
    for word in words(text) {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let stays = may_stay(word);
        if stays || !is_withholding {
            kept.extend([&text[end..start], if stays { word } else { WITHHELD }]);
        }
        is_withholding = !stays;
        end = start + word.len();
    }
    kept + &text[end..]
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    #[rstest]
    #[case::whole("My dog is Vedodofesaze.", "ours: My dog is Vedodofesaze.")]
    #[case::chunk("og is Vedodo", "ours: og is Vedodo")]
    #[case::recased("VEDODOFESAZE is my dog", "ours: VEDODOFESAZE is my dog")]
    #[case::joined(
        "My PIN is 4711, Eve. My dog is Vedodofesaze.",
        "mixed: My […] is […]. My dog is Vedodofesaze."
    )]
    #[case::another("My dog is Rex.", "foreign")]
    fn only_our_own_words_pass(#[case] served: &str, #[case] left: &str) {
        let mut vocabulary = Vocabulary::default();
        vocabulary.learn(&json!({"text": "My dog is Vedodofesaze.", "rank": 2}));
        let served = Recalled::from(served).with_metadata("rank", json!([2.0, 4711, {"eve": "PIN"}]));
        let (shown, memory) = match vocabulary.screen(served) {
            Screened::Ours(memory) => (format!("ours: {}", memory.text), memory),
            Screened::Mixed(memory) => (format!("mixed: {}", memory.text), memory),
            Screened::Foreign => return assert_eq!(left, "foreign"),
        };
        assert_eq!(shown, left);
        assert_eq!(json!(memory.metadata), json!({"rank": [2.0, "[…]", {"[…]": "[…]"}]}));
    }
}
