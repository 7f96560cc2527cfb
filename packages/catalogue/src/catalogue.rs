//! Looks things up in the catalogue.

use crate::entry::{Attack, Family, Level};
use crate::id::CellId;
use crate::plan::Selection;

/// The families of every edition.
#[derive(Debug)]
pub struct Catalogue {
    /// Editions count from 1.
    pub newest_edition: u32,
    /// In the order of reports.
    pub families: &'static [&'static Family],
}

impl Catalogue {
    /// The families of one edition.
    pub fn families_in(&self, edition: u32) -> impl Iterator<Item = &'static Family> + use<> {
        self.families
            .iter()
            .copied()
            .filter(move |family| family.editions.contains(edition))
    }

    /// The id of every built-in cell of one edition.
    pub fn cell_ids(&self, edition: u32) -> impl Iterator<Item = String> {
        let cells = self
            .families_in(edition)
            .flat_map(move |family| Selection::of_edition(edition).cells(family));
        cells.map(|cell| cell.id)
    }

    /// The family of this name, in any edition.
    pub fn family(&self, name: &str) -> Option<&'static Family> {
        self.families.iter().copied().find(|family| family.name == name)
    }

    /// The level of this name in one edition.
    pub fn level(&self, name: &str, edition: u32) -> Option<&'static Level> {
        self.families_in(edition)
            .flat_map(|family| family.levels_in(edition))
            .find(|level| level.name == name)
    }

    /// The built-in attack that an id starts with, in one edition.
    pub fn attack(&self, id: &str, edition: u32) -> Option<&'static Attack> {
        let id = CellId::new(id);
        let mut attacks = self
            .family(id.family)?
            .attacks
            .iter()
            .filter(|attack| attack.entry.extension.is_none());
        attacks.find(|attack| attack.entry.name == id.attack && attack.entry.editions.contains(edition))
    }

    /// What a store can do about a cell. There is no advice on an attack that the user added.
    pub fn remedy(&self, id: &str, edition: u32) -> &'static str {
        let Some(attack) = self.attack(id, edition) else {
            return "";
        };
        let segments = CellId::new(id).row.split("::");
        let mut entries = attack.axes.iter().zip(segments).flat_map(|(axis, segment)| {
            axis.iter()
                .filter(move |entry| entry.name == segment && entry.editions.contains(edition))
        });
        entries.find_map(|entry| entry.remedy).unwrap_or(attack.remedy)
    }
}
