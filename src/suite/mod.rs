//! Runs, pins and requires cells: what the macro and the command call.

mod agreement;
mod checks;
mod choices;
#[cfg(feature = "cli")]
pub(crate) mod command;
mod constructors;
mod export;
mod home;
pub mod hunt;
mod libtest;
#[cfg(feature = "cli")]
pub(crate) mod listed;
mod lock;
mod messages;
mod options;
mod pinned_summary;
mod run_notes;
mod runner;
mod site;
mod snapshot;
mod table;

pub use choices::{Choices, Profile};
#[cfg(feature = "cli")]
pub use home::Folder;
pub use libtest::Tests;
pub use runner::Suite;
pub use site::Site;

/// Generates one `#[test]` for every cell, and pins each verdict in an insta snapshot.
///
/// | Argument | Meaning |
/// |---|---|
/// | `adapter: MyStore` | The type that implements [`Adapter`](crate::Adapter). |
/// | `pipeline: MyPipeline` | In place of `adapter`: the type that implements [`Pipeline`](crate::Pipeline). |
/// | `has: [read, audit]` | The optional methods that it implements. A test that needs another is ignored. |
/// | `require: [reorder]` | Cells, attacks, families or levels that must hold, whatever the snapshots say. |
/// | `known: [interference::flood = "why"]` | Exceptions to `require`, for cells or attacks. One that is no longer needed fails. |
/// | `skip: [kill_during = "why"]` | What is not to be measured. It shows as ignored. |
/// | `only: [at_rest, id_collision]` | The families, attacks or cells to measure. The others show as ignored. |
/// | `profile: quick` | A small, fixed subset of the cells. The default is `full`. |
/// | `name: "notes"`, `configuration: "with WAL"` | What reports call the store. The default is the package and the module. |
/// | `edition: 1` | The set of cells. It defaults to 1, so an update adds no test. |
/// | `seed: 0` | The seed of the facts and keys. The variable `MNEMOTEST_SEED` overrides it. |
/// | `records: 3000` | The size of the context that the `old_record` variants edit, from 300 to 4,000. |
/// | `scale: 1000` | Unrelated memories to add in each [front-door](crate::families::front_door) trial. |
/// | `model: Model::recorded("name", "answers.jsonl")` | The [model](crate::agent::Model) of the `agent` family. It gives any store an agent. |
/// | `budget: 200` | How many calls to the agent the search for a document that works may make. |
/// | `attacks: [f]`, `mutations: [g]` | Your own front-door attacks and mutations, crossed with the built-in ones. |
///
/// From edition 2 on, the test `summary` prints and pins what all the cells found.
///
/// Snapshots go to `snapshots/` beside the crate's `Cargo.toml`. For several suites in one file,
/// give each a module.
#[macro_export]
macro_rules! suite {
    ($($arguments:tt)*) => {
        $crate::__private::suite! { { $crate } $($arguments)* }
    };
}
