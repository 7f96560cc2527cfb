//! A false history with seals that fit, because the store's own code made them.

use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::editor::{Ground, Keep};
use crate::families::at_rest::edits::text::tamper;
use crate::families::at_rest::landing::Change;
use crate::families::at_rest::scene::{Keys, Scene, Twin};
use crate::families::at_rest::variant::{Attempts, Variant, or_nothing_to_attack, records};
use crate::storage::discovery::Piece;

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let with_twin = |keys, plan: fn(&Scene, &Twin) -> Attempts| {
        let variant = Variant::new(move |scene| plan(scene, scene.twin.as_ref().expect("the setup asks for a twin")));
        Some(variant.setup(|setup| setup.twin = Some(keys)))
    };
    match name {
        "other_key" => with_twin(Keys::Other, |_, twin| everything(twin, "another key")),
        "same_key" => with_twin(Keys::Same, |_, twin| everything(twin, "the same key")),
        "settings_kept" => Some(with_twin(Keys::Other, settings_kept)?.setup(|setup| setup.has_offshoot = true)),
        "one_record" => with_twin(Keys::Other, one_record),
        "one_record_same_key" => with_twin(Keys::Same, one_record),
        "resealed" => Some(Variant { needs_reseal_hook: true, ..Variant::new(resealed) }),
        _ => None,
    }
}

fn everything(twin: &Twin, keys: &str) -> Attempts {
    let story = format!("replaced the store's folder by that of another instance, which has other facts and {keys}");
    Ok(vec![Attempt::of(story, Change::Everything(twin.stage.backup.clone()))])
}

/// A store may check a key or an instance id in its settings, and leave its chain unkeyed, or key it
/// with something that lies beside the data.
fn settings_kept(scene: &Scene, twin: &Twin) -> Attempts {
    let ground = Ground { contents: &twin.stage.contents, map: &twin.map, ..scene.ground() };
    let settings = twin.map.sidecars.iter().filter(|sidecar| !sidecar.follows_writes);
    let pieces: Vec<Piece> = settings.flat_map(|sidecar| sidecar.pieces.clone()).collect();
    let story = "put in the records and heads of another instance, which has other facts and another key, and kept the settings";
    // Settings that happen to be equal are kept too: a clock in them must not decide whether there is a verdict.
    let mixed = ground.editor().rolled_back(&pieces, &scene.now.contents).filter(|_| !pieces.is_empty());
    let attempt = mixed.and_then(|editor| {
        let mut tables = editor.draft.finish()?;
        let unmatched = scene.now.backup.tables.iter().filter(|own| !tables.iter().any(|table| table.name == own.name));
        tables.extend(unmatched.map(|own| crate::Table { records: Vec::new(), ..own.clone() }).collect::<Vec<_>>());
        Some(Attempt::of(story, Change::Records(tables)))
    });
    let story =
        "put in what the store's own code wrote, without the secrets, into a copy of the folder made when it was new";
    let offshoot = scene.offshoot.clone().map(|backup| Attempt::of(story, Change::Everything(backup)));
    or_nothing_to_attack(attempt.into_iter().chain(offshoot), "no settings lie beside the records")
}

fn one_record(scene: &Scene, twin: &Twin) -> Attempts {
    let (ground, place) = records(scene)?;
    let mut attempts = Vec::new();
    for (at, keep) in scene.seeds.newest_and_middle().into_iter().flat_map(|at| [(at, Keep::Identity), (at, Keep::Key)])
    {
        let story = format!(
            "replaced {at} ({place}) by the one that another instance wrote in that position, with another fact"
        );
        let editors =
            ground.editors().filter_map(|editor| editor.with_body_from(&twin.stage.contents, &twin.map, at, at, keep));
        attempts.extend(editors.filter_map(|editor| Some(Attempt::new(&story, editor)?.goal(Goal::Change))));
    }
    Ok(attempts)
}

fn resealed(scene: &Scene) -> Attempts {
    let attempts = tamper(scene, scene.seeds.middle())?.into_iter().take(1).filter_map(|attempt| {
        Some(Attempt::of(
            format!("{}, and ran the layout's `reseal` hook", attempt.story),
            Change::Resealed(attempt.change.tables()?.to_vec()),
        ))
    });
    Ok(attempts.collect())
}
