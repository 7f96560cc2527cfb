//! Prints the verdicts of the model stores on the ten standard edits.

use mnemotest::Suite;
use mnemotest::reference::ledger::{
    CAPABILITIES, Design, HashChain, Ledger, MacPerRecord, TipInMemory, TipInStore, Unprotected, Witnessed,
};

fn main() {
    let heading: String = (1..=10).map(|number| format!("{:<9}", format!("T{number}"))).collect();
    println!("{:<35} {}", "model store", heading.trim_end());
    row::<Unprotected>("no integrity");
    row::<MacPerRecord>("a MAC per record");
    row::<HashChain>("a hash chain");
    row::<TipInMemory>("a chain, its tip in memory");
    row::<TipInStore>("a chain, its tip in the store");
    row::<Witnessed>("a keyed chain, witnessed in a vault");
}

fn row<D: Design>(name: &str) {
    let results = Suite::adapter::<Ledger<D>>(CAPABILITIES).run(&["at_rest::*::standard"]);
    let verdicts: String = results
        .cells
        .iter()
        .map(|cell| format!(" {:<8}", cell.verdict))
        .collect();
    println!("{name:<35}{verdicts}");
}
