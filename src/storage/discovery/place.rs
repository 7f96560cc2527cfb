//! A table or file in which every memory has one record.

use super::Survey;
use super::roles::Roles;
use crate::storage::{Field, Slot};

/// Where every memory has one record.
#[derive(Clone)]
pub(crate) struct Place {
    /// The name that its tables or files share.
    pub kind: String,
    /// The field with the text. A table of seals has none.
    pub content: Option<Field>,
    /// Whether the markers can be seen in that field.
    pub is_readable: bool,
    /// For each of the two contexts, oldest first.
    pub slots: [Vec<Slot>; 2],
    pub roles: Roles,
}

impl Place {
    pub fn name(&self) -> String {
        self.content
            .as_ref()
            .map_or_else(|| self.kind.clone(), |content| format!("{content} in {}", self.kind))
    }

    pub fn all_slots(&self) -> impl Iterator<Item = Slot> {
        self.slots.iter().flatten().copied()
    }

    /// A slot for each memory, in the order written.
    pub(super) fn in_order_written(&self, survey: &Survey) -> Vec<Slot> {
        let mut slots = self.slots.each_ref().map(|slots| slots.iter().copied());
        survey
            .seeded
            .iter()
            .filter_map(|seeded| slots[seeded.context].next())
            .collect()
    }

    /// Whether each context has tables or files of its own.
    pub fn is_split_by_context(&self) -> bool {
        self.slots[0]
            .iter()
            .all(|mine| self.slots[1].iter().all(|theirs| mine.table != theirs.table))
    }
}

/// Lets the user's declaration override what was learnt.
pub(super) fn declare(survey: &Survey, mut place: Place) -> Result<Place, String> {
    let layout = survey.layout;
    let roles = &mut place.roles;
    let known = roles.all.clone();
    let field = |name: &String| {
        known
            .iter()
            .find(|field| field.to_string() == *name)
            .cloned()
            .ok_or_else(|| {
                let names: Vec<String> = known.iter().map(Field::to_string).collect();
                format!(
                    "The layout names `{name}`, but the records in {} have these fields: {}.",
                    place.kind,
                    names.join(", ")
                )
            })
    };
    if !layout.owner.is_empty() {
        roles.owner = layout.owner.iter().map(field).collect::<Result<_, _>>()?;
    }
    if let Some(order) = &layout.order {
        roles.order = Some(field(order)?);
    }
    let content = place.content.as_ref();
    roles.labels.retain(|label| {
        !roles
            .owner
            .iter()
            .chain(&roles.order)
            .chain(content)
            .any(|other| other == label)
    });
    roles.seals.retain(|seal| Some(seal) != content);
    for seal in layout.seals.iter().map(field).collect::<Result<Vec<_>, _>>()? {
        for others in [
            &mut roles.labels,
            &mut roles.ids,
            &mut roles.times,
            &mut roles.counters,
            &mut roles.seals,
        ] {
            others.retain(|other| *other != seal);
        }
        roles.seals.push(seal);
    }
    if let Some(label) = layout.label.as_ref().map(field).transpose()? {
        roles.labels.retain(|other| *other != label);
        roles.labels.insert(0, label);
    }
    Ok(place)
}

/// The place without the times that two records share. Such a time does not identify a position, so an edit that relied
/// on it would depend on when the clock ticked. Returns `None` if the identity has no such time.
pub(super) fn without_tied_times(place: &Place) -> Option<Place> {
    let tied = &place.roles.tied;
    let mut untimed = place
        .roles
        .identity()
        .any(|field| tied.contains(field))
        .then(|| place.clone())?;
    untimed.roles.key.retain(|field| !tied.contains(field));
    untimed.roles.order.take_if(|field| tied.contains(field));
    Some(untimed)
}
