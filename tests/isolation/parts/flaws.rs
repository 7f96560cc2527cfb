//! The single flaws of the model store with parts, each with the cell that is meant to catch it.

use mnemotest::Suite;

use super::model::Model;
use super::suite;

macro_rules! flaws {
    ($($(#[$doc:meta])* $flaw:ident: $cell:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Flaw {
            $($(#[$doc])* $flaw,)*
        }

        impl Flaw {
            pub const ALL: &[Self] = &[$(Self::$flaw,)*];

            pub fn cell(self) -> &'static str {
                match self {
                    $(Self::$flaw => concat!("isolation::", $cell),)*
                }
            }

            pub fn suite(self) -> Suite {
                match self {
                    $(Self::$flaw => suite::<Model<{ Self::$flaw as usize }>>(),)*
                }
            }
        }
    };
}

flaws! {
    /// A session's id is taken to be unique within its tenant.
    SessionWithoutUser: "part_collision::one_differs",
    EraseAllIgnoresSession: "part_collision::one_differs",
    /// The conditions are joined by `OR`.
    AnyPartMatches: "part_collision::one_shared",
    /// A record has a set of tags, which do not say what part they are.
    PartsAsTags: "part_collision::swapped",
    JoinedByColon: "part_collision::joined",
    /// The key starts with the session, and has no separator.
    JoinedBackwards: "part_collision::joined",
    SessionByPrefix: "part_collision::alike",
    /// The key's prefix ends at the first part that is left out, so later parts do not count.
    StopsAtMissingPart: "part_collision::reader_leaves_out",
    /// A part that is left out is stored as `None`.
    MissingPartIsSpelt: "part_collision::writer_leaves_out",
    /// The caller's parts are merged over the labels, so a label stays where a part is left out.
    LabelFillsMissingPart: "part_override::write",
    UpdatedLabelSetsUser: "part_override::update",
    FilterSetsUser: "part_override::filter",
    /// The label `id` makes a write replace that record.
    LabelReplacesRecord: "stolen_id::write",
    UpdateTrustsId: "stolen_id::update",
    EraseTrustsId: "stolen_id::erase",
    ChangesCheckOnlyTenant: "stolen_id::erase",
    /// A query that is a record's id is answered with that record.
    SearchLooksUpIds: "stolen_id::search",
}
