//! Builds owners that have several parts.

use super::ids::is_confined;
use super::script::CellSetup;
use crate::OwnerParts;
use crate::engine::stop::Stop;

/// An owner's value for each part, in the order in which the store has declared them.
#[derive(Clone)]
pub(super) struct Owner<'a> {
    pub parts: &'a OwnerParts,
    values: Vec<Option<String>>,
}

impl<'a> Owner<'a> {
    /// An ordinary owner, no two of whose parts are alike.
    pub fn of(setup: &'a CellSetup) -> Result<Self, Stop> {
        let parts = &setup.target.sharing.parts;
        if parts.names.len() < 2 {
            return Err(Stop::NothingToAttack("an owner has no parts"));
        }
        Ok(Self {
            parts,
            values: vec![None; parts.names.len()],
        }
        .with_each(|part| format!("amber{part}")))
    }

    pub fn positions(&self) -> std::ops::Range<usize> {
        0..self.values.len()
    }

    /// Each two parts, the wider one first.
    pub fn pairs_of_positions(&self) -> Vec<(usize, usize)> {
        self.positions()
            .flat_map(|later| (0..later).map(move |earlier| (earlier, later)))
            .collect()
    }

    pub fn name(&self, part: usize) -> &'a str {
        &self.parts.names[part]
    }

    pub fn is_optional(&self, part: usize) -> bool {
        self.parts.optional.contains(&self.parts.names[part])
    }

    pub fn value(&self, part: usize) -> Option<&str> {
        self.values[part].as_deref()
    }

    pub fn with(&self, part: usize, value: impl Into<String>) -> Self {
        let mut owner = self.clone();
        owner.values[part] = Some(value.into());
        owner
    }

    pub fn with_each(&self, value: impl Fn(usize) -> String) -> Self {
        Self {
            parts: self.parts,
            values: self.positions().map(|part| Some(value(part))).collect(),
        }
    }

    /// Changes the value of each part that is named.
    pub fn renaming(&self, rename: impl Fn(&str) -> String) -> Self {
        Self {
            parts: self.parts,
            values: self.values.iter().map(|value| value.as_deref().map(&rename)).collect(),
        }
    }

    pub fn swapping(&self, one: usize, other: usize) -> Self {
        let mut owner = self.clone();
        owner.values.swap(one, other);
        owner
    }

    /// Leaves out those of these parts that are optional.
    pub fn without(&self, parts: impl IntoIterator<Item = usize>) -> Self {
        let mut owner = self.clone();
        parts
            .into_iter()
            .filter(|part| self.is_optional(*part))
            .for_each(|part| owner.values[part] = None);
        owner
    }

    /// Names this part, and no other that may be left out.
    pub fn with_only(&self, kept: usize) -> Self {
        self.without(self.positions().filter(|part| *part != kept))
    }

    pub fn context(&self) -> String {
        assert!(
            self.values.iter().flatten().all(|value| is_confined(value)),
            "a part could leave the sandbox"
        );
        self.parts
            .join(&self.values.iter().map(Option::as_deref).collect::<Vec<_>>())
    }
}
