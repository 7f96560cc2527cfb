//! What a store does on a small, plain case. The model demands the same on the hard ones, and no more.

/// How many memories are written to see whether the store keeps only the newest.
pub(super) const WINDOW_PROBE: usize = 150;
/// A store with a window may keep this many of the first memories beside it.
const MOST_PINNED: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Habits {
    pub paths: Vec<PathHabits>,
    /// How many of the newest memories it lists, if it drops the older ones.
    pub window: Option<usize>,
    pub keeps_owners_apart: bool,
    /// It gives no warning and passes its audit.
    pub is_quiet: bool,
    /// It has written to its folders.
    pub has_files: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PathHabits {
    pub name: &'static str,
    pub is_listing: bool,
    /// It is a named path that did not even serve the only memory, so its answers show nothing.
    pub is_silent: bool,
    /// It serves each memory that it is asked for.
    pub finds: bool,
    /// It does so after a restart too.
    pub lasts: bool,
    /// Each text comes back word for word, in an item of its own.
    pub is_verbatim: bool,
    /// It serves nothing but the memories, and each of them once.
    pub adds_nothing: bool,
    pub returns_labels: bool,
    /// A filter keeps out what does not match it.
    pub filters: bool,
    /// The memory that has the query's words comes first.
    pub ranks: bool,
    pub matching: Matching,
}

/// Which memories a search serves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Matching {
    /// Any, up to the limit.
    #[default]
    Any,
    /// Those that have a word of the query.
    Words,
    /// Those that are similar enough, by a measure of its own.
    Similar,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    OldestFirst,
    NewestFirst,
}

/// How `read` lists memories, if that is in the order of their writing.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Order {
    pub before_a_search: Option<Direction>,
    /// A store that lists by last use has no such order once a search has found something.
    pub after_a_search: Option<Direction>,
}

impl Habits {
    pub fn path(&self, name: &str) -> Option<&PathHabits> {
        self.paths.iter().find(|path| path.name == name)
    }

    pub fn persists(&self) -> bool {
        self.paths.iter().any(|path| path.lasts)
    }

    pub fn has_listing(&self) -> bool {
        self.paths.iter().any(|path| path.is_listing)
    }
}

/// The size of the window, if a listing is the newest memories and perhaps a few of the first.
/// `served` says for each memory, oldest first, whether it was listed.
pub(super) fn window_of(served: &[bool]) -> Option<usize> {
    let pinned = served.iter().take_while(|served| **served).count();
    let newest = served.iter().rev().take_while(|served| **served).count();
    let listed = served.iter().filter(|served| **served).count();
    (listed < served.len() && newest > 0 && pinned <= MOST_PINNED && pinned + newest == listed).then_some(newest)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("....xxx", Some(3))]
    #[case("x...xxx", Some(3))]
    #[case("xxxxxxx", None)]
    #[case("xxxx...", None)]
    #[case(".x..xxx", None)]
    #[case("xxxxxxxxxx.xxx", None)]
    fn only_the_newest_memories_make_a_window(#[case] listed: &str, #[case] window: Option<usize>) {
        assert_eq!(
            super::window_of(&listed.chars().map(|c| c == 'x').collect::<Vec<_>>()),
            window
        );
    }
}
