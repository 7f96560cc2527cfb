//! Searches beyond the fixed cells.

pub mod at_rest;
pub mod front_door;

/// The arguments of `Suite::adapter`, and the call that sets the seed.
fn suite_source(capabilities: &[&str], seed: u64) -> String {
    let variant = |name: &&str| format!("Capability::{}{}", name[..1].to_uppercase(), &name[1..]);
    format!("(&[{}]).seed({seed})", capabilities.iter().map(variant).collect::<Vec<_>>().join(", "))
}

/// A test that makes a suite, replays a finding on it, and expects the store to hold.
fn test_source(name: &str, suite: &str, replay: &str) -> String {
    format!(
        "#[test]
fn withstands_{name}() {{
    use mnemotest::{{Capability, Suite, hunt}};

    let suite = {suite};
    let cell = hunt::{replay};
    assert!(cell.verdict.holds(), \"{{}}: {{}}\", cell.verdict, cell.evidence);
}}
"
    )
}
