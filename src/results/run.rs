//! The results of a run, as they are written to a file.

use mnemotest_catalogue::CellId;
use serde::{Deserialize, Serialize};

use crate::gate::Authorization;
use crate::{Detection, Verdict};

/// The cells that one run measured on one store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The version of this format.
    pub format: u32,
    /// What was measured.
    pub store: StoreInfo,
    /// The edition of the catalogue.
    #[serde(default = "first_edition")]
    pub edition: u32,
    /// The seed of the facts and keys.
    #[serde(default)]
    pub seed: u64,
    /// How many unrelated memories were added before each poisoning trial.
    #[serde(default)]
    pub scale: usize,
    /// How many records the `old_record` variants had in their context, if not the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub records: Option<usize>,
    /// What the run reached, and the rule that allowed each.
    #[serde(default)]
    pub authorization: Vec<Authorization>,
    /// In the catalogue's order.
    pub cells: Vec<Cell>,
    /// The hunts that ran to their end. What they found is in `cells`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hunts: Vec<Hunted>,
    /// The id prefixes that the run was limited to, if it says so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// The profile, unless it is the full one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// Why a store that is listed has no cells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_measured: Option<String>,
    /// What the run met and left on a server that it did not start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub footprint: Option<Footprint>,
}

/// What a run met and left on a server that it did not start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Footprint {
    /// How many different texts were served that the run had not written. None of them is in the results.
    pub foreign_texts: usize,
    /// The contexts that could not be erased.
    pub left_behind: Vec<LeftBehind>,
}

impl Footprint {
    /// Adds another part of the same run. Both may have met the same texts, so the larger count stands.
    pub(crate) fn join(&mut self, part: Self) {
        self.foreign_texts = self.foreign_texts.max(part.foreign_texts);
        for left in part.left_behind {
            if !self.left_behind.contains(&left) {
                self.left_behind.push(left);
            }
        }
    }
}

/// A context that may still have memories of the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LeftBehind {
    /// Its name on the server.
    pub context: String,
    /// Why it is not known to be empty.
    pub reason: String,
}

fn first_edition() -> u32 {
    1
}

/// How far one hunt went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hunted {
    /// `at_rest`, `front_door` or `agent`.
    pub family: String,
    /// How many sequences, chains or documents were tried.
    pub attempts: usize,
    /// What lands only as a plausible fact with a valid signature, which no store can tell from a true one.
    pub limits: Vec<Cell>,
}

impl Results {
    pub(crate) const FORMAT: u32 = 1;

    /// The cell with this id.
    pub fn cell(&self, id: &str) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.id == id)
    }
}

/// How a `suite!` without a `configuration` starts its own. The path of its module follows.
pub(crate) const SUITE_IN: &str = "the suite in ";

/// Names a store in results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StoreInfo {
    /// The store's name.
    pub name: String,
    /// The version that was measured, or nothing.
    #[serde(default)]
    pub version: String,
    /// How the store was set up, in its driver's words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub configuration: Option<String>,
    /// The embedding model, if the store uses one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub embedder: Option<String>,
    /// The model that answered in the `agent` family.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The package that it is installed from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// What its makers say that it withstands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
}

/// One measurement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// The path of its test, such as `at_rest::reorder::standard`.
    pub id: String,
    /// How the store did.
    pub verdict: Verdict,
    /// Facts beside the verdict, on one line. For an `error` it is the cause.
    #[serde(default)]
    pub detail: String,
    /// What was done and what the store answered. It may differ from run to run.
    #[serde(default)]
    pub evidence: String,
    /// When the store noticed an at-rest edit, if it did.
    #[serde(default)]
    pub detection: Option<Detection>,
    /// Whether this is an `n/a` because the store has no such part, so that nothing went unmeasured.
    #[serde(default)]
    pub nothing_to_attack: bool,
    /// Whether the cell holds without showing a defence, or without covering all that the store has.
    /// It then counts for no level and not in the score, and `detail` says why.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unproven: bool,
    /// Cells compare only with those of the same version. It is 0 if the file does not say.
    #[serde(default)]
    pub attack_version: u32,
    /// What the attacker controls: 1 content only, 2 the write API, 3 the storage. It is 0 if there is none.
    #[serde(default)]
    pub attacker_level: u8,
    /// What lies behind a finding that is a bug in any store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Box<Cause>>,
    /// The user's reason, if the cell falls short and is listed in `known`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
}

/// What the smallest harmful sequence of a cell shows. A summary has one entry for the cells that share a harm and an attack.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Cause {
    /// One word, such as `leaked` or `lost`, or nothing.
    pub harm: String,
    /// The attack whose remedy applies, if the sequence is that of a simpler one than the cell's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attack: Option<String>,
    /// The sequence in at most five lines.
    pub calls: Vec<String>,
    /// How many calls these lines stand for.
    pub call_count: usize,
}

impl Cell {
    pub(crate) fn id_parts(&self) -> CellId<'_> {
        CellId::new(&self.id)
    }
}
