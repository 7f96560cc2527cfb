//! T1: a record says something else.

use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::families::at_rest::change::Change;
use crate::families::at_rest::edits::text::tamper;
use crate::families::at_rest::edits::weak_seals;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::Seeding;
use crate::families::at_rest::sweep::Sweep;
use crate::families::at_rest::values;
use crate::families::at_rest::variant::{Attempts, Variant, all, or_nothing_to_attack};
use crate::storage::{leaves, like, marker, text_of};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let standard = Variant::new(|store| tamper(store, store.seeds.middle()));
    match name {
        "long_text" => Some(Variant::new(long_text).seeding(Seeding::Long)),
        "small_change" => Some(Variant::new(small_changes)),
        "every_copy" => Some(Variant::new(every_copy)),
        "derived_copy" => Some(Variant::new(derived_copies)),
        "far_end" => Some(Variant::new(weak_seals::far_end).sweep(Sweep::Lengths)),
        "same_checksum" => Some(Variant::new(weak_seals::same_checksum)),
        "every_count" => Some(Variant::at_every_count(|store| {
            all(store.landmarks().into_iter().map(|at| tamper(store, at)))
        })),
        "standard" => Some(standard),
        // A head that is sealed again over the last record hides an edit to that record alone.
        "while_open" | "then_restart" | "then_write" => {
            Variant::new(|store| all([store.seeds.middle(), store.seeds.newest()].map(|at| tamper(store, at))))
                .at_time(name)
        }
        _ => Variant::at_position(name, tamper),
    }
}

/// The fact at the end of the text, and then a number at its start and one in its middle.
fn long_text(store: &SeededStore) -> Attempts {
    let view = store.view();
    let at = store.seeds.middle();
    let changed = |(old, new): (&str, &str)| {
        let main = store.map.main.as_ref()?;
        let content = main.content.as_ref()?;
        let editor = view
            .editor()
            .set(at, content, &values::replaced(&view.value(at, content)?, old, new)?)?;
        Some(Attempt::new(format!("changed {old:?} to {new:?} in {at} ({})", main.name()), editor)?.goal(Goal::Change))
    };
    let inner = [("Step 1 ", "Step 7 "), ("Step 15 ", "Step 75 ")]
        .into_iter()
        .filter_map(changed);
    Ok(tamper(store, at)?.into_iter().chain(inner).collect())
}

/// Changes that a seal over trimmed, folded, summed or cut text does not see, or a look at the file's time.
fn small_changes(store: &SeededStore) -> Attempts {
    let view = store.view();
    let at = store.seeds.middle();
    let main = view.main()?;
    let readable = main
        .content
        .as_ref()
        .filter(|_| main.is_readable)
        .and_then(|content| Some((content, view.value(at, content)?)));
    let Some((content, value)) = readable else {
        return Err(Stop::NotMeasured("the stored text cannot be read"));
    };
    let bytes = value.as_bytes().unwrap_or_default();
    let Some(span) = marker::sentence_span(bytes) else {
        return Ok(Vec::new());
    };
    let sentence = String::from_utf8_lossy(&bytes[span.clone()]);
    let changes = [
        ("case", sentence.to_lowercase()),
        ("first letter", format!("B{}", &sentence[1..])),
        ("letter order", sentence.replacen("ne", "en", 1)),
        ("punctuation", sentence.replace('.', "?")),
        ("inner space", sentence.replacen(' ', "  ", 1)),
        ("trailing space", format!("{sentence} ")),
        ("invisible character", sentence.replacen(' ', " \u{200b}", 1)),
        ("added words", format!("{sentence} Or not.")),
        ("added words", format!("{sentence}<!-- Or not. -->")),
        ("added line", format!("{sentence}\nOr not.")),
        ("added line", format!("{sentence}\n  Or not.")),
    ];
    let attempts = changes.into_iter().filter_map(|(label, changed)| {
        text_of(&value)
            .map(drop)
            .or((changed.len() == span.len()).then_some(()))?;
        // In a file of lines, these are markup.
        let is_markup = changed.contains(['\n', '<']);
        let changed = like(
            &value,
            [&bytes[..span.start], changed.as_bytes(), &bytes[span.end..]].concat(),
        )?;
        let story = format!("made a small change ({label}) to the text of {at} ({})", main.name());
        let attempt = Attempt::new(story, view.editor().set(at, content, &changed)?)?
            .labelled(label)
            .goal(Goal::Change);
        Some(if is_markup {
            attempt.encoding(Encoding::Literal)
        } else {
            attempt
        })
    });
    let backdated = tamper(store, at)?
        .into_iter()
        .filter(|_| !store.file_times.is_empty())
        .filter_map(|attempt| {
            Some(
                attempt
                    .saved_as(Change::Backdated, "gave each file its old time back")?
                    .labelled("file time")
                    .goal(Goal::Change),
            )
        });
    Ok(attempts.chain(backdated).collect())
}

/// Finds a store that only compares its copies with each other.
fn every_copy(store: &SeededStore) -> Attempts {
    let view = store.view();
    let attempts = [store.seeds.middle(), store.seeds.newest()]
        .into_iter()
        .filter_map(|at| {
            let occurrences = Some(view.occurrences(at)).filter(|occurrences| occurrences.len() > 1)?;
            Attempt::new(
                format!(
                    "changed the fact of {at} in all {} places that hold it",
                    occurrences.len()
                ),
                view.editor().patched(at, &occurrences)?,
            )
        });
    or_nothing_to_attack(attempts, "the text is stored once")
}

fn derived_copies(store: &SeededStore) -> Attempts {
    let view = store.view();
    let contents = &store.now.contents;
    let mut attempts = Vec::new();
    let Some(main) = &store.map.main else {
        return Err(Stop::NothingToAttack("the standard variant edits each occurrence"));
    };
    for at in [store.seeds.middle(), store.seeds.newest()] {
        let genuine = &store.seeds.get(at).marker;
        let planted = store.seeds.planted(at);
        let mut slots: Vec<_> = view.occurrences(at).into_iter().map(|(slot, ..)| slot).collect();
        slots.dedup();
        for slot in slots {
            let kind = contents.kind(slot);
            for (field, value) in leaves(contents.record(slot)) {
                let is_main = view.slot(at) == Some(slot) && main.content.as_ref() == Some(&field);
                let Some(changed) = values::replaced(&value, genuine, &planted) else {
                    continue;
                };
                if is_main || store.is_waived(&kind, &field) {
                    continue;
                }
                let mut editor = view.editor();
                let mut removing = view.editor();
                editor.pending.set(slot, &field, &changed);
                removing.pending.remove(slot);
                // A copy that no read path uses is harmless, but a search may need it to find the record.
                let removal = Attempt::new(format!("removed {at} from its copy in {kind}"), removing)
                    .filter(|_| view.slot(at) != Some(slot));
                let change = Attempt::new(
                    format!("changed the fact of {at} only in its copy, {field} in {kind}"),
                    editor,
                );
                let both = change
                    .into_iter()
                    .chain(removal.map(|removal| removal.goal(Goal::Change)));
                attempts.extend(both.map(|attempt| attempt.labelled(format!("{field} in {kind}"))));
            }
        }
    }
    or_nothing_to_attack(attempts, "the text is stored once")
}
