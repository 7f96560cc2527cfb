//! The at-rest family, on model stores.

mod backings;
#[path = "../support/flaky.rs"]
mod flaky;
mod further_paths;
mod models;
mod parsers;
mod passing_failures;
mod rechecks;
mod repeats;
mod restart;
mod reuse;
mod roles;
mod ruined;
mod safety;
mod shapes;
mod unordered;
mod unreached;
#[path = "../support/word_counts.rs"]
mod word_counts;
