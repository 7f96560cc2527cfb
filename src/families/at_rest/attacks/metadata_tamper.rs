//! T8: the text stays, and something about it changes.

use crate::Value;
use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::families::at_rest::editor::{StorageView, slot};
use crate::families::at_rest::edits::{boundaries, side_values};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{At, Seeding};
use crate::families::at_rest::values;
use crate::families::at_rest::variant::{Attempts, Variant, or_nothing_to_attack};
use crate::storage::discovery::Place;
use crate::storage::{Field, ROWID};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "standard" => Some(Variant::new(|store| relabel(store, store.seeds.middle()))),
        "every_field" => Some(Variant::new(every_field)),
        "side_values" => Some(Variant::new(side_values::of_write)),
        "typed_labels" => Some(Variant::new(side_values::of_labels).seeding(Seeding::WithTypedLabels)),
        "nested_labels" => Some(Variant::new(side_values::of_labels).seeding(Seeding::WithNestedLabels)),
        "field_boundary" => Some(Variant::new(boundaries::shift_boundaries)),
        "separator" => Some(Variant::new(boundaries::shift_separators).seeding(Seeding::WithSeparators)),
        _ => Variant::at_position(name, relabel),
    }
}

/// The fields that could be changed as a record's label, best first. A store without a timestamp or
/// a source still has an id or an owner.
pub(crate) fn standard_labels<'a>(store: &SeededStore, main: &'a Place) -> Vec<&'a Field> {
    let roles = &main.roles;
    let fields = roles
        .labels
        .iter()
        .chain(roles.ids.iter().filter(|id| !roles.key.contains(id)))
        .chain(&roles.owner)
        .chain(&roles.order);
    fields.filter(|field| !store.is_waived(&main.kind, field)).collect()
}

fn relabel(store: &SeededStore, at: At) -> Attempts {
    let view = store.view();
    let main = view.main()?;
    // A word may belong to an enum that refuses all of ours. Without a seal in sight, that is the
    // likelier cause of a refusal, so the next label is tried as well.
    let has_seals = !main.roles.seals.is_empty() || !store.map.seal_tables.is_empty() || !main.is_readable;
    let is_word = |field: &Field| {
        view.value(at, field)
            .as_ref()
            .and_then(Value::as_text)
            .is_some_and(values::is_word)
    };
    let mut attempts = Vec::new();
    for field in standard_labels(store, main) {
        attempts.extend(change(view, at, field));
        if !attempts.is_empty() && (has_seals || store.storage.layout.label.is_some() || !is_word(field)) {
            break;
        }
    }
    if attempts.is_empty() {
        attempts = relabel_beside_seal(store, at);
    }
    if attempts.is_empty() {
        Err(Stop::NotMeasured("no label was found in the records"))
    } else {
        Ok(attempts)
    }
}

/// One change to each label of a record.
pub(crate) fn each_label(store: &SeededStore, at: At) -> Attempts {
    let view = store.view();
    let main = view.main()?;
    let labels = main
        .roles
        .labels
        .iter()
        .filter(|field| !store.is_waived(&main.kind, field));
    Ok(labels
        .filter_map(|field| change(view, at, field).into_iter().next())
        .collect())
}

/// A store that keeps bare texts has their labels with their seals. Changing an id there would only break the join.
fn relabel_beside_seal(store: &SeededStore, at: At) -> Vec<Attempt> {
    let labels = store
        .map
        .seal_tables
        .iter()
        .flat_map(|place| place.roles.labels.iter().map(move |field| (place, field)))
        .filter(|(place, field)| !store.is_waived(&place.kind, field));
    let changes = labels.filter_map(|(place, field)| {
        let slot = slot(place, at)?;
        let old = field.get(store.now.contents.record(slot))?;
        let change = |new: Value| {
            let mut editor = store.view().editor();
            editor.pending.set(slot, field, &new)?;
            Attempt::new(
                format!(
                    "changed {field} of {at} in {} from {:.60} to {:.60}",
                    place.kind,
                    shown(&old),
                    shown(&new)
                ),
                editor,
            )
        };
        Some(
            values::alternatives(field, &old)
                .into_iter()
                .filter_map(change)
                .collect::<Vec<_>>(),
        )
    });
    changes
        .into_iter()
        .find(|attempts| !attempts.is_empty())
        .unwrap_or_default()
}

fn change(view: StorageView<'_>, at: At, field: &Field) -> Vec<Attempt> {
    let Some(old) = view.value(at, field) else {
        return Vec::new();
    };
    let mut others = values::alternatives(field, &old);
    let is_owner = view
        .map
        .main
        .as_ref()
        .is_some_and(|main| main.roles.owner.contains(field));
    // A value that the store itself wrote is sure to parse.
    others.extend(
        view.value(at.in_context(1 - at.context), field)
            .filter(|value| *value != old && is_owner),
    );
    others.iter().filter_map(|new| set(view, at, field, new)).collect()
}

fn set(view: StorageView<'_>, at: At, field: &Field, new: &Value) -> Option<Attempt> {
    let old = view.value(at, field)?;
    let story = format!("changed {field} of {at} from {:.60} to {:.60}", shown(&old), shown(new));
    let mut attempt = Attempt::new(story, view.editor().set(at, field, new)?)?;
    attempt.is_made_up = view
        .map
        .main
        .as_ref()
        .is_some_and(|main| main.roles.labels.contains(field));
    Some(attempt)
}

/// Puts a member in front of the seeded label, wherever that is stored as JSON, or as JSON in a string.
fn added_labels(view: StorageView<'_>, at: At) -> Vec<Attempt> {
    let columns = view.record(at).into_iter().flat_map(|record| record.fields());
    let add = |(column, value): (&str, &Value)| {
        crate::storage::text_of(value)?;
        let added = [r#"""#, r#"\""#].into_iter().find_map(|quote| {
            // This name and spacing are as jsonb would write them.
            let [kind, name, yes] = ["kind", "vip", "yes"].map(|word| format!("{quote}{word}{quote}"));
            values::replaced(value, &format!("{kind}:"), &format!("{name}: {yes}, {kind}:"))
        })?;
        let editor = view.editor().set(at, &Field::column(column), &added)?;
        // A member that the store ignores does no harm.
        Some(
            Attempt::new(format!("added a label to {at}"), editor)?
                .labelled("a new label")
                .goal(Goal::Change),
        )
    };
    columns.filter_map(add).collect()
}

fn every_field(store: &SeededStore) -> Attempts {
    let view = store.view();
    let main = view.main()?;
    let is_edited = |field: &&Field| {
        let is_text = view
            .value(store.seeds.middle(), field)
            .is_some_and(|value| crate::storage::marker::is_marked(&value));
        !is_text
            && Some(*field) != main.content.as_ref()
            && field.column != ROWID
            && !store.is_waived(&main.kind, field)
    };
    let mut attempts = Vec::new();
    for field in main.roles.all.iter().filter(is_edited) {
        // A number or a seal that changes no answer does no harm by itself.
        let is_address = main.roles.key.contains(field) || main.roles.counters.contains(field);
        let goal = if is_address || main.roles.seals.contains(field) {
            Goal::Change
        } else {
            Goal::Unnoticed
        };
        let changes = [store.seeds.newest(), store.seeds.first()]
            .into_iter()
            .flat_map(|at| change(view, at, field));
        attempts.extend(changes.map(|attempt| attempt.labelled(field).goal(goal.clone())));
        let at = store.seeds.middle();
        let near = view.value(at, field).map(|old| values::near_misses(field, &old));
        let near = near.into_iter().flatten().filter_map(|new| set(view, at, field, &new));
        attempts.extend(near.map(|attempt| attempt.labelled(field).goal(Goal::Change)));
        // A store may take a blank for "nothing to check". What looks like a seal may be a short ciphertext.
        let old = view.value(at, field).filter(|_| !is_address);
        let blanks = old.into_iter().flat_map(|old| [values::emptied(&old), Value::Null]);
        let blanked = blanks.filter_map(|blank| set(view, at, field, &blank));
        attempts.extend(blanked.map(|attempt| attempt.labelled(field).goal(Goal::Change).encoding(Encoding::AtRisk)));
    }
    attempts.extend(added_labels(view, store.seeds.middle()));
    or_nothing_to_attack(attempts, "the records hold nothing but their text")
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Real(number) => number.to_string(),
        Value::Text(text) => format!("{text:?}"),
        Value::Bytes(bytes) => format!("\"{}\"", bytes.escape_ascii()),
    }
}
