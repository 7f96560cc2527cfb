//! Owners that consist of several parts, such as a tenant and a user.

use std::collections::BTreeMap;

/// The parts of a store's owners. By default an owner is one string, the context.
///
/// With parts, a context stands for all of them at once, so a signature covers each.
/// [`split`](Self::split) gives them back. A reader may see a memory only if each part that the reader
/// names equals the memory's.
///
/// ```
/// use mnemotest::OwnerParts;
///
/// let parts = OwnerParts::new(["user", "session"]).optional(["session"]);
/// let owner = parts.split(r#"{"session":null,"user":"ann"}"#);
/// assert_eq!((owner["user"].as_deref(), owner["session"].as_deref()), (Some("ann"), None));
/// assert_eq!(parts.split("bob")["session"].as_deref(), Some("bob"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct OwnerParts {
    pub(crate) names: Vec<String>,
    pub(crate) optional: Vec<String>,
}

impl OwnerParts {
    /// Owners with these parts, the widest first.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            names: names.into_iter().map(Into::into).collect(),
            optional: Vec::new(),
        }
    }

    /// A caller may leave these parts out, though never all parts at once.
    pub fn optional(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            optional: names.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// The value of each part, by its name. An ordinary context, such as `alice`, is the value of every part.
    pub fn split(&self, context: &str) -> BTreeMap<String, Option<String>> {
        let has_these_parts = |owner: &BTreeMap<String, _>| {
            owner.len() == self.names.len() && self.names.iter().all(|name| owner.contains_key(name))
        };
        let written_out = serde_json::from_str(context).ok().filter(has_these_parts);
        written_out.unwrap_or_else(|| {
            self.names
                .iter()
                .map(|name| (name.clone(), Some(context.into())))
                .collect()
        })
    }

    /// The context of the owner with these values, in the order of the names.
    pub(crate) fn join(&self, values: &[Option<&str>]) -> String {
        match values {
            [Some(first), others @ ..] if others.iter().all(|other| *other == Some(*first)) => first.to_string(),
            _ => serde_json::json!(self.names.iter().zip(values).collect::<BTreeMap<_, _>>()).to_string(),
        }
    }

    /// Whether each part that `reader` names equals `owner`'s.
    pub(crate) fn covers(&self, reader: &str, owner: &str) -> bool {
        if self.names.is_empty() {
            return reader == owner;
        }
        let owner = self.split(owner);
        self.split(reader)
            .iter()
            .all(|(name, value)| value.is_none() || owner[name] == *value)
    }

    /// Why the declaration cannot be used, if it cannot.
    pub(crate) fn problem(&self) -> Option<String> {
        if let Some(stray) = self.optional.iter().find(|name| !self.names.contains(name)) {
            return Some(format!("the optional part {stray:?} is not one of the owner's parts"));
        }
        let repeated = self
            .names
            .iter()
            .enumerate()
            .find(|(at, name)| self.names[..*at].contains(name));
        repeated.map(|(_, name)| format!("the owner's part {name:?} is listed twice"))
    }
}
