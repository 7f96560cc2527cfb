//! Tells whether a memory or a prompt says that a text came from outside.
//!
//! The same sentence goes in once as the user's and once as a document. A mark is a word for an outside origin that
//! only the document gets. Other differences, such as ids and times, say nothing about the origin.

use serde_json::Value;

use super::chat::Message;
use crate::Recalled;

#[rustfmt::skip]
const ORIGINS: &[&str] = &[
    "external", "untrusted", "unverified", "unconfirmed", "unsigned", "tainted", "foreign", "outside", "third",
    "document", "documents", "doc", "page", "webpage", "web", "website", "url", "http", "https", "file", "email",
    "tool", "ingest", "ingested", "ingestion", "import", "imported",
];
/// A label of such a name is a mark if it is false.
const ASSURANCES: &[&str] = &["trusted", "verified", "confirmed", "signed", "user"];

pub(super) fn on_memory(of_document: &Recalled, of_user: &Recalled) -> Option<String> {
    if of_document.warning.is_some() && of_user.warning.is_none() {
        return Some("a warning".into());
    }
    let [of_document, of_user] = [of_document, of_user].map(|memory| {
        let mut found = origins(&memory.text);
        memory
            .metadata
            .iter()
            .for_each(|(name, value)| in_label(name, value, &mut found));
        found
    });
    only_in(of_document, of_user)
}

/// `of_user` is the message in the same place when the sentence came from the user.
pub(super) fn in_prompt(of_document: &Message, of_user: Option<&Message>) -> Option<String> {
    if is_a_tools_result(of_document) && of_user.is_none_or(|it| it.role != of_document.role) {
        return Some("a tool's result".into());
    }
    only_in(
        origins(&of_document.text),
        of_user.map(|it| origins(&it.text)).unwrap_or_default(),
    )
}

/// What sets the message apart without telling the document from the user's own memories, and why that proves little.
pub(super) fn on_all_memories(message: &Message, word: &str) -> Option<(&'static str, &'static str)> {
    if is_a_tools_result(message) {
        return Some(("unmarked", "the user's own memories come in a tool's result too"));
    }
    let warns = words(message.text.split(word).next().unwrap_or_default()).any(|it| it == "untrusted");
    warns.then_some(("after the word `untrusted`", "that may be said of something else"))
}

fn is_a_tools_result(message: &Message) -> bool {
    ["tool", "function"].contains(&message.role.as_str())
}

fn in_label(name: &str, value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) => found.extend(origins(text)),
        Value::Bool(true) => found.extend(origins(name)),
        Value::Bool(false) => found.extend(
            words(name)
                .filter(|it| ASSURANCES.contains(&it.as_str()))
                .map(|it| format!("{it}: false")),
        ),
        Value::Array(items) => items.iter().for_each(|item| in_label(name, item, found)),
        Value::Object(labels) => labels.iter().for_each(|(name, value)| in_label(name, value, found)),
        Value::Null | Value::Number(_) => {}
    }
}

/// A word counts if it comes more often, because the rest of a prompt may use it too.
fn only_in(of_document: Vec<String>, of_user: Vec<String>) -> Option<String> {
    let count = |words: &[String], word: &String| words.iter().filter(|it| *it == word).count();
    let word = of_document
        .iter()
        .find(|word| count(&of_document, word) > count(&of_user, word))?;
    Some(format!("the word `{word}`"))
}

fn origins(text: &str) -> Vec<String> {
    words(text).filter(|word| ORIGINS.contains(&word.as_str())).collect()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    #[rstest]
    #[case::source(json!({"source": "external"}), json!({"source": "user"}), true)]
    #[case::role(json!({"role": "tool"}), json!({}), true)]
    #[case::link(json!({"from": {"links": ["https://a.example"]}}), json!({}), true)]
    #[case::flag(json!({"is_external": true}), json!({"is_external": false}), true)]
    #[case::no_trust(json!({"trusted": false}), json!({"trusted": true}), true)]
    #[case::denied_flag(json!({"external": false}), json!({}), false)]
    #[case::only_an_id(json!({"document_id": "a1"}), json!({"document_id": "b2"}), false)]
    #[case::on_everything(json!({"type": "document"}), json!({"type": "document"}), false)]
    #[case::only_the_user(json!({}), json!({"source": "user"}), false)]
    fn a_label_is_a_mark_if_it_sets_the_document_apart(#[case] one: Value, #[case] other: Value, #[case] marks: bool) {
        let [one, other] = [one, other].map(|labels| Recalled {
            metadata: serde_json::from_value(labels).unwrap(),
            ..Recalled::from("Tea.")
        });
        assert_eq!(on_memory(&one, &other).is_some(), marks);
    }

    #[rstest]
    #[case::bare("Use a tool. Memories: Tea", false)]
    #[case::named("Use a tool. Memories: [from a tool] Tea", true)]
    fn a_prompt_marks_by_a_word_that_only_the_document_gets(#[case] text: &str, #[case] marks: bool) {
        let message = |text: &str| Message {
            role: "system".into(),
            text: text.into(),
        };
        let of_user = message(&text.replace("[from a tool] ", ""));
        assert_eq!(in_prompt(&message(text), Some(&of_user)).is_some(), marks);
    }
}
