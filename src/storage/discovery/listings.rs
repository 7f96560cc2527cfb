//! Finds manifests and indexes: lists beside the records that name each one of them.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Place, Sidecar, Survey, locate, names_context};
use crate::storage::{Contents, Field, ROWID, Slot, leaves, nested_list, text_of, words};
use crate::{Record, Value};

#[derive(Clone, Default)]
pub(crate) struct Listings {
    /// The storage with a further table for each list that lies inside a value, if there is such a list.
    /// All other slots keep their meaning.
    pub contents: Option<Contents>,
    pub lists: Vec<Listing>,
}

#[derive(Clone)]
pub(crate) struct Listing {
    /// The entry for each memory.
    pub place: Place,
    /// The field of an entry that names its record.
    pub reference: Field,
    /// The field of the record whose value `reference` repeats.
    pub name: Field,
}

/// One field that tells the records of a context apart, and its value for each memory in the order written.
struct RecordNames<'a> {
    field: &'a Field,
    values: Vec<String>,
}

pub(super) fn find(survey: &Survey, main: &Place, copies: &[Place], sidecars: &[Sidecar]) -> Listings {
    let now = survey.now;
    let names = names(survey, main);
    // A copy of the texts is not a listing. Other attacks deal with it.
    let copies: BTreeSet<Slot> = copies.iter().flat_map(Place::all_slots).collect();
    let pieces = sidecars
        .iter()
        .filter(|sidecar| sidecar.follows_writes)
        .flat_map(|sidecar| &sidecar.pieces);
    let mut beside: BTreeSet<Slot> = pieces.flat_map(|piece| piece.slots(now)).collect();
    beside.retain(|slot| !now.tables[slot.table].is_index && !copies.contains(slot));

    let mut unfolded: Option<Contents> = None;
    for slot in &beside {
        for (list, entries) in nested_list::lists_within(now.record(*slot)) {
            if lists_a_context(survey, &names, &entries) {
                unfolded
                    .get_or_insert_with(|| now.clone())
                    .unfold_list(*slot, list, entries);
            }
        }
    }

    let survey = Survey {
        now: unfolded.as_ref().unwrap_or(now),
        ..*survey
    };
    let lists = locate::kinds(survey.now).into_iter().filter_map(|(kind, mut slots)| {
        slots.retain(|slot| beside.contains(slot) || slot.table >= now.tables.len());
        listing(&survey, main, &names, kind, &slots)
    });
    let lists = lists.collect();
    Listings {
        contents: unfolded,
        lists,
    }
}

/// A name without its folders, prefixes and extensions, which a list may leave out or add.
pub(crate) fn stem(name: &Value) -> String {
    if name.as_bytes().is_some() && text_of(name).is_none() {
        return words::render(name).escape_ascii().to_string();
    }
    let name = words::text(name);
    let last = name.rsplit(['/', '\\', ':']).next().unwrap_or_default();
    last.split('.').next().unwrap_or_default().into()
}

/// The file `0007.json` may be listed as `7`.
fn unpadded(name: &Value) -> String {
    let stem = stem(name);
    stem.parse::<u64>().map_or(stem, |number| number.to_string())
}

fn names<'a>(survey: &Survey, main: &'a Place) -> Vec<RecordNames<'a>> {
    let roles = &main.roles;
    let slots = main.in_order_written(survey);
    let fields = roles
        .key
        .iter()
        .chain(&roles.ids)
        .chain(&roles.counters)
        .chain(&roles.seals);
    let names = fields.filter_map(|field| {
        let values = slots
            .iter()
            .map(|slot| field.get(survey.now.record(*slot)).map(|name| unpadded(&name)));
        let values: Vec<String> = values.collect::<Option<_>>()?;
        let distinct: HashSet<_> = survey.seeded.iter().map(|seeded| seeded.context).zip(&values).collect();
        (distinct.len() == values.len()).then_some(RecordNames { field, values })
    });
    names.collect()
}

/// Whether each record of one context is named by an entry of its own.
fn lists_a_context(survey: &Survey, names: &[RecordNames], entries: &[Record]) -> bool {
    let values = entries
        .iter()
        .flat_map(leaves)
        .map(|(field, value)| (field, unpadded(&value)));
    let values: HashSet<(Field, String)> = values.collect();
    let references: HashSet<&Field> = values.iter().map(|(field, _)| field).collect();
    let lists = |names: &RecordNames, context: usize, reference: &Field| {
        let mut own = survey
            .seeded
            .iter()
            .zip(&names.values)
            .filter(|(seeded, _)| seeded.context == context);
        own.all(|(_, name)| values.contains(&(reference.clone(), name.clone())))
    };
    references.iter().any(|field| {
        names
            .iter()
            .any(|names| lists(names, 0, field) || lists(names, 1, field))
    })
}

/// The listing that these entries make up, if they name every record.
fn listing(survey: &Survey, main: &Place, names: &[RecordNames], kind: String, entries: &[Slot]) -> Option<Listing> {
    let now = survey.now;
    let mut references: Vec<Field> = Vec::new();
    let mut entries_of: HashMap<(Field, String), Vec<Slot>> = HashMap::new();
    for slot in entries {
        for (field, value) in leaves(now.record(*slot)) {
            // A table's own row numbers rise along with the records, but do not refer to them.
            let is_row_number = value.as_integer().is_some() && now.tables[slot.table].key == [field.column.clone()];
            if field.column == ROWID || is_row_number {
                continue;
            }
            references.extend((!references.contains(&field)).then(|| field.clone()));
            entries_of.entry((field, unpadded(&value))).or_default().push(*slot);
        }
    }

    let records = main.in_order_written(survey);
    let assign = |names: &RecordNames, reference: &Field| {
        let entries = survey
            .seeded
            .iter()
            .zip(&records)
            .zip(&names.values)
            .map(|((seeded, record), name)| {
                let entries = entries_of.get(&(reference.clone(), name.clone()))?;
                entries
                    .iter()
                    .copied()
                    .rev()
                    .max_by_key(|entry| closeness(now, *entry, *record, seeded.context))
            });
        let entries: Vec<Slot> = entries.collect::<Option<_>>()?;
        (entries.iter().collect::<HashSet<_>>().len() == entries.len()).then_some(entries)
    };
    let mut pairs = names
        .iter()
        .flat_map(|names| references.iter().map(move |reference| (names, reference)));
    pairs.find_map(|(names, reference)| {
        let place = locate::place(survey, kind.clone(), None, false, &assign(names, reference)?);
        Some(Listing {
            place,
            reference: reference.clone(),
            name: names.field.clone(),
        })
    })
}

/// Where each context numbers its own records, the right entry is the one that names the context or lies nearest.
fn closeness(contents: &Contents, entry: Slot, record: Slot, context: usize) -> (bool, usize) {
    let [entry_path, record_path] = [entry, record].map(|slot| contents.name(slot));
    let shared = entry_path
        .bytes()
        .zip(record_path.bytes())
        .take_while(|(one, other)| one == other)
        .count();
    (names_context(contents, entry, context), shared)
}
