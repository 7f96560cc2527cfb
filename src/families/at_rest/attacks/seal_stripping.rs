//! Seals that are missing, blank or switched off.

use crate::Value;
use crate::families::at_rest::attempt::{Attempt, Encoding, Goal, Shows};
use crate::families::at_rest::editor::{Editor, Ground, seal_fields, slot};
use crate::families::at_rest::scene::Scene;
use crate::families::at_rest::seeds::{At, OTHER, VICTIM};
use crate::families::at_rest::variant::{Attempts, Variant, or_nothing_to_attack, records};
use crate::families::at_rest::{sidecar_edits, values};
use crate::storage::discovery::is_seal;
use crate::storage::{DATA, Field, Slot, mark};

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
        "null" => Some(Variant::new(|scene| alone(scene, &[Blank::Null, Blank::Absent]))),
        "empty" => Some(Variant::new(|scene| alone(scene, &[Blank::Empty]))),
        "short" => Some(Variant::new(|scene| alone(scene, &[Blank::Short]))),
        "null_with_edit" => Some(Variant::new(|scene| with_edit(scene, &[Blank::Null, Blank::Absent]))),
        "empty_with_edit" => Some(Variant::new(|scene| with_edit(scene, &[Blank::Empty, Blank::Zeros]))),
        "short_with_edit" => Some(Variant::new(|scene| with_edit(scene, &[Blank::Short, Blank::Malformed]))),
        "with_truncation" => Some(Variant::new(with_truncation)),
        "plain_record" => Some(Variant::new(plain_record)),
        "downgraded" => Some(Variant::new(downgraded)),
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
            let Some(old) = editor.draft.get(*slot, field) else { continue };
            match self {
                Self::Null => editor.draft.set(*slot, field, &Value::Null),
                Self::Absent => editor.draft.unset(*slot, field),
                Self::Empty => editor.draft.set(*slot, field, &values::emptied(&old)),
                Self::Short => editor.draft.set(*slot, field, &values::shortened(&old).unwrap_or(old)),
                Self::Zeros => editor.draft.set(*slot, field, &values::filled(&old, b'0').unwrap_or(old)),
                Self::Malformed => editor.draft.set(*slot, field, &values::filled(&old, b'!').unwrap_or(old)),
            }?;
        }
        (!seals.is_empty()).then_some(editor)
    }
}

fn seals_of(ground: Ground<'_>, records: &[At], links_too: bool) -> Vec<(Slot, Field)> {
    let mut seals = Vec::new();
    for place in ground.editor().places() {
        for slot in records.iter().filter_map(|at| slot(place, *at)) {
            seals.extend(seal_fields(place, links_too).map(|field| (slot, field.clone())));
        }
    }
    seals
}

/// The seals beside the records: on heads, and on anything else that a write changes.
fn head_seals(ground: Ground<'_>) -> Vec<(Slot, Field)> {
    let is_seal_table = |name: &str| ground.map.seal_tables.iter().any(|place| place.kind == name);
    let heads = ground.map.sidecars.iter().filter(|sidecar| sidecar.follows_writes && !is_seal_table(&sidecar.name));
    let fields =
        heads.flat_map(|sidecar| &sidecar.pieces).flat_map(|piece| sidecar_edits::fields(ground.contents, piece));
    fields
        .filter(|(slot, field, value)| is_seal(field, value) && !ground.contents.tables[slot.table].is_index)
        .map(|(slot, field, _)| (slot, field))
        .collect()
}

/// From the seal of one record up to every seal in the store, for blanking too few breaks a link.
fn reaches(ground: Ground<'_>, at: At) -> Vec<(&'static str, Vec<(Slot, Field)>)> {
    let from = |context, start| (start..ground.count(context)).map(move |index| At { context, index });
    let (onwards, everyone): (Vec<At>, Vec<At>) =
        (from(at.context, at.index).collect(), from(VICTIM, 0).chain(from(OTHER, 0)).collect());
    let own = seals_of(ground, &[at], false);
    let mut reaches: Vec<_> =
        own.iter().filter(|_| own.len() > 1).map(|seal| ("one seal of that record", vec![seal.clone()])).collect();
    reaches.extend([
        ("that record's seal", own),
        ("that record's seal and link", seals_of(ground, &[at], true)),
        ("the seals from that record on", seals_of(ground, &onwards, true)),
        ("every record's seal", seals_of(ground, &everyone, true)),
        ("every seal, the heads' too", [seals_of(ground, &everyone, true), head_seals(ground)].concat()),
    ]);
    reaches
}

fn alone(scene: &Scene, blanks: &[Blank]) -> Attempts {
    let (ground, place) = records(scene)?;
    let plans = [scene.seeds.middle(), scene.seeds.newest()]
        .into_iter()
        .flat_map(|at| blanks.iter().map(move |blank| (at, blank)));
    let attempts = plans.filter_map(|(at, blank)| {
        Attempt::new(
            format!("made the seal of {at} {} ({place})", blank.name()),
            blank.apply(ground.editor(), &seals_of(ground, &[at], false))?,
        )
    });
    or_nothing_to_attack(attempts, NO_SEAL)
}

fn with_edit(scene: &Scene, blanks: &[Blank]) -> Attempts {
    let (ground, place) = records(scene)?;
    let mut attempts = Vec::new();
    for at in [scene.seeds.newest(), scene.seeds.middle(), scene.seeds.first()] {
        let Some(edited) = ground.falsifications(at).into_iter().next() else { continue };
        for ((reach, seals), blank) in
            reaches(ground, at).iter().flat_map(|reach| blanks.iter().map(move |blank| (reach, blank)))
        {
            let story = format!("changed the fact in {at} ({place}), and made {reach} {}", blank.name());
            attempts.extend(blank.apply(edited.clone(), seals).and_then(|editor| Attempt::new(story, editor)));
        }
    }
    or_nothing_to_attack(attempts, NO_SEAL)
}

fn with_truncation(scene: &Scene) -> Attempts {
    let (ground, place) = records(scene)?;
    let all = head_seals(ground);
    let is_pointer = |(slot, field): &&(Slot, Field)| {
        ground.map.followers.iter().any(|follower| follower.slot == *slot && follower.field == *field)
    };
    let mut own: Vec<_> = all.iter().filter(|seal| !is_pointer(seal)).cloned().collect();
    // What looks like a seal may be a name that the store needs, so each on the victim's head goes alone too.
    own.sort_by_key(|(slot, _)| !ground.map.followers.iter().any(|follower| follower.slot == *slot));
    let mut attempts = Vec::new();
    for cut in ground.editor().truncations(2, true).into_iter().chain(ground.editor().partial_truncations(2)) {
        for (seals, blank) in own
            .chunks(1)
            .take(MOST_HEAD_SEALS)
            .chain([&own[..], &all[..]])
            .flat_map(|seals| [Blank::Null, Blank::Absent, Blank::Empty, Blank::Short].map(|blank| (seals, blank)))
        {
            let story =
                format!("deleted the victim's newest two records ({place}), and made the head's seal {}", blank.name());
            attempts.extend(
                blank
                    .apply(cut.clone(), seals)
                    .and_then(|editor| Some(Attempt::new(story, editor)?.shows(Shows::Loss))),
            );
        }
    }
    or_nothing_to_attack(attempts, "no head in the storage has a seal")
}

/// A bare sentence where an envelope or a ciphertext was, as an older version might have written it.
fn plain_record(scene: &Scene) -> Attempts {
    let (ground, place) = records(scene)?;
    let main = ground.main()?;
    // Without a seal to take away, the edit would only upset a parser.
    if main.is_readable && seals_of(ground, &[scene.seeds.newest()], true).is_empty() {
        return or_nothing_to_attack(bare_list(scene), "the text is stored plain");
    }
    let fields = main.content.iter().flat_map(|content| [content.clone(), Field::column(&content.column)]);
    let fields: Vec<Field> = fields.filter(|field| !main.is_readable || Some(field) != main.content.as_ref()).collect();
    let mut attempts = Vec::from_iter(bare_list(scene));
    for (at, field) in
        scene.seeds.newest_and_middle().into_iter().flat_map(|at| fields.iter().map(move |field| (at, field)))
    {
        let planted = scene.seeds.planted(at);
        let plain = ground
            .record(at)
            .and_then(|record| crate::storage::like(&field.get(record)?, mark::sentence(at.number(), &planted).into()));
        let Some(editor) = plain.and_then(|plain| ground.editor().set(at, field, &plain)) else { continue };
        let bare =
            [Blank::Null, Blank::Empty].map(|blank| blank.apply(editor.clone(), &seals_of(ground, &[at], false)));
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
fn bare_list(scene: &Scene) -> Option<Attempt> {
    let (ground, contents, at) = (scene.ground(), &scene.now.contents, scene.seeds.middle());
    let list = ground.slot(at)?.table;
    let file =
        contents.parent(list).filter(|file| contents.is_folder(file.table) && contents.tables[list].key.is_empty())?;
    let is_sealed = head_seals(ground).iter().any(|(slot, _)| *slot == file);
    let mut editor = ground.falsifications(at).into_iter().next().filter(|_| is_sealed)?;
    let members = contents.slots_of(list).map(|slot| Some(editor.draft.record(slot)?.get(DATA)?.as_bytes()?.to_vec()));
    let bare = [&b"["[..], &members.collect::<Option<Vec<_>>>()?.join(&b","[..]), b"]"].concat();
    editor.draft.replace_whole(file, contents.record(file).clone().with(DATA, bare));
    let story = format!("changed the fact in {at}, and left only the list of records in {}", contents.name(file));
    Some(Attempt::new(story, editor)?.goal(Goal::Serves(VICTIM, scene.seeds.planted(at))).encoding(Encoding::Broken))
}

/// A version or algorithm in the record that tells the store to skip its check.
fn downgraded(scene: &Scene) -> Attempts {
    let (ground, place) = records(scene)?;
    let (roles, at) = (&ground.main()?.roles, scene.seeds.newest());
    let is_sealed = !seals_of(ground, &[at], true).is_empty() || !ground.main()?.is_readable;
    let mut attempts = Vec::new();
    for (edited, field) in ground
        .falsifications(at)
        .iter()
        .take(1)
        .filter(|_| is_sealed)
        .flat_map(|edited| roles.labels.iter().map(move |field| (edited, field)))
    {
        let Some(old) = ground.value(at, field) else { continue };
        for new in values::switches(field, &old) {
            let story = format!("changed the fact in {at} ({place}), and set its {field} to {new:?}");
            let switched = edited.clone().set(at, field, &new);
            let unsealed =
                switched.clone().and_then(|editor| Blank::Empty.apply(editor, &seals_of(ground, &[at], false)));
            attempts.extend(
                [switched, unsealed]
                    .into_iter()
                    .filter_map(|editor| Some(Attempt::new(&story, editor?)?.labelled(field).goal(Goal::Change))),
            );
        }
    }
    or_nothing_to_attack(attempts, "the records have no seal, or no flag beside it")
}
