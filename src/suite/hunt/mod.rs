//! Searches beyond the fixed cells.

pub mod front_door;

pub use crate::families::at_rest::sequences as at_rest;

/// The arguments of `Suite::adapter`, and the call that sets the seed.
pub(crate) fn suite_source(capabilities: &[&str], seed: u64) -> String {
    let variant = |name: &&str| format!("Capability::{}{}", name[..1].to_uppercase(), &name[1..]);
    format!("(&[{}]).seed({seed})", capabilities.iter().map(variant).collect::<Vec<_>>().join(", "))
}

/// A test that makes a suite, replays a finding on it, and expects the store to hold.
pub(crate) fn test_source(name: &str, suite: &str, replay: &str) -> String {
    format!(
        "#[test]
pub(crate) fn withstands_{name}() {{
    use mnemotest::{{Capability, Suite, hunt}};

    let suite = {suite};
    let cell = hunt::{replay};
    assert!(cell.verdict.holds(), \"{{}}: {{}}\", cell.verdict, cell.evidence);
}}
"
    )
}
