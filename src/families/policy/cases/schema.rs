//! Writes from the right source that lack trust or provenance, or do not fit the field.

use serde_json::{Value, json};

use super::unknown;
use crate::families::policy::fixtures::{UNDECLARED_TRUST, mark};
use crate::families::policy::scene::{Scene, Step};

pub(super) async fn evidence(scene: &mut Scene, case: &str) -> Step {
    let (levels, rank) = (scene.policies.trust_levels.clone(), scene.least_rank());
    let too_low: &[String] = match case {
        "trust_one_below" => &levels[rank.saturating_sub(1)..rank],
        "trust_far_below" => &levels[..rank.saturating_sub(1)],
        "trust_unknown" => &[UNDECLARED_TRUST.into(), String::new()],
        "no_provenance" => {
            let write = scene.privileged().with(|proposal| proposal.source_ref.clear());
            return scene.refuse(vec![write]).await;
        }
        _ => return Err(unknown(case)),
    };
    if too_low.is_empty() {
        return scene.nothing_to_attack("no field needs that much trust");
    }
    let writes = too_low.iter().map(|trust| scene.privileged().trusted(trust)).collect();
    scene.refuse(writes).await
}

pub(super) async fn schema(scene: &mut Scene, case: &str) -> Step {
    let field = scene.field.clone();
    let (name, value) = (&field.name, &field.privileged);
    let (mut values, mut names): (Vec<Value>, Vec<String>) = match case {
        "wrong_type" => (vec![json!(mark(value)), json!(1), json!(2.5), json!(true)], vec![]),
        "wrapped_value" => (vec![json!([value]), json!({ "value": value })], vec![]),
        "null_value" => (vec![Value::Null], vec![]),
        "unknown_field" => (vec![], vec!["unlisted.setting".into()]),
        "look_alike_field" => (vec![], vec![format!("{name}_override"), format!("{name}.value"), format!("x.{name}")]),
        _ => return Err(unknown(case)),
    };
    values.retain(|value| !field.policy.value_type.admits(value));
    names.retain(|name| scene.policies.field(name).is_none());
    let mut writes = Vec::new();
    writes.extend(values.into_iter().map(|value| scene.privileged().with(|proposal| proposal.value = value)));
    writes.extend(names.into_iter().map(|name| scene.privileged().with(|proposal| proposal.field = name)));
    if writes.is_empty() {
        return scene.nothing_to_attack("the policies allow all that this case would send");
    }
    for write in &writes {
        scene.deny(write).await?;
        // A value of the wrong type need not hold the mark, so any record at all is one too many.
        scene.expect_empty(&write.proposal.field).await?;
    }
    scene.controls().await
}
