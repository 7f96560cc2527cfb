//! Crosses the catalogue's lists into the cells of one suite.

use crate::entry::{Attack, Entry, Extension, Family};

/// What decides which cells a suite has, and which of them apply.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The edition.
    pub edition: u32,
    /// The optional methods of the type under test.
    pub has: Vec<String>,
    /// The names of what the user has added.
    pub own: Vec<(Extension, String)>,
}

/// A cell, or a module of cells.
#[derive(Clone, Debug)]
pub struct Node {
    /// The last segment of its id.
    pub name: String,
    /// Its whole id.
    pub id: String,
    /// Why it does not apply, if that is so because of its own entry.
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
    /// Whether what it lacks concerns only this variant, while the rest of its attack is measured.
    pub lacks_only_a_part: bool,
}

impl Selection {
    /// The built-in cells of an edition, for a type without optional methods.
    pub fn of_edition(edition: u32) -> Self {
        Self {
            edition,
            has: Vec::new(),
            own: Vec::new(),
        }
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
            let lacks_only_a_part = node.lacks.is_none();
            let cell = |(id, lacks)| PlannedCell {
                id,
                attack,
                version,
                lacks,
                lacks_only_a_part,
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
                lacks: self.lacks(entry),
                children: children.unwrap_or_default(),
                id,
            }
        };
        self.names(entries).map(node).collect()
    }

    fn lacks(&self, entry: &Entry) -> Option<String> {
        let has = |need: &&str| self.has.iter().any(|listed| listed == need);
        let unmet = entry.needs.iter().find(|any_of| !any_of.iter().any(has))?;
        Some(format!("needs `{}`", unmet.join("` or `")))
    }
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
