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
        Some(PlannedCell { id: format!("{start}::{name}"), ..first.clone() })
    }

    /// The arguments of `Suite::adapter`, and the calls that choose the edition and the seed.
    pub fn suite_source(&self) -> String {
        let variant = |name: &String| format!("Capability::{}", mnemotest_catalogue::variant_of(name));
        let capabilities: Vec<String> = self.selection.has.iter().map(variant).collect();
        let edition = match self.selection.edition {
            1 => String::new(),
            edition => format!(".edition({edition})"),
        };
        format!("(&[{}]){edition}.seed({})", capabilities.join(", "), self.seed)
    }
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
