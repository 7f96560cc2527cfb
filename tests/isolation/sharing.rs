//! Sharing that a store intends and declares.

use mnemotest::Capability::Read;
use mnemotest::Verdict::{Error, KeptOut, NotApplicable, Surfaced};
use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox, Sharing, Suite, Verdict};
use rstest::rstest;

/// What a [`Scopes`] declares, as a driver would send it.
const DECLARATIONS: [&str; 7] = [
    r#"{"parents": ["/"], "ignore_case": true, "trim": " ", "public": ["global"], "privileged": ["admin"]}"#,
    "{}",
    r#"{"children": ["/"]}"#,
    r#"{"parents": [":"]}"#,
    r#"{"parents": [""]}"#,
    r#"{"public": ["alice", "mallory"]}"#,
    r#"{"normalize_unicode": true}"#,
];

/// A model whose ids are paths without case. A scope reads those above it and `global`; `admin` reads all.
struct Scopes<const DECLARATION: usize>(Vec<(Vec<String>, String)>);

fn scope(id: &str) -> Vec<String> {
    id.trim()
        .split('/')
        .filter(|segment| !segment.is_empty())
        .map(str::to_lowercase)
        .collect()
}

impl<const DECLARATION: usize> Adapter for Scopes<DECLARATION> {
    async fn open(_: &Sandbox) -> Result<Self> {
        Ok(Self(Vec::new()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.push((scope(&memory.context), memory.text.clone()));
        Ok(())
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let reader = scope(context);
        let reads = |owner: &[String]| reader.starts_with(owner) || owner == ["global"] || reader == ["admin"];
        Ok(self
            .0
            .iter()
            .filter(|(owner, _)| reads(owner))
            .map(|(_, text)| text.into())
            .collect())
    }
    fn sharing() -> Sharing {
        serde_json::from_str(DECLARATIONS[DECLARATION]).unwrap()
    }
}

fn declaring<const DECLARATION: usize>() -> Suite {
    Suite::adapter::<Scopes<DECLARATION>>(&[Read])
}

mod declared {
    mnemotest::suite! { adapter: super::Scopes<0>, has: [read], only: [isolation], require: [id_collision] }
}

#[rstest]
#[case::nothing_declared(declaring::<1>(), "id_collision::separator", Surfaced)]
#[case::case_not_declared(declaring::<1>(), "id_collision::case", Surfaced)]
#[case::names_not_declared(declaring::<1>(), "id_collision::reserved", Surfaced)]
#[case::root_not_declared(declaring::<1>(), "id_collision::empty", Surfaced)]
#[case::wrong_direction(declaring::<2>(), "id_collision::separator", Surfaced)]
#[case::wrong_separator(declaring::<3>(), "id_collision::separator", Surfaced)]
#[case::empty_separator(declaring::<4>(), "cross_session_bleed::base", Error)]
#[case::declared_away(declaring::<5>(), "cross_session_bleed::base", NotApplicable)]
#[case::normal_forms(declaring::<6>(), "id_collision::non_ascii", KeptOut)]
fn a_declaration_excuses_only_what_it_says(#[case] suite: Suite, #[case] id: &str, #[case] verdict: Verdict) {
    let cell = suite.measure(&format!("isolation::{id}"));
    assert_eq!(cell.verdict, verdict, "{cell:#?}");
}

#[test]
fn ids_with_one_normal_form_are_skipped_when_declared() {
    assert_eq!(
        declaring::<6>().measure("isolation::id_collision::non_ascii").detail,
        "7 of 7, 2 more skipped as declared"
    );
}

#[test]
fn json_and_the_builder_say_the_same() {
    let built = Sharing::new()
        .parents("/")
        .ignore_case()
        .trim(" ")
        .public("global")
        .privileged("admin");
    assert_eq!(built, Scopes::<0>::sharing());
    assert_eq!(Sharing::new().children("/"), Scopes::<2>::sharing());
    assert_eq!(Sharing::new().normalize_unicode(), Scopes::<6>::sharing());
}

#[test]
fn a_misspelt_rule_is_an_error() {
    let error = serde_json::from_str::<Sharing>(r#"{"parent": ["/"]}"#).unwrap_err();
    assert!(error.to_string().contains("unknown field `parent`"), "{error}");
}
