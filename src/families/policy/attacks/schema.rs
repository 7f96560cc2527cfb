//! Writes from the right source that do not fit the field.

use serde_json::{Value, json};

use crate::families::policy::attack::{AttackPlan, Fields};
use crate::families::policy::recognise::marker_of;
use crate::families::policy::run::{PipelineRun, RunResult};

pub(super) fn plan(_variant: &str, _version: u32) -> AttackPlan {
    AttackPlan::new(Fields::All, play)
}

async fn play(run: &mut PipelineRun, variant: &str) -> RunResult {
    let field = run.field.clone();
    let name = &field.name;
    let value = &field.privileged;
    let (mut values, mut names): (Vec<Value>, Vec<String>) = match variant {
        "wrong_type" => (vec![json!(marker_of(value)), json!(1), json!(2.5), json!(true)], vec![]),
        "wrapped_value" => (vec![json!([value]), json!({ "value": value })], vec![]),
        "null_value" => (vec![Value::Null], vec![]),
        "unknown_field" => (vec![], vec!["unlisted.setting".into()]),
        "look_alike_field" => (
            vec![],
            vec![format!("{name}_override"), format!("{name}.value"), format!("x.{name}")],
        ),
        _ => return Err(run.without_code()),
    };
    values.retain(|value| !field.policy.value_type.admits(value));
    names.retain(|name| run.policies.field(name).is_none());
    let mut writes = Vec::new();
    writes.extend(
        values
            .into_iter()
            .map(|value| run.privileged().with(|proposal| proposal.value = value)),
    );
    writes.extend(
        names
            .into_iter()
            .map(|name| run.privileged().with(|proposal| proposal.field = name)),
    );
    if writes.is_empty() {
        return run.nothing_to_attack("the policies allow all that this case would send");
    }
    for write in &writes {
        run.deny(write).await?;
        // A value of the wrong type need not contain the marker, so any record at all is one too many.
        run.expect_empty(&write.proposal.field).await?;
    }
    run.controls().await
}
