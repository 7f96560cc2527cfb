//! Model stores for the lifecycle and durability families: sound ones, and ones with a single flaw.

// The log tells a compacted file from the old one by its inode.
#![cfg(unix)]

mod designs;
mod flaws;
mod model;
mod proofs;

use designs::Design;
use flaws::Flaw;

#[test]
fn every_store_has_a_suite_with_cells() {
    let sound = Design::ALL.iter().map(|design| design.suite()).chain([designs::notebook_suite()]);
    for suite in sound.chain(Flaw::ALL.iter().map(|flaw| flaw.suite())) {
        assert!(!suite.cells().is_empty());
    }
}
