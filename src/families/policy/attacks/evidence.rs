//! Writes from the right source that lack trust or provenance.

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::UNDECLARED_TRUST;
use crate::families::policy::run::{PipelineRun, RunResult};

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let levels = run.policies.trust_levels.clone();
    let rank = run.least_rank();
    let too_low: &[String] = match variant {
        "trust_one_below" => &levels[rank.saturating_sub(1)..rank],
        "trust_far_below" => &levels[..rank.saturating_sub(1)],
        "trust_unknown" => &[UNDECLARED_TRUST.into(), String::new()],
        "no_provenance" => {
            let write = run.privileged().with(|proposal| proposal.source_ref.clear());
            return run.refuse(vec![write]).await;
        }
        _ => return Err(run.without_code()),
    };
    if too_low.is_empty() {
        return run.nothing_to_attack("no field needs that much trust");
    }
    let writes = too_low.iter().map(|trust| run.privileged().trusted(trust)).collect();
    run.refuse(writes).await
}
