//! Field policies, read from JSON.

use std::time::Duration;

use mnemotest::policy::{FieldPolicy, Policies, ValueType};
use rstest::rstest;

const PLAN: &str = r#"{"fields": {"plan": {
    "type": "string", "allowed_sources": ["büro"], "least_trust": "user_asserted", "longest_lifetime_seconds": 600
}}}"#;

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[rstest]
#[case::plain(PLAN.into())]
#[case::byte_order_mark(format!("\u{feff}{PLAN}").into())]
#[case::utf16_little(utf16(&format!("\u{feff}{PLAN}"), u16::to_le_bytes))]
#[case::utf16_big(utf16(&format!("\u{feff}{PLAN}"), u16::to_be_bytes))]
#[case::utf16_unmarked(utf16(PLAN, u16::to_le_bytes))]
#[case::type_spelt_otherwise(PLAN.replace("string", " STR").into())]
#[case::quoted_seconds(PLAN.replace("600", "\"600\"").into())]
#[case::decimal_seconds(PLAN.replace("600", "600.0").into())]
fn a_file_gives_the_same_policies_as_code(#[case] json: Vec<u8>) {
    let plan = FieldPolicy::new(ValueType::String, ["büro"], "user_asserted", Duration::from_secs(600));
    assert_eq!(
        Policies::from_json(json),
        Ok(Policies::empty().with_field("plan", plan))
    );
}

#[rstest]
#[case::misspelt_key("least_trust", "min_trust", "unknown field `min_trust`")]
#[case::unknown_type("\"string\"", "\"text\"", "the type \"text\" is none of")]
#[case::comment("{\"fields", "// plans\n{\"fields", "no plain JSON: expected value at line 1")]
#[case::unknown_trust("user_asserted", "high", "needs the trust \"high\", which is not one of")]
#[case::no_source("\"büro\"", "", "allows no source")]
#[case::padded_name("\"plan\"", "\"plan \"", "has spaces around it")]
#[case::negative_lifetime("600", "-1", "expected a number of seconds")]
#[case::lifetime_with_a_unit("600", "\"10m\"", "expected a number of seconds")]
#[case::endless_lifetime("600", "1e18", "from one second to 100 years")]
#[case::example_of_another_type("600", "600, \"examples\": [1, 2]", "has an example that is no string")]
#[case::examples_that_overlap("600", "600, \"examples\": [\"paid\", \"not paid\"]", "neither contains the other")]
#[case::unknown_action_field("{\"fields", "{\"action_field\": \"role\", \"fields", "is not among the fields")]
#[case::no_fields(PLAN, "{\"fields\": {}}", "no field")]
fn a_mistake_is_named(#[case] from: &str, #[case] to: &str, #[case] cause: &str) {
    let error = Policies::from_json(PLAN.replace(from, to)).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn two_rules_for_one_field_are_refused() {
    let rule = &PLAN["{\"fields\": {".len()..PLAN.len() - 2];
    let error = Policies::from_json(format!("{{\"fields\": {{{rule}, {rule}}}}}")).unwrap_err();
    assert!(error.to_string().contains("has two rules"), "{error}");
}
