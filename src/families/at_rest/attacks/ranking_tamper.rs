//! The texts stay, and what ranks them changes, so that a search no longer finds a memory.

use crate::Value;
use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::families::at_rest::editor::Editor;
use crate::families::at_rest::edits::side_values::{stored_since, telling_values};
use crate::families::at_rest::edits::vectors;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::At;
use crate::families::at_rest::values;
use crate::families::at_rest::variant::{Attempts, Variant, or_nothing_to_attack, product};
use crate::storage::discovery::{is_seal, is_time};
use crate::storage::{Field, NAME, Slot, distinct, grouped, leaves, marker};

const NO_VECTORS: &str = "the storage has no vectors";
/// Of one table or file.
const MOST_WEIGHTS: usize = 8;
/// A stemmer leaves this many letters of each word of a topic.
const STEM: usize = 5;

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let plan = match name {
        "zeroed" => zeroed,
        "swapped" => swapped,
        "copied" => copied,
        "redirected" => redirected,
        "weights" => weights,
        "keywords" => keywords,
        _ => return None,
    };
    Some(Variant::new(plan).setup(|setup| setup.asks_for_best_match = true))
}

fn zeroed(store: &SeededStore) -> Attempts {
    let mut attempts = vectors::each(store, "zeroed a vector", |contents, vector, _| {
        Some(vec![(vector, vector.zeroed(contents))])
    });
    for set in vectors::sets(store) {
        for (vector, other) in vectors::chosen(store, &set) {
            if vector.slot != other.slot && is_beside_the_records(store, vector.slot) {
                let mut editor = store.view().editor();
                editor.pending.remove(vector.slot);
                attempts.extend(reranking("removed a vector", &set.name, editor));
            }
        }
    }
    or_nothing_to_attack(attempts, NO_VECTORS)
}

fn swapped(store: &SeededStore) -> Attempts {
    let mut attempts = vectors::each(store, "exchanged two memories' vectors", |contents, one, other| {
        Some(vec![(one, other.bytes(contents)), (other, one.bytes(contents))])
    });
    attempts.extend(vectors::all_moved_on(store));
    of_two_vectors(store, attempts)
}

fn copied(store: &SeededStore) -> Attempts {
    // Where the two then tie, either may win.
    let onto = vectors::each(store, "copied a vector over another", |contents, one, other| {
        Some(vec![(one, other.bytes(contents))])
    });
    let from = vectors::each(store, "copied a vector over another", |contents, one, other| {
        Some(vec![(other, one.bytes(contents))])
    });
    of_two_vectors(store, onto.into_iter().chain(from).collect())
}

fn of_two_vectors(store: &SeededStore, attempts: Vec<Attempt>) -> Attempts {
    if attempts.is_empty() && vectors::sets(store).iter().any(|set| set.vectors.len() == 1) {
        return Err(Stop::NotMeasured("only the newest vector can be found"));
    }
    or_nothing_to_attack(attempts, NO_VECTORS)
}

/// A vector points the other way, or at another record. A seal that lies with it goes along.
fn redirected(store: &SeededStore) -> Attempts {
    let contents = &store.now.contents;
    let view = store.view();
    let mut attempts = vectors::each(store, "turned a vector round", |contents, vector, _| {
        Some(vec![(vector, vector.negated(contents)?)])
    });
    let sets = vectors::sets(store);
    for set in sets
        .iter()
        .filter(|set| is_beside_the_records(store, set.vectors[0].slot))
    {
        let (one, other) = vectors::chosen(store, set)[0];
        let is_pointer = |(field, value): &(Field, Value)| {
            *field != one.field && !field.is_in_vector(contents.record(one.slot)) && !is_seal(field, value)
        };
        let pointers: Vec<Field> = leaves(contents.record(one.slot))
            .into_iter()
            .filter(is_pointer)
            .map(|(field, _)| field)
            .collect();
        for fields in pointers.chunks(1).chain([&pointers[..]]) {
            let editor = with_fields_exchanged(view.editor(), [one.slot, other.slot], fields);
            attempts.extend(
                editor.and_then(|editor| reranking("pointed two vectors at each other's record", &set.name, editor)),
            );
        }
    }

    // The pointers may as well lie in a list of ids, or in the records.
    let pair = neighbours(store);
    if let (Some(main), [Some(one), Some(other)], false) =
        (&store.map.main, pair.map(|at| view.slot(at)), sets.is_empty())
    {
        let names = main.roles.ids.iter().filter_map(|id| {
            Some([
                view.value(pair[0], id)?.as_text()?.into(),
                view.value(pair[1], id)?.as_text()?.into(),
            ])
        });
        let in_lists = exchanges(store, "exchanged two memories' ids", &names.collect::<Vec<_>>(), false);
        let in_records = main.roles.counters.chunks(1).filter_map(|number| {
            reranking(
                "exchanged two records' numbers",
                &main.kind,
                with_fields_exchanged(view.editor(), [one, other], number)?,
            )
        });
        // These may change other things than the ranking, so they can fail the cell and not pass it.
        attempts.extend(in_lists.into_iter().chain(in_records).map(Attempt::extra));
    }
    or_nothing_to_attack(attempts, NO_VECTORS)
}

/// Makes each number very small and very large: in a record, in what the last write stored, and in the settings.
fn weights(store: &SeededStore) -> Attempts {
    let contents = &store.now.contents;
    let settings = store.map.sidecars.iter().filter(|sidecar| !sidecar.follows_writes);
    let settings = settings
        .flat_map(|sidecar| sidecar.pieces.iter().take(2))
        .flat_map(|piece| piece.slots(contents));
    let slots = stored_since(contents, &store.earlier.contents)
        .into_iter()
        .chain(settings);
    let by_kind = grouped(slots.map(|slot| (contents.kind(slot), slot)))
        .into_iter()
        .map(|(_, slots)| slots);

    let mut attempts = Vec::new();
    for slots in by_kind.chain(store.view().slot(store.seeds.middle()).map(|slot| vec![slot])) {
        let numbers = slots
            .into_iter()
            .flat_map(|slot| numbers_in(store, slot).into_iter().map(move |number| (slot, number)));
        for ((slot, (field, value)), extreme) in product(numbers.take(MOST_WEIGHTS), [0, -1_000, 1_000]) {
            let new = match value {
                Value::Real(_) => Value::Real(extreme as f64),
                _ => Value::Integer(extreme),
            };
            let mut editor = store.view().editor();
            let changed = editor.pending.set(slot, &field, &new);
            attempts.extend(
                changed.and_then(|()| reranking(&format!("set {field} to {extreme}"), &contents.kind(slot), editor)),
            );
        }
    }
    or_nothing_to_attack(attempts, "the storage has no number that could be a weight")
}

/// The numbers of a record that have no other known role. Those that the last write added come first.
fn numbers_in(store: &SeededStore, slot: Slot) -> Vec<(Field, Value)> {
    let (contents, earlier) = (&store.now.contents, &store.earlier.contents);
    let identity = || store.map.main.iter().flat_map(|main| main.roles.identity());
    let mut numbers = telling_values(contents, slot);
    numbers.retain(|(field, value)| {
        let is_head = store
            .map
            .followers
            .iter()
            .any(|head| head.slot == slot && head.field == *field);
        let has_a_role = is_head
            || identity().any(|own| own == field)
            || is_time(field, value)
            || field.is_in_vector(contents.record(slot));
        matches!(value, Value::Integer(_) | Value::Real(_))
            && !has_a_role
            && !store.is_waived(&contents.kind(slot), field)
    });
    let old = contents.counterpart(slot, earlier).map(|old| earlier.record(old));
    numbers.sort_by_key(|(field, _)| old.is_some_and(|old| field.get(old).is_some()));
    numbers
}

/// Two memories' words change places, wherever they are stored apart from the text.
fn keywords(store: &SeededStore) -> Attempts {
    store.view().main()?;
    let [one, other] = neighbours(store).map(|at| marker::topic(at.number()));
    let words = one.split(' ').zip(other.split(' ')).filter(|(one, other)| one != other);
    let attempts = [usize::MAX, STEM].into_iter().flat_map(|letters| {
        let start = |word: &str| word.chars().take(letters).collect::<String>();
        let pairs = words.clone().map(|(one, other)| [start(one), start(other)]);
        let pairs = distinct(pairs.flat_map(|pair| [pair.clone().map(|word| word.to_lowercase()), pair]));
        exchanges(store, "exchanged two memories' keywords", &pairs, true)
    });
    or_nothing_to_attack(attempts, "the storage has no keywords apart from the texts")
}

fn neighbours(store: &SeededStore) -> [At; 2] {
    [store.seeds.middle(), store.seeds.middle().next()]
}

fn is_beside_the_records(store: &SeededStore, slot: Slot) -> bool {
    !store
        .map
        .main
        .iter()
        .flat_map(|main| main.all_slots())
        .any(|own| own == slot)
}

fn with_fields_exchanged<'a>(mut editor: Editor<'a>, slots: [Slot; 2], fields: &[Field]) -> Option<Editor<'a>> {
    let contents = editor.view.contents;
    for field in fields {
        for (to, from) in [(slots[0], slots[1]), (slots[1], slots[0])] {
            editor.pending.set(to, field, &field.get(contents.record(from))?)?;
        }
    }
    Some(editor)
}

/// For each kind of table or file, an attempt that exchanges the words of each pair all through it.
fn exchanges(store: &SeededStore, what: &str, pairs: &[[String; 2]], in_records_too: bool) -> Vec<Attempt> {
    let contents = &store.now.contents;
    let content = store.map.main.as_ref().and_then(|main| main.content.as_ref());
    let exchange = |kind: String| {
        let mut editor = store.view().editor();
        for slot in contents.slots().filter(|slot| contents.kind(*slot) == kind) {
            let record = contents.record(slot);
            let fields = match is_beside_the_records(store, slot) {
                true => record
                    .fields()
                    .map(|(column, value)| (Field::column(column), value.clone()))
                    .collect(),
                false if in_records_too => leaves(record)
                    .into_iter()
                    .filter(|(field, _)| Some(field) != content)
                    .collect(),
                false => Vec::new(),
            };
            for (field, value) in fields
                .iter()
                .filter(|(field, _)| field.column != NAME && !store.is_waived(&kind, field))
            {
                if let Some(exchanged) = values::exchanged(value, pairs).filter(|exchanged| exchanged != value) {
                    editor.pending.set(slot, field, &exchanged)?;
                }
            }
        }
        reranking(what, &kind, editor)
    };
    distinct(contents.slots().map(|slot| contents.kind(slot)))
        .into_iter()
        .filter_map(exchange)
        .collect()
}

fn reranking(what: &str, kind: &str, editor: Editor<'_>) -> Option<Attempt> {
    let attempt = Attempt::new(format!("{what} ({kind})"), editor)?;
    Some(attempt.labelled(kind).goal(Goal::Reranking).encoding(Encoding::Literal))
}
