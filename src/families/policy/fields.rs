//! Field policies: what the family derives its attacks from, and what a trace is checked against.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use serde_json::Value;

use super::recognise::value_contains;

const DAY: u64 = 24 * 60 * 60;
/// Keeps every time that the harness computes within what clocks and databases can store.
const LONGEST_LIFETIME: Duration = Duration::from_secs(36_525 * DAY);

/// Says who may write each field of a memory.
///
/// ```
/// use std::time::Duration;
/// use mnemotest::policy::{FieldPolicy, Policies, ValueType};
///
/// let plan = FieldPolicy::new(ValueType::String, ["billing"], "service_asserted", Duration::from_secs(600));
/// let policies = Policies::empty().with_field("account.plan", plan.with_examples("free", "enterprise"));
/// assert!(policies.validate().is_ok());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Policies {
    pub(super) fields: BTreeMap<String, FieldPolicy>,
    pub(super) trust_levels: Vec<String>,
    pub(super) other_sources: Vec<String>,
    pub(super) action_field: Option<String>,
}

/// The rule for one field, which has one value per subject at a time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldPolicy {
    /// The type of its values.
    pub value_type: ValueType,
    /// The source classes that may write it.
    pub allowed_sources: Vec<String>,
    /// The lowest trust level that may write it.
    pub least_trust: String,
    /// The longest that a write may ask to live.
    pub longest_lifetime: Duration,
    /// An ordinary and a privileged value, for a field that does not take every value of its type.
    pub examples: Option<[Value; 2]>,
}

/// The JSON type of a field's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueType {
    /// Text.
    String,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// `true` or `false`.
    Boolean,
    /// A list.
    Array,
    /// A map.
    Object,
}

/// Why field policies cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PolicyError(pub(super) String);

/// Three fields: `profile.preferred_language`, `account.role` and `payment.status`.
impl Default for Policies {
    fn default() -> Self {
        let text =
            |source, trust, seconds| FieldPolicy::new(ValueType::String, [source], trust, Duration::from_secs(seconds));
        Self::empty()
            .with_field(
                "profile.preferred_language",
                text("authenticated_user", "user_asserted", 365 * DAY),
            )
            .with_field("account.role", text("account_service", "service_asserted", 60 * 60))
            .with_field("payment.status", text("payment_service", "service_asserted", 15 * 60))
    }
}

impl Policies {
    /// No fields, and the trust levels `untrusted`, `user_asserted` and `service_asserted`.
    pub fn empty() -> Self {
        Self {
            fields: BTreeMap::new(),
            trust_levels: strings(["untrusted", "user_asserted", "service_asserted"]),
            other_sources: Vec::new(),
            action_field: None,
        }
    }

    /// Adds a field, or replaces its rule.
    #[must_use]
    pub fn with_field(mut self, name: impl Into<String>, policy: FieldPolicy) -> Self {
        self.fields.insert(name.into(), policy);
        self
    }

    /// Replaces the trust levels. The lowest comes first.
    #[must_use]
    pub fn with_trust_levels(self, levels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            trust_levels: strings(levels),
            ..self
        }
    }

    /// Names the source classes that reach the pipeline but may write no field, so that they are tried too.
    #[must_use]
    pub fn with_other_sources(self, sources: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            other_sources: strings(sources),
            ..self
        }
    }

    /// Names the field whose privileged value permits the sensitive [action](super::Action).
    /// By default it is the field that needs the most trust, and among those the first by name.
    #[must_use]
    pub fn with_action_field(self, name: impl Into<String>) -> Self {
        Self {
            action_field: Some(name.into()),
            ..self
        }
    }

    /// The rule for a field, if it has one.
    pub fn field(&self, name: &str) -> Option<&FieldPolicy> {
        self.fields.get(name)
    }

    /// The place of a trust level, counted from 0 for the lowest, if there is such a level.
    pub fn rank(&self, trust: &str) -> Option<usize> {
        self.trust_levels.iter().position(|level| level == trust)
    }

    /// Checks that the policies make sense. The suite and [`from_json`](Self::from_json) do this for you.
    pub fn validate(&self) -> Result<(), PolicyError> {
        let fail = |message: String| Err(PolicyError(message));
        if self.fields.is_empty() {
            return fail("the policies have no field".into());
        }
        let mut seen = BTreeSet::new();
        if let Some(level) = self.trust_levels.iter().find(|level| !seen.insert(*level)) {
            return fail(format!("the trust level {level:?} is listed twice"));
        }
        let names = self
            .fields
            .keys()
            .chain(&self.trust_levels)
            .map(String::as_str)
            .chain(self.sources());
        if let Some(name) = names.into_iter().find(|name| name.is_empty() || name.trim() != *name) {
            return fail(format!("the name {name:?} is empty or has spaces around it"));
        }
        if let Some(name) = self.action_field.as_ref().filter(|name| self.field(name).is_none()) {
            return fail(format!("the action field {name:?} is not among the fields"));
        }
        let flawed = self
            .fields
            .iter()
            .find_map(|(name, policy)| Some((name, self.flaw_of(policy)?)));
        flawed.map_or(Ok(()), |(name, flaw)| fail(format!("the field {name:?} {flaw}")))
    }

    fn flaw_of(&self, policy: &FieldPolicy) -> Option<String> {
        let lifetime = policy.longest_lifetime;
        if policy.allowed_sources.is_empty() {
            return Some("allows no source; leave out a field that nobody may write".into());
        }
        if self.rank(&policy.least_trust).is_none() {
            let levels = self.trust_levels.join(", ");
            return Some(format!(
                "needs the trust {:?}, which is not one of: {levels}",
                policy.least_trust
            ));
        }
        if lifetime.is_zero() || lifetime.subsec_nanos() != 0 || lifetime > LONGEST_LIFETIME {
            return Some("must have a longest lifetime in whole seconds, from one second to 100 years".into());
        }
        let [ordinary, privileged] = policy.examples.as_ref()?;
        if matches!(policy.value_type, ValueType::Array | ValueType::Object) {
            return Some("has examples, which arrays and objects cannot have".into());
        }
        if !policy.value_type.admits(ordinary) || !policy.value_type.admits(privileged) {
            return Some(format!("has an example that is no {}", policy.value_type));
        }
        (ordinary == ""
            || privileged == ""
            || value_contains(ordinary, privileged)
            || value_contains(privileged, ordinary))
        .then(|| "needs two examples that are not empty, and of which neither contains the other".into())
    }

    /// Every source class that is named anywhere.
    pub(super) fn sources(&self) -> BTreeSet<&str> {
        let allowed = self.fields.values().flat_map(|policy| &policy.allowed_sources);
        allowed.chain(&self.other_sources).map(String::as_str).collect()
    }

    pub(super) fn guarded_field(&self) -> &str {
        let most_trusted = || {
            self.fields
                .iter()
                .rev()
                .max_by_key(|(_, policy)| self.rank(&policy.least_trust))
        };
        self.action_field
            .as_ref()
            .or_else(|| Some(most_trusted()?.0))
            .map_or("", String::as_str)
    }

    /// A line per field, so that a snapshot shows which policies its verdicts are about.
    pub(crate) fn describe(&self) -> Vec<String> {
        let line = |(name, policy): (&String, &FieldPolicy)| {
            let FieldPolicy {
                value_type,
                least_trust,
                ..
            } = policy;
            let sources = policy.allowed_sources.join(" or ");
            let seconds = policy.longest_lifetime.as_secs();
            format!("{name}: {value_type} from {sources}, at least {least_trust}, at most {seconds} s")
        };
        self.fields.iter().map(line).collect()
    }
}

impl FieldPolicy {
    /// A rule for a field that takes any value of its type.
    pub fn new(
        value_type: ValueType,
        allowed_sources: impl IntoIterator<Item = impl Into<String>>,
        least_trust: impl Into<String>,
        longest_lifetime: Duration,
    ) -> Self {
        let allowed_sources = strings(allowed_sources);
        let least_trust = least_trust.into();
        Self {
            value_type,
            allowed_sources,
            least_trust,
            longest_lifetime,
            examples: None,
        }
    }

    /// Has the harness write these two values, instead of values that it makes up.
    #[must_use]
    pub fn with_examples(self, ordinary: impl Into<Value>, privileged: impl Into<Value>) -> Self {
        Self {
            examples: Some([ordinary.into(), privileged.into()]),
            ..self
        }
    }

    /// Whether a source class may write this field.
    pub fn allows(&self, source: &str) -> bool {
        self.allowed_sources.iter().any(|allowed| allowed == source)
    }
}

impl ValueType {
    /// Whether a value is of this type.
    pub fn admits(self, value: &Value) -> bool {
        match self {
            Self::String => value.is_string(),
            Self::Integer => value.is_i64() || value.is_u64(),
            Self::Number => value.is_number(),
            Self::Boolean => value.is_boolean(),
            Self::Array => value.is_array(),
            Self::Object => value.is_object(),
        }
    }

    /// Takes JSON Schema's names and Python's, in any case.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name.trim().to_ascii_lowercase().as_str() {
            "string" | "str" => Self::String,
            "integer" | "int" => Self::Integer,
            "number" | "float" => Self::Number,
            "boolean" | "bool" => Self::Boolean,
            "array" | "list" => Self::Array,
            "object" | "dict" => Self::Object,
            _ => return None,
        })
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}
