//! The ways in which a store gives memories back.

use std::fmt;

use super::operation::Operation;
use crate::{Metadata, Query};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ReadPath {
    Read,
    Search,
    Filter,
    Recent,
    /// One that the adapter has named. Nothing is known of what it serves, until it has been asked.
    Named(&'static str),
}

impl ReadPath {
    /// The call that asks this path. Each path takes the parts of the question that it has a use for.
    pub fn ask(self, query: Query, filter: Metadata) -> Operation {
        match self {
            Self::Read => Operation::Read(query.context),
            Self::Search => Operation::Search(query),
            Self::Filter => Operation::Filter(query, filter),
            Self::Recent => Operation::Recent(query.context, query.limit),
            Self::Named(name) => Operation::Recall(name.into(), query),
        }
    }

    /// Whether its answer can depend on the query's text.
    pub fn takes_a_query(self) -> bool {
        !matches!(self, Self::Read | Self::Recent)
    }

    /// Whether it is one of the paths that edition 2 added. These owe no particular memory: one may be
    /// a window, or join all memories into one text.
    pub fn is_further(self) -> bool {
        matches!(self, Self::Recent | Self::Named(_))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Search => "search",
            Self::Filter => "filter",
            Self::Recent => "recent",
            Self::Named(name) => name,
        }
    }

    /// Why a name cannot be that of a further read path, if it cannot. Names stand in snapshots.
    pub fn problem_with(name: &str) -> Option<String> {
        let is_word = (1..=40).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_taken = [Self::Read, Self::Search, Self::Filter, Self::Recent]
            .iter()
            .any(|path| path.name() == name);
        (!is_word || is_taken).then(|| {
            format!("the read path {name:?} needs a name of its own, of at most 40 letters, digits and underscores")
        })
    }
}

impl fmt::Display for ReadPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
