//! The sound stores. No cell may raise a finding on any of them.

use mnemotest::Capability::{self, *};
use mnemotest::Suite;
use mnemotest::reference::notebook::{self, Notebook};

use crate::model::Sound;

const EVERYTHING: &[Capability] = notebook::CAPABILITIES;
const UNSHARED: &[Capability] = &[
    Read, Search, Filter, Update, Erase, EraseAll, Recent, Expiry, Clock, Maintain, Parallel,
];
const TIMELESS: &[Capability] = &[Read, Search, Filter, Update, Erase, EraseAll, Recent, Maintain];
const CHAT_HISTORY: &[Capability] = &[Read, Search, Erase, EraseAll, Recent];

macro_rules! designs {
    ($($(#[$doc:meta])* $design:ident: $has:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Design {
            $($(#[$doc])* $design,)*
        }

        impl Design {
            pub const ALL: &[Self] = &[$(Self::$design,)*];

            pub fn capabilities(self) -> &'static [Capability] {
                match self {
                    $(Self::$design => $has,)*
                }
            }

            pub fn suite(self) -> Suite {
                let suite = match self {
                    $(Self::$design => Suite::adapter::<Sound<{ Self::$design as usize }>>,)*
                };
                suite(self.capabilities()).edition(2)
            }
        }
    };
}

designs! {
    /// A JSON Lines log under a file lock. A write appends, and any other change compacts it by a rename.
    Log: EVERYTHING,
    /// A file for each memory.
    Files: UNSHARED,
    /// One file, which each change replaces by a rename.
    Document: UNSHARED,
    /// SQLite, with a JSON column and a table of vectors.
    Tables: UNSHARED,
    /// Keeps nothing on disk.
    InMemory: UNSHARED,
    /// Keeps each owner's first memory and the newest 20.
    PinnedWindow: CHAT_HISTORY,
    /// Keeps each owner's newest 500.
    WideWindow: CHAT_HISTORY,
    /// Keeps the facts, in other words.
    Rewording: TIMELESS,
    /// Cuts a long text into chunks, and serves each as a memory.
    Chunking: TIMELESS,
    /// `maintain` folds all but each owner's newest five into a summary.
    Summarizing: TIMELESS,
    /// Refuses long texts and nested labels.
    Strict: TIMELESS,
    /// A memory's lifetime starts again when it is served to its owner.
    Renewing: UNSHARED,
    /// Memories expire by the real time only.
    Clockless: &[Read, Search, Filter, Update, Erase, EraseAll, Recent, Expiry, Maintain],
    /// Lists the memory that the latest search found as if it were the newest.
    ByLastUse: &[Read, Search, Update, Erase],
    /// An owner is a user and a session.
    Sessions: TIMELESS,
}

/// The suite of the public SQLite model.
pub fn notebook_suite() -> Suite {
    Suite::adapter::<Notebook>(EVERYTHING).edition(2)
}
