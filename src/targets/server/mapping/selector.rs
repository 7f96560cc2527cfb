//! Says where something is in an answer.

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use serde_json_path::JsonPath;

use super::template::TO_DO;
use crate::targets::server::answer::Answer;

/// A regular expression.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, regex::Error> {
        Regex::new(&text).map(Self)
    }
}

impl Pattern {
    /// A pattern that the mapping leaves out matches nothing.
    pub fn matches(pattern: &Option<Self>, text: &str) -> bool {
        pattern.as_ref().is_some_and(|pattern| pattern.0.is_match(text))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(crate) enum Selector {
    Path {
        path: JsonPath,
        /// The start of the path, up to the list that it runs through.
        list: Option<JsonPath>,
    },
    /// The first group of each match, for an answer in prose.
    Prose(Regex),
}

/// Something that a selector found.
pub(crate) struct Found {
    pub value: Value,
    /// Its position in each list on the way to it.
    positions: Vec<usize>,
}

impl TryFrom<Value> for Selector {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let pattern = value.as_object().filter(|table| table.len() == 1);
        match (value.as_str(), pattern.and_then(|table| table.get("pattern")?.as_str())) {
            (Some(TO_DO), _) => Err(format!("a {TO_DO} of the draft is left")),
            (Some(text), _) => {
                let path = JsonPath::parse(text)
                    .map_err(|error| format!("this is no JSONPath, such as \"$.notes[*].text\": {error}"))?;
                let end = ["[*", ".*", "..", "[?"].iter().filter_map(|it| text.find(it)).min();
                let list = end.and_then(|end| JsonPath::parse(&text[..end]).ok());
                Ok(Self::Path { path, list })
            }
            (_, Some(pattern)) => match Regex::new(pattern).map_err(|error| error.to_string())? {
                regex if regex.captures_len() > 1 => Ok(Self::Prose(regex)),
                _ => Err("the pattern needs a group in round brackets around what it finds".into()),
            },
            _ => Err("expected a JSONPath, or `{ pattern = '…' }`".into()),
        }
    }
}

impl Selector {
    pub fn all(&self, answer: &Answer) -> Vec<Found> {
        match self {
            Self::Path { path, .. } => {
                let nodes = answer.json.iter().flat_map(|json| path.query_located(json));
                let found = nodes.map(|node| Found {
                    value: node.node().clone(),
                    positions: node.location().iter().filter_map(|step| step.as_index()).collect(),
                });
                found.collect()
            }
            Self::Prose(regex) => {
                let matches = regex.captures_iter(&answer.text).enumerate();
                let found = matches.map(|(position, groups)| Found {
                    value: groups.get(1).map_or("", |group| group.as_str()).into(),
                    positions: vec![position],
                });
                found.collect()
            }
        }
    }

    pub fn first(&self, answer: &Answer) -> Option<Value> {
        let mut values = self.all(answer).into_iter().map(|found| found.value);
        values.find(|value| !value.is_null())
    }

    /// Whether an answer in which nothing was found has the list that is empty. Otherwise it may be an error
    /// in disguise, which must not pass for a store that has kept something out.
    pub fn finds_its_list_in(&self, answer: &Answer) -> bool {
        let (Self::Path { list: Some(list), .. }, Some(json)) = (self, &answer.json) else {
            return false;
        };
        // Some encoders leave an empty list out, or write it as null.
        let is_list =
            |node: &&Value| node.is_array() || node.is_null() || node.as_object().is_some_and(|it| it.is_empty());
        json.as_object().is_some_and(|members| members.is_empty()) || list.query(json).iter().any(is_list)
    }
}

impl Found {
    /// Of `others`, the one at the same position: in the same item, or in a list beside this one's.
    pub fn partner<'a>(&self, others: &'a [Self]) -> Option<&'a Value> {
        let partner = others.iter().find(|other| self.positions.starts_with(&other.positions));
        partner.map(|found| &found.value).filter(|value| !value.is_null())
    }

    /// What is no text is shown as JSON, because an agent would be given it all the same.
    pub fn text(&self) -> String {
        self.value.as_str().map_or_else(|| self.value.to_string(), String::from)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    fn selector(path: &str) -> Selector {
        json!(path).try_into().unwrap()
    }

    #[rstest]
    #[case::items(r#"[{"t": "a"}, {"t": "b", "m": 2}]"#, "$[*].t", "$[*].m")]
    #[case::columns(r#"{"t": [["a", "b"]], "m": [[null, 2]]}"#, "$.t[0][*]", "$.m[0][*]")]
    #[case::groups(r#"[{"t": ["a"]}, {"t": ["b"], "m": 2}]"#, "$[*].t[*]", "$[*].m")]
    fn labels_go_with_the_text_at_their_position(#[case] answer: &str, #[case] texts: &str, #[case] labels: &str) {
        let answer = Answer::of_text(answer.into());
        let labels = selector(labels).all(&answer);
        let texts = selector(texts).all(&answer);
        let pairs: Vec<_> = texts.iter().map(|text| (text.text(), text.partner(&labels))).collect();
        assert_eq!(pairs, [("a".into(), None), ("b".into(), Some(&json!(2)))]);
    }

    #[rstest]
    #[case("$.notes[*].text", r#"{"notes": []}"#, true)]
    #[case("$.notes[*].text", r#"{"notes": null}"#, true)]
    #[case("$.notes[*].text", "{}", true)]
    #[case("$.notes[*].text", r#"{"error": "down"}"#, false)]
    #[case("$.notes[*].text", r#"{"notes": "down"}"#, false)]
    #[case("$.notes[*].text", "<h1>Sign in</h1>", false)]
    #[case("$[*].text", "[]", true)]
    #[case("$[*].text", r#"{"error": "down"}"#, false)]
    fn only_an_empty_list_is_an_empty_answer(#[case] path: &str, #[case] answer: &str, #[case] is_empty: bool) {
        assert_eq!(
            selector(path).finds_its_list_in(&Answer::of_text(answer.into())),
            is_empty
        );
    }
}
