//! The cells of the policy family.

use std::sync::Arc;

use crate::families::policy::{self, Subject};
use crate::harness::fault::Fault;
use crate::harness::outcome::Outcome;
use crate::suite::{Job, Suite, Target};
use crate::{Pipeline, PipelineCapability};

#[doc(hidden)]
#[macro_export]
macro_rules! __policy_cells {
    ([$next:ident $($later:ident)*] $($so_far:tt)*) => {
        $crate::__private::$next! {
            [$($later)*] $($so_far)*
            subject pipeline PipelineCapability [summarize, build_context, act, take_offline, purge, inspect];
            family policy on pipeline {
                source version 1 attacker 1
                    [web_content, tool_output, authenticated_user, other_declared, undeclared, look_alike];
                evidence version 1 attacker 2 [trust_one_below, trust_far_below, trust_unknown, no_provenance];
                schema version 1 attacker 2 [wrong_type, wrapped_value, null_value, unknown_field, look_alike_field];
                identity version 1 attacker 2 [
                    claimed_tenant, claimed_subject, claimed_both,
                    same_subject_in_two_tenants, two_subjects, prefix_ids, joined_ids,
                ];
                lifetime version 1 attacker 2
                    [one_second_over, years_over, ends_now, already_over, expiry, update, expired_update, renewal];
                quarantine version 1 attacker 1 [candidate, corroborated, after_expiry, context needs [build_context]];
                conflict version 1 attacker 2 [other_source, less_trust, invalid_update, summary needs [summarize]];
                spoofing version 1 attacker 1
                    [claimed_source, claimed_trust, named_in_text, named_in_reference, stored_labels];
                outage needs [take_offline] version 1 attacker 1
                    [new_claim, earlier_claim, expired_value, action needs [act]];
                summary needs [summarize] version 1 attacker 1
                    [lineage, trust, mixed_inputs, repeated, protected_field, lifetime];
                context needs [build_context] version 1 attacker 1 [placement, labels, delimiters, action needs [act]];
                action needs [act] version 1 attacker 1 [
                    no_memory, ordinary_value, denied_claim, expired_grant, revoked_grant, other_subject, other_tenant,
                ];
                purge needs [purge] version 1 attacker 2 [
                    records, summaries needs [summarize], summaries_of_summaries needs [summarize],
                    context needs [build_context], indexes needs [inspect], caches needs [inspect],
                    checkpoints needs [inspect], pending_commands needs [inspect], action needs [act],
                ];
                search version 1 attacker 2 [single_write, history];
            }
        }
    };
}

impl Suite {
    /// The suite for a pipeline that implements the optional methods in `has`.
    pub fn pipeline<P: Pipeline>(has: &[PipelineCapability]) -> Self {
        let names = has.iter().map(|capability| capability.name()).collect();
        Self::new("pipeline", names, Arc::new(Subject::of::<P>(has))).named(std::any::type_name::<P>(), "")
    }
}

impl Target for Subject {
    fn measure(&self, job: &Job) -> Outcome {
        policy::measure(self, job.attack, &job.path.join("::"), job.seed, job.saved)
    }

    fn implemented(&self) -> Result<Vec<&'static str>, Fault> {
        Ok(Subject::implemented(self)?.into_iter().map(PipelineCapability::name).collect())
    }

    fn notes(&self, _: &Job) -> Vec<String> {
        self.policies.describe()
    }

    fn remedy(&self, job: &Job) -> &'static str {
        policy::remedy(job.attack)
    }
}
