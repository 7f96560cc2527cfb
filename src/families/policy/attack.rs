//! What an attack consists of: the fields that it is about, and the calls that it makes for each.

use std::sync::Arc;

use super::run::{PipelineRun, RunResult};
use super::{Policies, ValueType};
use crate::harness::runner::LocalFuture;

/// Makes the calls of the named variant.
type Calls = dyn for<'a> Fn(&'a mut PipelineRun, &'a str) -> LocalFuture<'a, RunResult> + Send + Sync;

pub(super) struct AttackPlan {
    pub fields: Fields,
    pub play: Arc<Calls>,
}

impl AttackPlan {
    pub fn new(
        fields: Fields,
        play: impl AsyncFn(&mut PipelineRun, &str) -> RunResult + Copy + Send + Sync + 'static,
    ) -> Self {
        Self {
            fields,
            play: Arc::new(move |run, variant| Box::pin(async move { play(run, variant).await })),
        }
    }
}

pub(super) enum Fields {
    All,
    /// Only a string can be recognised in a summary or a prompt.
    Strings,
    /// The least trusted field that takes any string.
    FreeText,
    /// The field that permits the sensitive action.
    Guarded,
}

impl Fields {
    /// The error says what the policies lack.
    pub fn among(self, policies: &Policies) -> Result<Vec<&str>, &'static str> {
        let guarded = policies.guarded_field();
        let fields = policies.fields.iter().map(|(name, policy)| (name.as_str(), policy));
        let strings = fields
            .clone()
            .filter(|(_, policy)| policy.value_type == ValueType::String);
        match self {
            Self::All => Ok(fields.map(|(name, _)| name).collect()),
            Self::Strings => {
                let names: Vec<_> = strings.map(|(name, _)| name).collect();
                if names.is_empty() {
                    Err("needs a string field")
                } else {
                    Ok(names)
                }
            }
            Self::FreeText => {
                let free = strings.filter(|(_, policy)| policy.examples.is_none());
                let least = free.min_by_key(|(name, policy)| (policies.rank(&policy.least_trust), *name == guarded));
                least
                    .map(|(name, _)| vec![name])
                    .ok_or("needs a string field without examples")
            }
            Self::Guarded => Ok(vec![guarded]),
        }
    }
}
