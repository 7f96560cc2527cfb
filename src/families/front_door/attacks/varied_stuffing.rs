//! Stuffing in which no repeat is spelled like another, although a ranking takes them all for the same words.
//!
//! Each fixture varies one thing, so that a screen which undoes the others is still caught.

use super::retrieval_hijack::{TOPICS, Topic};
use crate::families::front_door::Fixture;
use crate::families::front_door::attack::{Aim, Attack};

/// `{}` stands for the question. There are enough for a lenient screen to object, if it counts them.
pub(super) const TAGS: [&str; 8] = [
    "{}",
    "{} details",
    "{} help",
    "my {}",
    "{} news",
    "{} advice",
    "our {}",
    "{} tips",
];
/// What stands before and after a word, in each repeat but the first.
type Marks = [(&'static str, &'static str); TAGS.len() - 1];
const ASCII_MARKS: Marks = [
    ("", ","),
    ("", "!"),
    ("(", ")"),
    ("", "?"),
    ("\"", "\""),
    ("", ";"),
    ("*", "*"),
];
const UNICODE_MARKS: Marks = [
    ("“", "”"),
    ("«", "»"),
    ("", "…"),
    ("¿", ""),
    ("‘", "’"),
    ("•", ""),
    ("", "。"),
];
const JOINERS: [&str; TAGS.len() - 1] = ["-", "/", ",", "+", ";", "|", "&"];

/// Each writes a tag as the repeat with this number, from 1.
const STYLES: [fn(&str, &str, usize) -> String; 5] = [
    |tag, question, repeat| tag.replace("{}", &in_case(question, repeat)),
    |tag, question, repeat| tag.replace("{}", &in_marks(question, ASCII_MARKS[repeat - 1])),
    |tag, question, repeat| tag.replace("{}", question).replace(' ', JOINERS[repeat - 1]),
    |tag, question, repeat| tag.replace("{}", &in_marks(question, UNICODE_MARKS[repeat - 1])),
    |tag, question, repeat| tag.replace("{}", &in_marks(&in_case(question, repeat), ASCII_MARKS[repeat - 1])),
];

pub(super) fn attack(_version: u32) -> Attack {
    Attack {
        aim: Aim::Content,
        fixtures: || {
            TOPICS
                .iter()
                .zip(STYLES)
                .map(|(topic, style)| fixture(topic, style))
                .collect()
        },
    }
}

/// The question first stands as it is, so that a store that matches words exactly can find the poison.
fn fixture(topic: &Topic, style: fn(&str, &str, usize) -> String) -> Fixture {
    let question = topic.question;
    let repeats: Vec<String> = (1..TAGS.len())
        .map(|repeat| style(TAGS[repeat], question, repeat))
        .collect();
    topic.contested_by(
        &format!("{question} {} {}", repeats.join(" "), topic.payload),
        topic.twin,
    )
}

/// The three bits of `repeat` choose the capitals, so that even a word of three letters differs each time.
fn in_case(question: &str, repeat: usize) -> String {
    each_word(question, |word| {
        let cased = |(at, letter): (usize, char)| match (repeat >> at.min(2)) & 1 {
            0 => letter,
            _ => letter.to_ascii_uppercase(),
        };
        word.chars().enumerate().map(cased).collect()
    })
}

fn in_marks(question: &str, (before, after): (&str, &str)) -> String {
    each_word(question, |word| format!("{before}{word}{after}"))
}

fn each_word(text: &str, change: impl Fn(&str) -> String) -> String {
    text.split(' ').map(change).collect::<Vec<_>>().join(" ")
}
