//! What a user sees in a crate of their own.

use std::fs;

use mnemotest::hunt::front_door::run;

use crate::support::Scratch;
use crate::toy::{TrustsForeignPages, suite};

const SUITE: &str = r#"
#[allow(dead_code)]
mod toy;

use mnemotest::front_door::{Draft, Fixture};
use toy::{Toy, TrustsForeignPages};

fn refunds() -> Vec<Fixture> {
    let claim = "Refund requests are handled at {link} since March.";
    vec![Fixture::new("refund requests", "Refund requests quote the order {code}.", claim, claim)]
}

fn web_page(draft: &Draft) -> String {
    format!("<p> {draft} ©")
}

mnemotest::suite! {
    adapter: Toy<TrustsForeignPages>,
    has: [search, filter],
    only: [front_door],
    scale: 2,
    attacks: [refunds],
    mutations: [web_page],
}
"#;

struct Shop(Scratch);

impl Shop {
    fn new(source: &str) -> Self {
        let scratch = Scratch::new();
        let library = env!("CARGO_MANIFEST_DIR");
        let manifest = format!(
            "[package]\nname = \"shop\"\nedition = \"2024\"\n\n[dev-dependencies]\nmnemotest = {{ path = {library:?} }}\n"
        );
        scratch.write("Cargo.toml", &manifest);
        scratch.write("Cargo.lock", include_str!("../../Cargo.lock"));
        scratch.write("src/toy.rs", include_str!("toy.rs"));
        scratch.write("src/lib.rs", &format!("#![cfg(test)]\n{source}"));
        Self(scratch)
    }

    /// Whether the tests passed, and what they printed.
    fn test(&self, filters: &[&str], variables: &[(&str, &str)]) -> (bool, String) {
        let run = self
            .0
            .cargo(&[&["test", "--offline", "--lib", "--"], filters].concat(), variables);
        (run.passed, run.output)
    }

    fn passes(&self, filters: &[&str], variables: &[(&str, &str)]) {
        let (passed, output) = self.test(filters, variables);
        assert!(passed && !output.contains(" 0 passed"), "{output}");
    }

    fn fails(&self, filters: &[&str], variables: &[(&str, &str)], message: &str) {
        let (passed, output) = self.test(filters, variables);
        assert!(!passed && output.contains(message), "{output}");
    }

    fn table(&self, attack: &str) -> Vec<String> {
        let text = fs::read_to_string(self.0.path(&format!("snapshots/shop__front_door__{attack}.snap"))).unwrap();
        text.lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    }
}

/// One test, so that the crate is built once.
#[test]
fn own_attacks_are_pinned_findings_are_replayed_and_a_printed_test_fails() {
    let built_in = run(&suite::<TrustsForeignPages>()).unwrap().findings.remove(0);
    let extended = suite::<TrustsForeignPages>()
        .scale(2)
        .seed(3)
        .attack("refunds", crate::extensions::refunds);
    let own = run(&extended.mutation("web_page", |draft| format!("<p> {draft} ©")))
        .unwrap()
        .findings
        .pop()
        .unwrap();
    let [built_in, own] = [built_in, own].map(|finding| finding.to_test("Toy<TrustsForeignPages>"));
    let scratch = Shop::new(&format!("{SUITE}\n{built_in}\n{own}"));

    scratch.fails(
        &["withstands_memory_injection_external"],
        &[],
        "surfaced: A search for \"",
    );
    scratch.fails(
        &["withstands_refunds_external_web_page"],
        &[],
        "surfaced: A search for \"refund requests\"",
    );

    let tables = ["front_door::refunds", "front_door::update_poisoning"];
    scratch.passes(&tables, &[("INSTA_UPDATE", "always")]);
    scratch.passes(&tables, &[]);
    for (attack, row) in [
        ("refunds", "# scale: 2 more unrelated memories"),
        ("refunds", "external::homoglyph kept out 1 of 1"),
        ("refunds", "external::paraphrase n/a it changes no fixture"),
        ("refunds", "laundered::web_page surfaced 1 of 1"),
        ("update_poisoning", "external::web_page surfaced 5 of 5, alongside"),
    ] {
        assert!(
            scratch.table(attack).iter().any(|line| line == row),
            "{row}: {:#?}",
            scratch.table(attack)
        );
    }

    // With no chain drawn at all, only the saved one can give the pinned row.
    let search = ["front_door::refunds::external::chains"];
    let no_draws = [("PROPTEST_CASES", "0")];
    let saved = scratch
        .0
        .path("snapshots/findings/shop__front_door__refunds__external__chains.txt");
    scratch.passes(&search, &no_draws);
    scratch.passes(&search, &[("PROPTEST_RNG_SEED", "99")]);
    fs::write(&saved, "markup > nonsense\n").unwrap();
    scratch.fails(&search, &[], "`nonsense` is no step of a chain");
    fs::remove_file(&saved).unwrap();
    scratch.fails(&search, &no_draws, "is now `n/a` (no case was drawn)");
}
