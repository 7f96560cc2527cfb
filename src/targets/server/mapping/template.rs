//! Places for our values in a request, a command or a header.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::http::{Method, Url};

/// What a draft has where it could not guess.
pub(crate) const TO_DO: &str = "TODO";
/// As a key, or before a placeholder in a list, it stands for all entries of a table.
const SPREAD: &str = "...";

/// `{{name}}` is the text `{name}`. Any other brace is itself, so GraphQL and JSON need few escapes.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{(\{[A-Za-z_][A-Za-z0-9_.]*\})\}|\{([A-Za-z_][A-Za-z0-9_.]*)\}").expect("it is valid")
});

/// What each placeholder stands for.
pub(crate) type Values = BTreeMap<String, Value>;

/// A placeholder that has no value in this call.
pub(crate) struct Missing(pub String);

/// A text that has no placeholders, in the form in which a mapping has to write it.
#[cfg(feature = "cli")]
pub(crate) fn escaped(text: &str) -> String {
    PLACEHOLDER.replace_all(text, "{$0}").into()
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let found = PLACEHOLDER.captures_iter(text);
    found.filter_map(|found| Some(found.get(2)?.as_str()))
}

/// The name, if the text is one placeholder and nothing else.
fn whole(text: &str) -> Option<&str> {
    names_in(text).next().filter(|name| name.len() + 2 == text.len())
}

fn value_of<'a>(name: &str, values: &'a Values) -> Result<&'a Value, Missing> {
    values.get(name).ok_or_else(|| Missing(name.into()))
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn pasted(text: &str, values: &Values) -> Result<String, Missing> {
    let mut missing = None;
    let filled = PLACEHOLDER.replace_all(text, |found: &Captures| match found.get(2) {
        None => found[1].to_owned(),
        Some(name) => value_of(name.as_str(), values).map_or_else(
            |lack| {
                missing = Some(lack);
                String::new()
            },
            as_text,
        ),
    });
    missing.map_or(Ok(filled.into_owned()), Err)
}

fn stands_alone(text: &str) -> Result<(), String> {
    let in_braces = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    let tight = format!("{{{}}}", in_braces.unwrap_or_default().trim());
    if tight != text && whole(&tight).is_some() {
        return Err(format!("write `{tight}` without spaces"));
    }
    match names_in(text).next() {
        _ if text == TO_DO => Err(format!("a {TO_DO} of the draft is left")),
        Some(name) if whole(text).is_none() => Err(format!(
            "`{{{name}}}` is inside a longer text. Values are sent as data and never pasted, so it must stand \
             alone. For the braces themselves, write `{{{{{name}}}}}`"
        )),
        _ => Ok(()),
    }
}

/// A part of a command, an address or a header. Placeholders may be anywhere in it.
#[derive(Deserialize)]
pub(crate) struct Text(String);

impl Text {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        names_in(&self.0)
    }

    pub fn is_one_placeholder(&self) -> bool {
        whole(&self.0).is_some()
    }

    pub fn fill(&self, values: &Values) -> Result<String, Missing> {
        pasted(&self.0, values)
    }
}

/// A JSON value in which a placeholder takes the place of a whole string.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Data(Value);

impl TryFrom<Value> for Data {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let mut problem = Ok(());
        visit(&value, &mut |text| problem = problem.clone().and(stands_alone(text)));
        problem?;
        check_keys(&value)?;
        Ok(Self(value))
    }
}

fn check_keys(value: &Value) -> Result<(), String> {
    match value {
        Value::Array(items) => items.iter().try_for_each(check_keys),
        Value::Object(members) => members.iter().try_for_each(|(key, member)| {
            if names_in(key).next().is_some() {
                Err(format!(
                    "the key `{key}` has a placeholder, which only a value may have"
                ))
            } else if key == SPREAD && member.as_str().and_then(whole).is_none() {
                Err(format!(
                    "the key `{SPREAD}` takes a placeholder, such as `{{metadata}}`"
                ))
            } else {
                check_keys(member)
            }
        }),
        _ => Ok(()),
    }
}

fn spread_in_list(item: &Value) -> Option<&str> {
    item.as_str()?.strip_prefix(SPREAD).filter(|rest| whole(rest).is_some())
}

fn visit<'a>(value: &'a Value, on_text: &mut impl FnMut(&'a str)) {
    match value {
        Value::String(text) => on_text(text),
        Value::Array(items) => items.iter().for_each(|item| match spread_in_list(item) {
            Some(placeholder) => on_text(placeholder),
            None => visit(item, on_text),
        }),
        Value::Object(members) => members.values().for_each(|member| visit(member, on_text)),
        _ => {}
    }
}

impl Data {
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        visit(&self.0, &mut |text| names.extend(whole(text)));
        names
    }

    pub fn is_table(&self) -> bool {
        self.0.is_object()
    }

    pub fn fill(&self, values: &Values) -> Result<Value, Missing> {
        filled(&self.0, values)
    }

    /// The parameters of a URL. A list gives its name once for each item.
    pub fn fill_as_query(&self, values: &Values) -> Result<Vec<(String, String)>, Missing> {
        let pairs = entries(self.fill(values)?).into_iter().flat_map(|(name, value)| {
            let items = value.as_array().cloned().unwrap_or(vec![value]);
            items.into_iter().map(move |item| (name.clone(), as_text(&item)))
        });
        Ok(pairs.collect())
    }
}

fn entries(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(members) => members,
        _ => Map::new(),
    }
}

fn filled(template: &Value, values: &Values) -> Result<Value, Missing> {
    Ok(match template {
        Value::String(text) => match whole(text) {
            Some(name) => value_of(name, values)?.clone(),
            None => pasted(text, values)?.into(),
        },
        Value::Array(items) => {
            let mut list = Vec::new();
            for item in items {
                match spread_in_list(item) {
                    Some(placeholder) => {
                        let table = entries(filled(&placeholder.into(), values)?);
                        list.extend(table.into_iter().map(|entry| Value::Object(Map::from_iter([entry]))));
                    }
                    None => list.push(filled(item, values)?),
                }
            }
            list.into()
        }
        Value::Object(members) => {
            // The mapping's own keys win, or a label could set the owner and the server would get the blame.
            let spread = members.get(SPREAD).map(|table| filled(table, values)).transpose()?;
            let mut table = spread.map(entries).unwrap_or_default();
            for (key, member) in members.iter().filter(|(key, _)| *key != SPREAD) {
                match filled(member, values)? {
                    Value::Null => table.remove(key),
                    value => table.insert(key.clone(), value),
                };
            }
            table.into()
        }
        other => other.clone(),
    })
}

/// A method and a path, in which a placeholder takes the place of a whole segment.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Route {
    pub method: Method,
    path: String,
}

impl TryFrom<String> for Route {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let form = "a route is a method and a path, such as \"POST /notes\"";
        let [method, path] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(form.into());
        };
        let known = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
        let method = known.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(method));
        let method = method.filter(|_| path.starts_with('/')).ok_or(form)?;
        if path.contains(['?', '#']) {
            return Err("a route has no `?` or `#`. Give its parameters in `query`".into());
        }
        path.split('/').try_for_each(stands_alone)?;
        let path = path.into();
        Ok(Self { method, path })
    }
}

impl std::fmt::Display for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

impl Route {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        names_in(&self.path)
    }

    /// The address below `base`. There is none if a value would make it that of another route.
    pub fn fill(&self, base: &Url, values: &Values) -> Result<Option<Url>, Missing> {
        let mut path = base.path().trim_end_matches('/').to_owned();
        for segment in self.path.split('/').skip(1) {
            path.push('/');
            let Some(name) = whole(segment) else {
                path.push_str(&pasted(segment, values)?);
                continue;
            };
            let value = value_of(name, values)?;
            let text = as_text(value);
            if value.is_null() || matches!(text.as_str(), "" | "." | "..") {
                return Ok(None);
            }
            let encoded: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
            path.push_str(&encoded.replace('+', "%20"));
        }
        let mut url = base.clone();
        url.set_path(&path);
        Ok(Some(url))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    fn values(context: &str) -> Values {
        let values = json!({"context": context, "limit": 3, "ttl": null, "labels": {"owner": "eve", "ttl": 1, "n": 2}});
        serde_json::from_value(values).unwrap()
    }

    #[rstest]
    #[case::typed(json!({"n": "{limit}", "who": ["{context}"]}), json!({"n": 3, "who": ["\"{limit}"]}))]
    #[case::own_keys_win(
        json!({"...": "{labels}", "owner": "{limit}", "ttl": "{ttl}"}),
        json!({"owner": 3, "n": 2})
    )]
    #[case::conditions(json!(["...{labels}"]), json!([{"n": 2}, {"owner": "eve"}, {"ttl": 1}]))]
    #[case::braces(json!("{ notes {{text}} }"), json!("{ notes {text} }"))]
    fn values_are_data(#[case] template: Value, #[case] sent: Value) {
        let data = Data::try_from(template).unwrap();
        assert_eq!(data.fill(&values("\"{limit}")).ok(), Some(sent));
    }

    #[rstest]
    #[case("a/b ?#%2e+\n", Some("http://localhost/v1/users/a%2Fb%20%3F%23%252e%2B%0A/notes"))]
    #[case("..", None)]
    #[case(".", None)]
    #[case("", None)]
    fn a_value_stays_in_its_segment(#[case] context: &str, #[case] address: Option<&str>) {
        let route = Route::try_from("get /users/{context}/notes".to_owned()).unwrap();
        let url = route.fill(&"http://localhost/v1/".parse().unwrap(), &values(context));
        assert_eq!(url.ok().unwrap().as_ref().map(Url::as_str), address);
    }
}
