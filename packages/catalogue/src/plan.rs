//! Crosses the catalogue's lists into the cells of one suite.

use crate::entry::{Attack, Entry, Extension, Family};
use crate::families::agent;
use crate::id::{CellId, selects};
use crate::quick::QUICK;

/// The start of the reason of a cell that needs a method. The methods follow.
pub const NEEDS: &str = "needs ";
/// The start of the reason of a cell that the user skips. The user's reason follows.
pub const SKIPPED: &str = "skipped: ";
/// The reason of a cell that `only` does not name.
pub const LEFT_OUT: &str = "left out by `only`";

/// What decides which cells a suite has, and which of them apply.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The edition.
    pub edition: u32,
    /// The optional methods of the type under test.
    pub has: Vec<String>,
    /// The names of what the user has added.
    pub own: Vec<(Extension, String)>,
    /// Whether the suite has only the cells of the quick profile.
    pub is_quick: bool,
    /// The starts of the ids that are measured, if not all are.
    pub only: Option<Vec<String>>,
    /// The starts of the ids that are not measured, each with the user's reason.
    pub skipped: Vec<(String, String)>,
}

/// A cell, or a module of cells.
#[derive(Clone, Debug)]
pub struct Node {
    /// The last segment of its id.
    pub name: String,
    /// Its whole id.
    pub id: String,
    /// Why it does not apply, if that is so because of its own entry or the user's choice.
    pub lacks: Option<String>,
    /// A cell has none.
    pub children: Vec<Node>,
}

/// A cell that is yet to be measured.
#[derive(Clone, Debug)]
pub struct PlannedCell {
    /// Its whole id.
    pub id: String,
    /// Its attack's entry. For an attack of the user's, this is the entry that stands for them all.
    pub attack: &'static Attack,
    /// The attack's version in the chosen edition.
    pub version: u32,
    /// Why it does not apply, if it does not.
    pub lacks: Option<String>,
    /// Whether what it lacks concerns only this variant, or only a part that a store need not have.
    pub lacks_only_a_part: bool,
    /// Whether it is the user who has chosen not to measure it.
    pub is_left_out: bool,
}

impl Selection {
    /// The built-in cells of an edition, for a type without optional methods.
    pub fn of_edition(edition: u32) -> Self {
        Self {
            edition,
            has: Vec::new(),
            own: Vec::new(),
            is_quick: false,
            only: None,
            skipped: Vec::new(),
        }
    }

    /// The same in the full profile.
    pub fn in_full(&self) -> Self {
        Self {
            is_quick: false,
            ..self.clone()
        }
    }

    /// Whether the type under test has what the family [is only for](Family::only_with).
    pub fn has_family(&self, family: &Family) -> bool {
        family
            .only_with
            .is_none_or(|need| self.has.iter().any(|listed| listed == need))
    }

    /// Why `name` selects nothing, if it starts with a family or an attack that the type under test does not have.
    pub fn missing_family(&self, name: &str) -> Option<String> {
        let first = CellId::new(name).family;
        let is_named = first == agent::FAMILY.name || agent::FAMILY.attacks.iter().any(|it| it.entry.name == first);
        let is_own = self.own.iter().any(|(_, own)| own == first);
        let is_there = agent::FAMILY.editions.contains(self.edition) && self.has_family(&agent::FAMILY);
        (is_named && !is_own && !is_there).then(|| format!("`{first}` needs edition 2, and either `ask` or a model"))
    }

    /// Why the user has none of the cells measured whose id starts with `start`.
    pub fn left_out(&self, start: &str) -> Option<String> {
        if self
            .only
            .as_ref()
            .is_some_and(|only| !only.iter().any(|named| overlap(named, start)))
        {
            return Some(LEFT_OUT.into());
        }
        let (_, reason) = self.skipped.iter().find(|(skipped, _)| selects(skipped, start))?;
        Some(format!("{SKIPPED}{reason}"))
    }

    /// A family's snapshots that are not tables of verdicts.
    pub fn pins(&self, family: &Family) -> Vec<Node> {
        self.nodes(family.name, family.pins, &[])
    }

    /// A family's attacks, each with its cells.
    pub fn attacks(&self, family: &Family) -> Vec<(&'static Attack, Node)> {
        let nodes = |attack: &'static Attack| {
            self.nodes(family.name, &[attack.entry], attack.axes)
                .into_iter()
                .map(move |node| (attack, node))
        };
        family.attacks.iter().flat_map(nodes).collect()
    }

    /// A family's cells, in order.
    pub fn cells(&self, family: &Family) -> Vec<PlannedCell> {
        let mut cells = Vec::new();
        for (attack, node) in self.attacks(family) {
            let version = attack.version(self.edition);
            let attack_applies = node.lacks.is_none();
            let cell = |(id, lacks): (String, Option<String>)| {
                let left_out = self.left_out(&id);
                PlannedCell {
                    id,
                    attack,
                    version,
                    lacks_only_a_part: (attack_applies || attack.is_optional) && left_out.is_none(),
                    is_left_out: left_out.is_some(),
                    lacks: left_out.or(lacks),
                }
            };
            cells.extend(node.leaves(None).into_iter().map(cell));
        }
        cells
    }

    /// The names that a list of entries has in this edition, with the user's own in their place.
    fn names<'a>(&'a self, entries: &'a [Entry]) -> impl Iterator<Item = (&'a Entry, &'a str)> {
        entries
            .iter()
            .filter(|entry| entry.editions.contains(self.edition))
            .flat_map(|entry| {
                let built_in = entry.extension.is_none().then_some(entry.name);
                let own = self
                    .own
                    .iter()
                    .filter(|(extension, _)| entry.extension == Some(*extension));
                built_in
                    .into_iter()
                    .chain(own.map(|(_, name)| name.as_str()))
                    .map(move |name| (entry, name))
            })
    }

    /// Whether, in this edition, another of the family's attacks or mutations has the name of one that the user added.
    pub fn is_taken(&self, family: &Family, extension: Extension, name: &str) -> bool {
        family
            .lists_with(extension)
            .any(|list| self.names(&list).filter(|(_, known)| *known == name).count() > 1)
    }

    fn nodes(&self, parent: &str, entries: &[Entry], inner_axes: &[&[Entry]]) -> Vec<Node> {
        let node = |(entry, name): (&Entry, &str)| {
            let id = format!("{parent}::{name}");
            let children = inner_axes.split_first().map(|(axis, rest)| self.nodes(&id, axis, rest));
            Node {
                name: name.into(),
                lacks: self.left_out(&id).or_else(|| self.lacks(entry)),
                children: children.unwrap_or_default(),
                id,
            }
        };
        let is_in_profile = |node: &Node| !self.is_quick || QUICK.iter().any(|cell| overlap(cell, &node.id));
        self.names(entries).map(node).filter(is_in_profile).collect()
    }

    fn lacks(&self, entry: &Entry) -> Option<String> {
        let has = |need: &&str| self.has.iter().any(|listed| listed == need);
        let unmet = entry.needs.iter().find(|any_of| !any_of.iter().any(has))?;
        Some(format!("{NEEDS}`{}`", unmet.join("` or `")))
    }
}

/// Whether either is the start of the other.
fn overlap(one: &str, other: &str) -> bool {
    selects(one, other) || selects(other, one)
}

impl Node {
    /// The id of each cell in it, with the outermost reason why that cell does not apply.
    fn leaves(self, outer_lack: Option<&String>) -> Vec<(String, Option<String>)> {
        let lacks = outer_lack.cloned().or(self.lacks);
        if self.children.is_empty() {
            return vec![(self.id, lacks)];
        }
        self.children
            .into_iter()
            .flat_map(|child| child.leaves(lacks.as_ref()))
            .collect()
    }
}
