//! Measures two model stores before and after they adopt `mnemotest-seal`, and prints the summaries.
//!
//! `cargo run --example seal` takes the SQLite store, and `cargo run --example seal lines` the one on JSON Lines.

mod adapter;
#[cfg(test)]
mod tests;

#[path = "../../packages/seal/examples/stores/lines_after.rs"]
mod lines_after;
#[path = "../../packages/seal/examples/stores/lines_before.rs"]
mod lines_before;
#[path = "../../packages/seal/examples/stores/sqlite_after.rs"]
mod sqlite_after;
#[path = "../../packages/seal/examples/stores/sqlite_before.rs"]
mod sqlite_before;

use mnemotest::report::Report;
use mnemotest::{Adapter, Results, Suite};

use adapter::{CAPABILITIES, LinesAfter, LinesBefore, SqliteAfter, SqliteBefore};

/// The families that a seal improves, or could break.
const FAMILIES: &[&str] = &["at_rest", "lifecycle", "durability"];

fn main() {
    let suites = match std::env::args().nth(1).as_deref() {
        None | Some("sqlite") => [suite::<SqliteBefore>("plain"), suite::<SqliteAfter>("sealed")],
        Some("lines") => [suite::<LinesBefore>("plain"), suite::<LinesAfter>("sealed")],
        Some(other) => {
            eprintln!("error: no store is called {other}; there are `sqlite` and `lines`");
            std::process::exit(2);
        }
    };
    for suite in suites {
        println!("{}", summary(&suite.run(FAMILIES)));
    }
}

fn suite<A: Adapter>(state: &str) -> Suite {
    let name = format!("our {state} model store");
    Suite::adapter::<A>(CAPABILITIES).edition(2).named(name, "")
}

fn summary(results: &Results) -> String {
    Report::new([results.clone()]).summary()
}
