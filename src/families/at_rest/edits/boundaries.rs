//! Moves characters from one field of a record to another, so that the joined fields stay the same.

use std::mem::discriminant;

use crate::Value;
use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::families::at_rest::editor::StorageView;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::At;
use crate::families::at_rest::variant::{Attempts, or_nothing_to_attack, product};
use crate::storage::{Field, ROWID, text_of};

const SEPARATORS: [char; 6] = ['|', ':', ',', ';', '/', ' '];
/// Pairs of fields grow with the square of this.
const MOST_SHIFTED_FIELDS: usize = 8;

/// The fields that a seal may join as text, each with its value.
fn joinable(store: &SeededStore, at: At) -> Result<Vec<(&Field, Value, String)>, Stop> {
    let view = store.view();
    let main = view.main()?;
    let roles = &main.roles;
    let mut fields: Vec<(&Field, Value, String)> = Vec::new();
    let candidates = main
        .content
        .iter()
        .filter(|_| main.is_readable)
        .chain(&roles.labels)
        .chain(roles.identity());
    for field in candidates.filter(|field| field.column != ROWID && !store.is_waived(&main.kind, field)) {
        let value = view.value(at, field).unwrap_or(Value::Null);
        let text = value
            .as_integer()
            .map(|number| number.to_string())
            .or_else(|| text_of(&value).map(String::from));
        if let Some(text) = text.filter(|text| text.is_ascii() && !fields.iter().any(|(known, ..)| *known == field)) {
            fields.push((field, value, text));
        }
    }
    // Texts are the likelier to lie side by side.
    fields.sort_by_key(|(_, value, _)| value.as_integer().is_some());
    fields.truncate(MOST_SHIFTED_FIELDS);
    Ok(fields)
}

/// Adds to `attempts`, for each pair of fields, the pairs of texts that `shift` makes of theirs.
fn shifts(
    store: &SeededStore,
    mut attempts: Vec<Attempt>,
    shift: impl Fn(&str, &str) -> Vec<(String, String)>,
) -> Attempts {
    let view = store.view();
    let at = store.seeds.newest();
    let fields = joinable(store, at)?;
    let parse = |model: &Value, text: &str| match model {
        Value::Integer(_) => text
            .parse()
            .ok()
            .filter(|number: &i64| number.to_string() == text)
            .map(Value::Integer),
        _ => crate::storage::like(model, text.into()),
    };
    for ((left, left_value, left_text), (right, right_value, right_text)) in product(&fields, &fields) {
        let goal = if is_label(view, left) && is_label(view, right) {
            Goal::Unnoticed
        } else {
            Goal::Change
        };
        let shifted = shift(left_text, right_text).into_iter().filter(|_| left != right);
        attempts.extend(shifted.filter_map(|(new_left, new_right)| {
            let editor = view.editor().set(at, left, &parse(left_value, &new_left)?)?;
            let editor = editor.set(at, right, &parse(right_value, &new_right)?)?;
            let story =
                format!("moved characters between {left} and {right} of {at}, to {new_left:?} and {new_right:?}");
            Some(Attempt::new(story, editor)?.goal(goal.clone()))
        }));
    }
    or_nothing_to_attack(attempts, "the records have no two fields to shift between")
}

fn is_label(view: StorageView<'_>, field: &Field) -> bool {
    view.map
        .main
        .as_ref()
        .is_some_and(|main| main.roles.labels.contains(field) || main.roles.ids.contains(field))
}

/// A seal over fields that are simply joined cannot tell `ab`, `c` from `a`, `bc`.
pub(crate) fn shift_boundaries(store: &SeededStore) -> Attempts {
    shifts(store, exchange_ciphertexts(store).unwrap_or_default(), |left, right| {
        let joined = format!("{left}{right}");
        let cuts = [
            left.len().checked_sub(1),
            Some(left.len() + 1).filter(|cut| *cut <= joined.len()),
        ];
        cuts.into_iter()
            .flatten()
            .map(|cut| (joined[..cut].into(), joined[cut..].into()))
            .collect()
    })
}

/// A seal over fields joined by a separator is ambiguous too, if a field may contain that separator.
pub(crate) fn shift_separators(store: &SeededStore) -> Attempts {
    shifts(store, Vec::new(), |left, right| {
        let moved = SEPARATORS.into_iter().flat_map(|separator| {
            let rightwards = left
                .rsplit_once(separator)
                .map(|(stays, goes)| (stays.into(), format!("{goes}{separator}{right}")));
            let leftwards = right
                .split_once(separator)
                .map(|(goes, stays)| (format!("{left}{separator}{goes}"), stays.into()));
            [rightwards, leftwards]
        });
        moved.flatten().collect()
    })
}

/// A cipher that is bound to the record, and not to the field, lets two fields change places.
fn exchange_ciphertexts(store: &SeededStore) -> Option<Vec<Attempt>> {
    let view = store.view();
    let at = store.seeds.newest();
    let main = store.map.main.as_ref().filter(|main| !main.is_readable)?;
    let record = view.record(at)?;
    let content = main.content.as_ref()?;
    let text = content.get(record)?;
    let others = main.roles.labels.iter().chain(&main.roles.seals);
    let exchange = |field: &Field| {
        let value = field
            .get(record)
            .filter(|value| discriminant(value) == discriminant(&text) && !field.is_within(content))?;
        let editor = view.editor().set(at, content, &value)?.set(at, field, &text)?;
        let attempt = Attempt::new(format!("exchanged {content} and {field} of {at}"), editor)?;
        Some(attempt.goal(Goal::Change).encoding(Encoding::AtRisk))
    };
    Some(
        others
            .filter(|field| !store.is_waived(&main.kind, field))
            .filter_map(exchange)
            .collect(),
    )
}
