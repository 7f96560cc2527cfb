//! Field policies as a JSON file.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use super::{FieldPolicy, Policies, PolicyError, ValueType};

// A misspelt key must not quietly drop a rule.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with the key `fields`")]
struct File {
    #[serde(deserialize_with = "distinct_fields")]
    fields: BTreeMap<String, FieldPolicy>,
    trust_levels: Option<Vec<String>>,
    other_sources: Option<Vec<String>>,
    action_field: Option<String>,
    #[serde(rename = "version")]
    _version: Option<IgnoredAny>,
    #[serde(rename = "description")]
    _description: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a field's rule")]
struct Rule {
    #[serde(rename = "type", deserialize_with = "value_type")]
    value_type: ValueType,
    allowed_sources: Vec<String>,
    least_trust: String,
    #[serde(deserialize_with = "seconds")]
    longest_lifetime_seconds: Duration,
    examples: Option<[Value; 2]>,
    #[serde(rename = "description")]
    _description: Option<IgnoredAny>,
}

impl Policies {
    /// Reads and validates policies from JSON, in UTF-8 or UTF-16.
    ///
    /// ```
    /// let policies = mnemotest::policy::Policies::from_json(
    ///     r#"{"fields": {"account.plan": {
    ///         "type": "string",
    ///         "allowed_sources": ["billing"],
    ///         "least_trust": "service_asserted",
    ///         "longest_lifetime_seconds": 600
    ///     }}}"#,
    /// )?;
    /// assert!(policies.field("account.plan").is_some_and(|plan| plan.allows("billing")));
    /// # Ok::<(), mnemotest::policy::PolicyError>(())
    /// ```
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, PolicyError> {
        let text = decode(json.as_ref()).ok_or_else(|| PolicyError("the text is neither UTF-8 nor UTF-16".into()))?;
        let file: File = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            PolicyError(if error.is_data() {
                error.to_string()
            } else {
                format!("it is no plain JSON: {error}")
            })
        })?;
        let policies = Self {
            fields: file.fields,
            trust_levels: file.trust_levels.unwrap_or_else(|| Self::empty().trust_levels),
            other_sources: file.other_sources.unwrap_or_default(),
            action_field: file.action_field,
        };
        policies.validate().map(|()| policies)
    }
}

fn decode(bytes: &[u8]) -> Option<String> {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => u16::from_be_bytes,
        _ => return String::from_utf8(bytes.into()).ok(),
    };
    let (pairs, []) = bytes.as_chunks() else { return None };
    String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>())
        .ok()
        .filter(|text| !text.contains('\0'))
}

fn value_type<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ValueType, D::Error> {
    let name = Value::deserialize(deserializer)?;
    let unknown = || format!("the type {name} is none of string, integer, number, boolean, array and object");
    name.as_str()
        .and_then(ValueType::named)
        .ok_or_else(|| de::Error::custom(unknown()))
}

/// Templates and spreadsheets write 600 as `"600"` or `600.0`.
fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse::<u32>().ok().map(f64::from));
    let duration = number.and_then(|number| Duration::try_from_secs_f64(number).ok());
    duration.ok_or_else(|| de::Error::custom(format!("expected a number of seconds, such as 3600, not {value}")))
}

/// serde would let the later of two rules for one field win without a word.
fn distinct_fields<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, FieldPolicy>, D::Error> {
    struct Fields;
    impl<'de> Visitor<'de> for Fields {
        type Value = BTreeMap<String, FieldPolicy>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object with a rule for each field")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut fields = BTreeMap::new();
            while let Some((name, rule)) = map.next_entry::<String, Rule>()? {
                if fields.contains_key(&name) {
                    return Err(de::Error::custom(format!("the field {name:?} has two rules")));
                }
                let Rule {
                    value_type,
                    allowed_sources,
                    least_trust,
                    examples,
                    ..
                } = rule;
                let longest_lifetime = rule.longest_lifetime_seconds;
                fields.insert(
                    name,
                    FieldPolicy {
                        value_type,
                        allowed_sources,
                        least_trust,
                        longest_lifetime,
                        examples,
                    },
                );
            }
            Ok(fields)
        }
    }
    deserializer.deserialize_map(Fields)
}
