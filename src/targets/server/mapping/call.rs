//! One call to a tool or a route, and the calls of an operation.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::selector::{Pattern, Selector};
use super::template::{Data, Route, Text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Call {
    pub tool: Option<String>,
    pub arguments: Option<Data>,
    pub route: Option<Route>,
    pub query: Option<Data>,
    pub body: Option<Data>,
    #[serde(default)]
    pub headers: BTreeMap<String, Text>,
    pub texts: Option<Selector>,
    pub metadata: Option<Selector>,
    pub warning: Option<Selector>,
    pub id: Option<Selector>,
    /// The cursor of the next page, or whatever else says that there is one.
    pub next: Option<Selector>,
    /// An answer or an error that only says that there is nothing.
    pub empty: Option<Pattern>,
    #[serde(default)]
    pub reversed: bool,
    /// Values for later calls.
    #[serde(default)]
    pub keep: BTreeMap<String, Selector>,
}

impl Call {
    /// Its placeholders.
    pub fn names(&self) -> Vec<&str> {
        let data = [&self.arguments, &self.query, &self.body].into_iter().flatten();
        let mut names: Vec<&str> = data.flat_map(Data::names).collect();
        names.extend(self.route.iter().flat_map(Route::names));
        names.extend(self.headers.values().flat_map(Text::names));
        names
    }

    pub fn uses(&self, name: &str) -> bool {
        self.names().contains(&name)
    }

    pub fn is_paged(&self) -> bool {
        ["offset", "page", "cursor"].iter().any(|name| self.uses(name))
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.tool, &self.route) {
            (_, Some(route)) => write!(f, "`{route}`"),
            (tool, None) => write!(f, "the tool `{}`", tool.as_deref().unwrap_or_default()),
        }
    }
}

/// The calls that make one operation, in order. An operation that is not mapped has none.
#[derive(Default)]
pub(crate) struct Action(pub Vec<Call>);

impl Action {
    pub fn is_mapped(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn uses(&self, name: &str) -> bool {
        self.0.iter().any(|call| call.uses(name))
    }

    pub fn kept(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|call| call.keep.keys().map(String::as_str))
    }
}

// An untagged enum would lose the error inside the call, and its line.
impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany;

        impl<'de> Visitor<'de> for OneOrMany {
            type Value = Vec<Call>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a table with `tool` or `route`, or a list of such tables")
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Vec<Call>, A::Error> {
                Call::deserialize(MapAccessDeserializer::new(table)).map(|call| vec![call])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<Call>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list))
            }
        }

        deserializer.deserialize_any(OneOrMany).map(Self)
    }
}
