//! Keeps docs/attacks.md in step with the code.

use mnemotest_catalogue::CATALOGUE;

use crate::catches::at_rest_cells;
use crate::flaws::Flaw;

const MANUAL: &str = include_str!("../../docs/attacks.md");

#[test]
fn every_cell_stands_under_its_attack_with_the_remedy() {
    for id in at_rest_cells() {
        let (attack, variant) = id["at_rest::".len()..].split_once("::").expect("an id has three parts");
        let section = MANUAL
            .split("\n#")
            .find(|section| section.starts_with(&format!("## `{attack}`")));
        let section = section.unwrap_or_else(|| panic!("{attack} has no section"));
        assert!(section.contains(&format!("`{variant}`")), "{id}");
        let mut remedies = section.lines().filter(|line| line.starts_with("Remedy"));
        let remedy = format!(": {}", CATALOGUE.remedy(&id, 2));
        assert!(remedies.any(|line| line.ends_with(&remedy)), "{id}{remedy}");
    }
}

#[test]
fn the_flaws_are_counted_rightly() {
    assert!(MANUAL.contains(&format!("with {} flaws", Flaw::ALL.len())));
    assert!(MANUAL.contains(&format!("with {} flaws", crate::segments::flaws::Flaw::ALL.len())));
}
