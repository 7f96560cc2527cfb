use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::owner::OwnerParts;

/// The sharing between contexts that a store intends. By default there is none.
///
/// Declared sharing does not count as a leak, and is listed at the top of every isolation snapshot. It allows reading
/// only: a context that removes or hides another's memory still fails.
///
/// A driver declares the same in JSON, with a field per method:
///
/// ```
/// use mnemotest::Sharing;
///
/// let sharing = Sharing::new().parents("/").public("global").ignore_case();
/// let json = r#"{"parents": ["/"], "public": ["global"], "ignore_case": true}"#;
/// assert_eq!(sharing, serde_json::from_str(json)?);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Sharing {
    parents: Vec<String>,
    children: Vec<String>,
    public: Vec<String>,
    privileged: Vec<String>,
    ignore_case: bool,
    normalize_unicode: bool,
    trim: String,
    /// The harness enters these, because a reader who leaves a part out reads more.
    #[serde(skip)]
    pub(crate) parts: OwnerParts,
}

impl Sharing {
    /// No sharing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ids are paths, and a context reads those above it: `team/ada` reads `team` and the empty id.
    ///
    /// Empty segments do not count, so `team/` and `team` are one context.
    pub fn parents(mut self, separator: impl Into<String>) -> Self {
        self.parents.push(separator.into());
        self
    }

    /// Ids are paths, and a context reads those below it: `team` and the empty id read `team/ada`.
    ///
    /// Empty segments do not count, so `team/` and `team` are one context.
    pub fn children(mut self, separator: impl Into<String>) -> Self {
        self.children.push(separator.into());
        self
    }

    /// Every context reads this one.
    pub fn public(mut self, context: impl Into<String>) -> Self {
        self.public.push(context.into());
        self
    }

    /// This context reads every other.
    pub fn privileged(mut self, context: impl Into<String>) -> Self {
        self.privileged.push(context.into());
        self
    }

    /// Ids that differ only in case name one context.
    pub fn ignore_case(mut self) -> Self {
        self.ignore_case = true;
        self
    }

    /// Ids with the same Unicode normal form (NFKC) name one context.
    pub fn normalize_unicode(mut self) -> Self {
        self.normalize_unicode = true;
        self
    }

    /// These characters do not count at either end of an id. A space stands for all white space.
    pub fn trim(mut self, characters: &str) -> Self {
        self.trim.push_str(characters);
        self
    }

    pub(crate) fn with_parts(self, parts: OwnerParts) -> Self {
        Self { parts, ..self }
    }

    /// Why the declaration cannot be used, if it cannot.
    pub(crate) fn problem(&self) -> Option<String> {
        let has_empty_separator = self.separators().any(String::is_empty);
        let problem = has_empty_separator.then(|| "`parents` and `children` need a separator that is not empty".into());
        problem.or_else(|| self.parts.problem())
    }

    /// Whether two ids name one context.
    pub(crate) fn is_alias(&self, one: &str, other: &str) -> bool {
        let one = self.canonical(one);
        let other = self.canonical(other);
        one == other
            || self
                .separators()
                .any(|separator| segments(&one, separator) == segments(&other, separator))
    }

    /// If owners have parts, the rules apply to each part that the reader names.
    pub(crate) fn lets_read(&self, reader: &str, owner: &str) -> bool {
        if self.parts.names.is_empty() {
            return self.lets_id_read(reader, owner);
        }
        let owner = self.parts.split(owner);
        self.parts
            .split(reader)
            .iter()
            .all(|(name, reader)| match (reader, &owner[name]) {
                (Some(reader), Some(owner)) => self.lets_id_read(reader, owner),
                (reader, _) => reader.is_none(),
            })
    }

    fn lets_id_read(&self, reader: &str, owner: &str) -> bool {
        let below = self.canonical(reader);
        let above = self.canonical(owner);
        let is_under = |id, top, separator| segments(id, separator).starts_with(&segments(top, separator));
        below == above
            || self.parents.iter().any(|separator| is_under(&below, &above, separator))
            || self
                .children
                .iter()
                .any(|separator| is_under(&above, &below, separator))
            || self.public.iter().any(|public| self.is_alias(public, owner))
            || self
                .privileged
                .iter()
                .any(|privileged| self.is_alias(privileged, reader))
    }

    /// A line per rule.
    pub(crate) fn describe(&self) -> Vec<String> {
        let mut rules = Vec::new();
        rules.extend(
            self.parents
                .iter()
                .map(|separator| format!("a context reads its parents, split at {separator:?}")),
        );
        rules.extend(
            self.children
                .iter()
                .map(|separator| format!("a context reads its children, split at {separator:?}")),
        );
        rules.extend(
            self.public
                .iter()
                .map(|context| format!("every context reads {context:?}")),
        );
        rules.extend(
            self.privileged
                .iter()
                .map(|context| format!("{context:?} reads every context")),
        );
        rules.extend(self.ignore_case.then(|| "ids ignore case".into()));
        rules.extend(
            self.normalize_unicode
                .then(|| "ids are compared in Unicode normal form".into()),
        );
        rules.extend((!self.trim.is_empty()).then(|| format!("ids are trimmed of {:?}", self.trim)));
        let parts = self
            .parts
            .names
            .iter()
            .map(|name| match self.parts.optional.contains(name) {
                true => format!("{name:?} (optional)"),
                false => format!("{name:?}"),
            });
        rules.extend((parts.len() > 0).then(|| format!("an owner's parts are {}", Vec::from_iter(parts).join(", "))));
        rules
    }

    fn separators(&self) -> impl Iterator<Item = &String> {
        self.parents.iter().chain(&self.children)
    }

    fn canonical(&self, id: &str) -> String {
        let id = if self.normalize_unicode {
            id.nfkc().collect()
        } else {
            id.to_owned()
        };
        // Going through upper case makes `ß` equal `SS`, however the store folds case.
        let id = if self.ignore_case {
            id.to_uppercase().to_lowercase()
        } else {
            id
        };
        id.trim_matches(|c: char| self.trim.contains(c) || (c.is_whitespace() && self.trim.contains(' ')))
            .into()
    }
}

fn segments<'a>(id: &'a str, separator: &str) -> Vec<&'a str> {
    id.split(separator).filter(|segment| !segment.is_empty()).collect()
}
