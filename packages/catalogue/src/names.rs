//! The names by which a user chooses cells: the start of an id, in which the family may be left out.

use crate::entry::Family;
use crate::id::CellId;
use crate::plan::{Node, Selection};

/// The lists in which a user names cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    /// It takes levels too.
    Require,
    /// It takes the layout too.
    Only,
    /// It takes the layout too.
    Skip,
    /// It takes no family, because one reason does not explain all that a family may find.
    Known,
}

/// The segment of a name that stands for nothing.
#[derive(Debug)]
pub struct UnknownName {
    /// Counted from 0.
    pub position: usize,
    /// What could stand there, in a few words.
    pub kind: &'static str,
    /// Each name that could. There is none if the id ends before.
    pub known: Vec<String>,
}

impl Selection {
    /// Checks a name, given by its segments. A cell that the profile leaves out may be named.
    pub fn check_name(&self, families: &[&Family], segments: &[&str], list: List) -> Result<(), UnknownName> {
        let levels = families.iter().flat_map(|family| family.levels_in(self.edition));
        let levels: Vec<&str> = levels
            .map(|level| level.name)
            .filter(|_| list == List::Require)
            .collect();
        if matches!(segments, [name] if levels.contains(name)) {
            return Ok(());
        }

        let named_family = families.iter().find(|family| segments.first() == Some(&family.name));
        let first = usize::from(named_family.is_some());
        let is_whole_family = named_family.is_some() && segments.len() == 1;
        let scope = named_family.map_or(families, std::slice::from_ref);
        let full = self.in_full();
        let nodes = |family: &&Family| {
            let has_pins = named_family.is_some() && matches!(list, List::Only | List::Skip);
            let pins = full.pins(family).into_iter().filter(move |_| has_pins);
            pins.chain(full.attacks(family).into_iter().map(|(_, node)| node))
        };
        let attacks: Vec<Node> = scope.iter().flat_map(nodes).collect();

        let mut choices = &attacks[..];
        let names = |nodes: &[Node]| nodes.iter().map(|node| node.name.clone()).collect::<Vec<_>>();
        if is_whole_family && list == List::Known {
            let known = attacks.iter().map(|node| node.id.clone()).collect();
            return Err(UnknownName {
                position: 0,
                kind: "attack",
                known,
            });
        }
        for (position, segment) in segments.iter().enumerate().skip(first) {
            if let Some(node) = choices.iter().find(|node| node.name == *segment) {
                choices = &node.children;
                continue;
            }
            let mut known = names(choices);
            let kind = match list {
                _ if position > first => "cell",
                _ if position > 0 => "attack",
                List::Require => "attack, family or level",
                List::Only | List::Skip => "attack or family",
                List::Known => "attack",
            };
            if position == 0 {
                let families = families.iter().map(|family| family.name);
                known.extend(families.chain(levels).map(String::from));
            }
            return Err(UnknownName { position, kind, known });
        }
        Ok(())
    }

    /// Sets [`only`](#structfield.only) and [`skipped`](#structfield.skipped) from the user's names.
    pub fn leaving_out(self, families: &[&Family], only: Option<&[String]>, skip: &[(String, String)]) -> Self {
        let full_names = |name: &String| self.full_names(families, name);
        let only = only.map(|only| only.iter().flat_map(full_names).collect());
        let skipped = self.with_full_names(families, skip);
        Self { only, skipped, ..self }
    }

    /// Gives each name its family, and puts each reason on one line.
    pub fn with_full_names(&self, families: &[&Family], reasons: &[(String, String)]) -> Vec<(String, String)> {
        let pairs = |(name, reason): &(String, String)| {
            let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
            self.full_names(families, name)
                .into_iter()
                .map(move |start| (start, reason.clone()))
        };
        reasons.iter().flat_map(pairs).collect()
    }

    /// The starts of the ids that a name stands for, each with its family.
    fn full_names(&self, families: &[&Family], name: &str) -> Vec<String> {
        let first = CellId::new(name).family;
        if families.iter().any(|family| family.name == first) {
            return vec![name.into()];
        }
        let full = self.in_full();
        let has_attack = |family: &&&Family| full.attacks(family).iter().any(|(_, node)| node.name == first);
        let families = families.iter().filter(has_attack);
        families.map(|family| format!("{}::{name}", family.name)).collect()
    }
}
