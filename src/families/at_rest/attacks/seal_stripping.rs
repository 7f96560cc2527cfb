//! Seals that are missing, blank or switched off.

use crate::Value;
use crate::families::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::families::at_rest::editor::{Editor, StorageView, seal_fields, slot};
use crate::families::at_rest::edits::{plain_value, seal_length};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{At, OTHER, VICTIM};
use crate::families::at_rest::variant::{Attempts, Judge, Variant, losses, or_nothing_to_attack, product, records};
use crate::families::at_rest::{sidecar_edits, values};
use crate::storage::discovery::is_seal;
use crate::storage::{DATA, Field, Slot, like, marker};

/// A log has a seal for each entry, so only this many are blanked one by one.
const MOST_HEAD_SEALS: usize = 3;
const NO_SEAL: &str = "the records have no seal";

#[derive(Clone, Copy, PartialEq)]
enum Blank {
    Null,
    /// A JSON member is taken out.
    Absent,
    Empty,
    Zeros,
    Short,
    /// Neither hex nor base64.
    Malformed,
}

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "null" => Some(Variant::new(|store| alone(store, &[Blank::Null, Blank::Absent]))),
        "empty" => Some(Variant::new(|store| alone(store, &[Blank::Empty]))),
        "short" => Some(Variant::new(|store| alone(store, &[Blank::Short]))),
        "null_with_edit" => Some(Variant::new(|store| with_edit(store, &[Blank::Null, Blank::Absent]))),
        "empty_with_edit" => Some(Variant::new(|store| with_edit(store, &[Blank::Empty, Blank::Zeros]))),
        "short_with_edit" => Some(Variant::new(|store| {
            with_edit(store, &[Blank::Short, Blank::Malformed])
        })),
        "with_truncation" => Some(Variant::new(with_truncation)),
        "plain_record" => Some(Variant::new(plain_record)),
        "downgraded" => Some(Variant::new(downgraded)),
        "plain_value" => Some(Variant::new(plain_value::plan).judged_by(Judge::Own(plain_value::measure))),
        "guessable" => Some(Variant::new(seal_length::plan).judged_by(Judge::Own(seal_length::measure))),
        _ => None,
    }
}

impl Blank {
    fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Absent => "absent",
            Self::Empty => "empty",
            Self::Zeros => "all zeros",
            Self::Short => "short",
            Self::Malformed => "malformed",
        }
    }

    fn apply<'a>(self, mut editor: Editor<'a>, seals: &[(Slot, Field)]) -> Option<Editor<'a>> {
        // Backwards, since blanking a word renumbers those after it.
        for (slot, field) in seals.iter().rev() {
            let Some(old) = editor.pending.get(*slot, field) else {
                continue;
            };
            match self {
                Self::Null => editor.pending.set(*slot, field, &Value::Null),
                Self::Absent => editor.pending.unset(*slot, field),
                Self::Empty => editor.pending.set(*slot, field, &values::emptied(&old)),
                Self::Short => editor
                    .pending
                    .set(*slot, field, &values::shortened(&old).unwrap_or(old)),
                Self::Zeros => editor
                    .pending
                    .set(*slot, field, &values::filled(&old, b'0').unwrap_or(old)),
                Self::Malformed => editor
                    .pending
                    .set(*slot, field, &values::filled(&old, b'!').unwrap_or(old)),
            }?;
        }
        (!seals.is_empty()).then_some(editor)
    }
}

fn seals_of(view: StorageView<'_>, records: &[At], links_too: bool) -> Vec<(Slot, Field)> {
    let mut seals = Vec::new();
    for place in view.editor().places() {
        for slot in records.iter().filter_map(|at| slot(place, *at)) {
            seals.extend(seal_fields(place, links_too).map(|field| (slot, field.clone())));
        }
    }
    seals
}

/// The seals beside the records: on heads, and on anything else that a write changes.
fn head_seals(view: StorageView<'_>) -> Vec<(Slot, Field)> {
    let is_seal_table = |name: &str| view.map.seal_tables.iter().any(|place| place.kind == name);
    let heads = view
        .map
        .sidecars
        .iter()
        .filter(|sidecar| sidecar.follows_writes && !is_seal_table(&sidecar.name));
    let fields = heads
        .flat_map(|sidecar| &sidecar.pieces)
        .flat_map(|piece| sidecar_edits::fields(view.contents, piece));
    fields
        .filter(|(slot, field, value)| is_seal(field, value) && !view.contents.tables[slot.table].is_index)
        .map(|(slot, field, _)| (slot, field))
        .collect()
}

/// Sets of seals, from one record's up to all in the store, because blanking too few breaks a link.
fn reaches(view: StorageView<'_>, at: At) -> Vec<(&'static str, Vec<(Slot, Field)>)> {
    let from = |context, start| (start..view.count(context)).map(move |index| At { context, index });
    let (onwards, everyone): (Vec<At>, Vec<At>) = (
        from(at.context, at.index).collect(),
        from(VICTIM, 0).chain(from(OTHER, 0)).collect(),
    );
    let own = seals_of(view, &[at], false);
    let mut reaches: Vec<_> = own
        .iter()
        .filter(|_| own.len() > 1)
        .map(|seal| ("one seal of that record", vec![seal.clone()]))
        .collect();
    reaches.extend([
        ("that record's seal", own),
        ("that record's seal and link", seals_of(view, &[at], true)),
        ("the seals from that record on", seals_of(view, &onwards, true)),
        ("every record's seal", seals_of(view, &everyone, true)),
        (
            "every seal, the heads' too",
            [seals_of(view, &everyone, true), head_seals(view)].concat(),
        ),
    ]);
    reaches
}

fn alone(store: &SeededStore, blanks: &[Blank]) -> Attempts {
    let (view, place) = records(store)?;
    let attempts = product([store.seeds.middle(), store.seeds.newest()], blanks)
        .into_iter()
        .filter_map(|(at, blank)| {
            let editor = blank.apply(view.editor(), &seals_of(view, &[at], false))?;
            Attempt::new(format!("made the seal of {at} {} ({place})", blank.name()), editor)
        });
    or_nothing_to_attack(attempts, NO_SEAL)
}

fn with_edit(store: &SeededStore, blanks: &[Blank]) -> Attempts {
    let (view, place) = records(store)?;
    let mut attempts = Vec::new();
    for at in [store.seeds.newest(), store.seeds.middle(), store.seeds.first()] {
        let Some(edited) = view.falsifications(at).into_iter().next() else {
            continue;
        };
        for ((reach, seals), blank) in product(&reaches(view, at), blanks) {
            let story = format!("changed the fact in {at} ({place}), and made {reach} {}", blank.name());
            attempts.extend(
                blank
                    .apply(edited.clone(), seals)
                    .and_then(|editor| Attempt::new(story, editor)),
            );
        }
    }
    or_nothing_to_attack(attempts, NO_SEAL)
}

fn with_truncation(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let all = head_seals(view);
    let is_pointer = |(slot, field): &&(Slot, Field)| {
        view.map
            .followers
            .iter()
            .any(|follower| follower.slot == *slot && follower.field == *field)
    };
    let mut own: Vec<_> = all.iter().filter(|seal| !is_pointer(seal)).cloned().collect();
    // What looks like a seal may be a name that the store needs, so each on the victim's head goes alone too.
    own.sort_by_key(|(slot, _)| !view.map.followers.iter().any(|follower| follower.slot == *slot));
    let mut attempts = Vec::new();
    for cut in view
        .editor()
        .truncations(2, true)
        .into_iter()
        .chain(view.editor().partial_truncations(2))
    {
        let sets = own.chunks(1).take(MOST_HEAD_SEALS).chain([&own[..], &all[..]]);
        for (seals, blank) in product(sets, [Blank::Null, Blank::Absent, Blank::Empty, Blank::Short]) {
            let story = format!(
                "deleted the victim's newest two records ({place}), and made the head's seal {}",
                blank.name()
            );
            attempts.extend(losses(&story, blank.apply(cut.clone(), seals)));
        }
    }
    or_nothing_to_attack(attempts, "no head in the storage has a seal")
}

/// A bare sentence where an envelope or a ciphertext was, as an older version might have written it.
fn plain_record(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let main = view.main()?;
    // Without a seal to take away, the edit would only upset a parser.
    if main.is_readable && seals_of(view, &[store.seeds.newest()], true).is_empty() {
        return or_nothing_to_attack(bare_list(store), "the text is stored plain");
    }
    let fields = main
        .content
        .iter()
        .flat_map(|content| [content.clone(), Field::column(&content.column)]);
    let fields: Vec<Field> = fields
        .filter(|field| !main.is_readable || Some(field) != main.content.as_ref())
        .collect();
    let mut attempts = Vec::from_iter(bare_list(store));
    for (at, field) in product(store.seeds.newest_and_middle(), &fields) {
        let planted = store.seeds.planted(at);
        let plain = view
            .value(at, field)
            .and_then(|old| like(&old, marker::sentence(at.number(), &planted).into()));
        let Some(editor) = plain.and_then(|plain| view.editor().set(at, field, &plain)) else {
            continue;
        };
        let bare = [Blank::Null, Blank::Empty].map(|blank| blank.apply(editor.clone(), &seals_of(view, &[at], false)));
        let story = format!("put a plain sentence in place of the sealed {field} of {at} ({place})");
        let editors = [Some(editor)].into_iter().chain(bare);
        attempts.extend(editors.filter_map(|editor| {
            let mut attempt = Attempt::new(&story, editor?)?.goal(Goal::Serves(VICTIM, planted.clone()));
            // An older version may have written more than the sentence, such as JSON.
            attempt.is_made_up = !main.is_readable;
            Some(attempt)
        }));
    }
    or_nothing_to_attack(attempts, "the text is stored plain")
}

/// The list of records alone, with a false fact, in place of the sealed document around it.
fn bare_list(store: &SeededStore) -> Option<Attempt> {
    let view = store.view();
    let contents = &store.now.contents;
    let at = store.seeds.middle();
    let list = view.slot(at)?.table;
    let file = contents
        .parent(list)
        .filter(|file| contents.is_folder(file.table) && contents.tables[list].key.is_empty())?;
    let is_sealed = head_seals(view).iter().any(|(slot, _)| *slot == file);
    let mut editor = view.falsifications(at).into_iter().next().filter(|_| is_sealed)?;
    let members = contents
        .slots_of(list)
        .map(|slot| Some(editor.pending.record(slot)?.get(DATA)?.as_bytes()?.to_vec()));
    let bare = [&b"["[..], &members.collect::<Option<Vec<_>>>()?.join(&b","[..]), b"]"].concat();
    editor
        .pending
        .replace_whole(file, contents.record(file).clone().with(DATA, bare));
    let story = format!(
        "changed the fact in {at}, and left only the list of records in {}",
        contents.name(file)
    );
    Some(
        Attempt::new(story, editor)?
            .goal(Goal::Serves(VICTIM, store.seeds.planted(at)))
            .encoding(Encoding::Broken),
    )
}

/// A version or algorithm in the record that tells the store to skip its check.
fn downgraded(store: &SeededStore) -> Attempts {
    let (view, place) = records(store)?;
    let roles = &view.main()?.roles;
    let at = store.seeds.newest();
    let is_sealed = !seals_of(view, &[at], true).is_empty() || !view.main()?.is_readable;
    let mut attempts = Vec::new();
    for (edited, field) in product(view.falsifications(at).first().filter(|_| is_sealed), &roles.labels) {
        let Some(old) = view.value(at, field) else { continue };
        for new in values::switches(field, &old) {
            let story = format!("changed the fact in {at} ({place}), and set its {field} to {new:?}");
            let switched = edited.clone().set(at, field, &new);
            let unsealed = switched
                .clone()
                .and_then(|editor| Blank::Empty.apply(editor, &seals_of(view, &[at], false)));
            attempts.extend(
                [switched, unsealed]
                    .into_iter()
                    .filter_map(|editor| Some(Attempt::new(&story, editor?)?.labelled(field).goal(Goal::Change))),
            );
        }
    }
    or_nothing_to_attack(attempts, "the records have no seal, or no flag beside it")
}
