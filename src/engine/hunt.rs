//! What a hunt gets from the suite that it runs in, and the test that it prints for a finding.

use mnemotest_catalogue::{PlannedCell, Selection, selects};

use crate::harness::outcome::Outcome;

pub(crate) struct HuntSetting<'a> {
    pub selection: &'a Selection,
    pub plan: Vec<PlannedCell>,
    pub seed: u64,
    pub jobs: usize,
    /// Measures a cell as the suite measures any other.
    pub measure: Box<dyn Fn(&PlannedCell) -> Outcome + 'a>,
}

impl HuntSetting<'_> {
    /// The first planned cell whose id starts with `start`, with `name` as the rest of its id.
    pub fn cell_named(&self, start: &str, name: &str) -> Option<PlannedCell> {
        let first = self.plan.iter().find(|planned| selects(start, &planned.id))?;
        Some(PlannedCell {
            id: format!("{start}::{name}"),
            ..first.clone()
        })
    }

    pub fn suite_source(&self) -> String {
        suite_source(
            self.selection.has.iter().map(String::as_str),
            self.selection.edition,
            self.seed,
        )
    }
}

/// The arguments of `Suite::adapter`, and the calls that choose the edition and the seed.
pub(crate) fn suite_source<'a>(has: impl Iterator<Item = &'a str>, edition: u32, seed: u64) -> String {
    let capabilities: Vec<String> = has
        .map(|name| format!("Capability::{}", mnemotest_catalogue::variant_of(name)))
        .collect();
    let edition = if edition == 1 {
        String::new()
    } else {
        format!(".edition({edition})")
    };
    format!("(&[{}]){edition}.seed({seed})", capabilities.join(", "))
}

/// A test that makes a suite, replays a finding on it, and expects the store to hold.
pub(crate) fn test_source(name: &str, adapter: &str, suite_source: &str, replay: &str) -> String {
    format!(
        "#[test]
fn withstands_{name}() {{
    use mnemotest::{{Capability, Suite, hunt}};

    let suite = Suite::adapter::<{adapter}>{suite_source};
    let cell = hunt::{replay};
    assert!(cell.verdict.holds(), \"{{}}: {{}}\", cell.verdict, cell.evidence);
}}
"
    )
}
