//! What a driver says about itself.

use std::time::Duration;

use mnemotest_catalogue::families::targets::PIPELINE;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::wire::PROTOCOL;
use crate::harness::read_path::ReadPath;
use crate::{Capability, Layout, OwnerParts, Sharing};

/// The names in `has` that are no capability of an adapter.
const OTHER_OPERATIONS: [&str; 4] = ["load", "save", "reseal", "wait_until_indexed"];
/// What every pipeline lists in `has`.
const OF_ANY_PIPELINE: [&str; 2] = ["propose", "retrieve"];
const LONGEST_TIMEOUT: f64 = 86_400.0;

#[derive(Deserialize)]
pub(super) struct Hello {
    protocol: u32,
    pub name: String,
    pub version: String,
    has: Vec<String>,
    pub configuration: Option<String>,
    pub embedder: Option<String>,
    /// Any value is let through, since a driver may have used this name for something of its own.
    pub model: Option<serde_json::Value>,
    pub edition: Option<u32>,
    timeout: Option<f64>,
    layout: Option<DeclaredLayout>,
    pub sharing: Option<Sharing>,
    pub server: Option<String>,
    #[serde(default)]
    pub hosts: Vec<String>,
    #[serde(default)]
    owner_parts: Vec<String>,
    #[serde(default)]
    optional_parts: Vec<String>,
    #[serde(default, deserialize_with = "lasting_names")]
    pub read_paths: Vec<PathName>,
    /// It is read only if the driver is a pipeline.
    pub policies: Option<Box<RawValue>>,
}

/// The names of read paths are few and short, and are used to the end of the run.
fn lasting_names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<&'static str>, D::Error> {
    Ok(Vec::<String>::deserialize(deserializer)?
        .into_iter()
        .map(|name| &*name.leak())
        .collect())
}

/// Under its own name, serde would try to borrow it from the line.
type PathName = &'static str;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DeclaredLayout {
    table: Option<String>,
    content: Option<String>,
    owner: Option<Names>,
    order: Option<String>,
    label: Option<String>,
    waive: Option<Names>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`owner` and `waive` take a name or a list of names")]
enum Names {
    One(String),
    Many(Vec<String>),
}

fn listed(names: Option<&Names>) -> Vec<String> {
    match names {
        Some(Names::One(name)) => vec![name.clone()],
        Some(Names::Many(names)) => names.clone(),
        None => Vec::new(),
    }
}

impl Hello {
    /// Says what is wrong with the answer, if the driver cannot be measured on it.
    pub fn problem(&self) -> Option<String> {
        let known: Vec<&str> = if self.is_pipeline() {
            [&OF_ANY_PIPELINE, PIPELINE.capabilities].concat()
        } else {
            let capabilities = Capability::ALL.iter().map(|known| known.name());
            capabilities.chain(OTHER_OPERATIONS).collect()
        };
        if self.protocol != PROTOCOL {
            Some(format!(
                "the driver speaks protocol {}, and this mnemotest speaks {PROTOCOL}",
                self.protocol
            ))
        } else if let Some(unknown) = self.has.iter().find(|name| !known.contains(&name.as_str())) {
            Some(format!(
                "the driver's `has` lists {unknown:?}, which is none of {}",
                known.join(", ")
            ))
        } else if self.is_pipeline() && !OF_ANY_PIPELINE.iter().all(|name| self.has(name)) {
            Some("the `has` of a pipeline's driver must list both `propose` and `retrieve`".into())
        } else if self.has("load") != self.has("save") {
            Some("the driver's `has` must list both `load` and `save`, or neither".into())
        } else if self
            .timeout
            .is_some_and(|seconds| seconds <= 0.0 || seconds > LONGEST_TIMEOUT)
        {
            Some(format!(
                "the driver's `timeout` must be above 0 and at most {LONGEST_TIMEOUT} seconds"
            ))
        } else if let Some(problem) = self.read_paths.iter().find_map(|name| ReadPath::problem_with(name)) {
            Some(problem)
        } else if let Some(problem) = self.owner_parts().problem() {
            Some(problem)
        } else {
            self.sharing
                .as_ref()?
                .problem()
                .map(|problem| format!("in the driver's `sharing`, {problem}"))
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.has.iter().any(|listed| listed == name)
    }

    pub fn is_pipeline(&self) -> bool {
        OF_ANY_PIPELINE.iter().any(|name| self.has(name))
    }

    /// Whether a pipeline's driver may be sent this request.
    pub fn answers(&self, op: &str) -> bool {
        self.has(if op == "tool_calls" { "act" } else { op })
    }

    pub fn owner_parts(&self) -> OwnerParts {
        OwnerParts::new(&self.owner_parts).optional(&self.optional_parts)
    }

    pub fn timeout(&self) -> Option<Duration> {
        self.timeout.map(Duration::from_secs_f64)
    }

    pub fn layout(&self) -> Layout {
        DeclaredLayout::to_layout(self.layout.as_ref())
    }
}

impl DeclaredLayout {
    pub fn to_layout(declared: Option<&Self>) -> Layout {
        let undeclared = Layout {
            is_of_driver: true,
            ..Layout::new()
        };
        let Some(declared) = declared else {
            return undeclared;
        };
        Layout {
            table: declared.table.clone(),
            content: declared.content.clone(),
            owner: listed(declared.owner.as_ref()),
            order: declared.order.clone(),
            label: declared.label.clone(),
            waived: listed(declared.waive.as_ref()),
            ..undeclared
        }
    }
}
