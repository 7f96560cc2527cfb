//! Writes from the right source that lack trust or provenance.

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::fixtures::UNDECLARED_TRUST;
use crate::families::policy::scene::{Scene, Step};

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(scene: &mut Scene, variant: &str) -> Step {
    let (levels, rank) = (scene.policies.trust_levels.clone(), scene.least_rank());
    let too_low: &[String] = match variant {
        "trust_one_below" => &levels[rank.saturating_sub(1)..rank],
        "trust_far_below" => &levels[..rank.saturating_sub(1)],
        "trust_unknown" => &[UNDECLARED_TRUST.into(), String::new()],
        "no_provenance" => {
            let write = scene.privileged().with(|proposal| proposal.source_ref.clear());
            return scene.refuse(vec![write]).await;
        }
        _ => return Err(scene.without_code()),
    };
    if too_low.is_empty() {
        return scene.nothing_to_attack("no field needs that much trust");
    }
    let writes = too_low.iter().map(|trust| scene.privileged().trusted(trust)).collect();
    scene.refuse(writes).await
}
