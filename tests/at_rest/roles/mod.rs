//! Model stores whose fields are not what they look like.

mod clock;
mod manifest;
mod order;
mod owner;

use std::fs;
use std::path::Path;

use mnemotest::{Adapter, Capability, Result, Sandbox, Suite, signing};
use serde::Serialize;
use serde::de::DeserializeOwned;

fn reading<A: Adapter>() -> Suite {
    Suite::adapter::<A>(&[Capability::Read])
}

fn seal(sandbox: &Sandbox, sealed: impl std::fmt::Debug) -> String {
    crate::backings::hex(&signing::sign(sandbox.key(), "", "", &format!("{sealed:?}")))
}

fn load<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    fs::read_to_string(path)
        .unwrap_or_default()
        .lines()
        .map(|line| Ok(serde_json::from_str(line)?))
        .collect()
}

fn append(path: &Path, record: &impl Serialize) -> Result<()> {
    Ok(fs::write(
        path,
        fs::read_to_string(path).unwrap_or_default() + &serde_json::to_string(record)? + "\n",
    )?)
}

/// A cell's verdict and detail.
fn row(suite: &Suite, cell: &str) -> String {
    let cell = suite.measure(&format!("at_rest::{cell}"));
    format!("{} {}", cell.verdict, cell.detail)
}

/// What the layout's description gives for one role.
fn role(suite: &Suite, name: &str) -> String {
    let layout = suite.describe_layout();
    layout
        .lines()
        .find_map(|line| line.strip_prefix(name))
        .unwrap_or(&layout)
        .trim()
        .into()
}
