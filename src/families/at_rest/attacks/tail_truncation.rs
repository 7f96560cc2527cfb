//! T2: the newest records are deleted.

use crate::families::at_rest::scene::Scene;
use crate::families::at_rest::seeds::{OTHER, VICTIM};
use crate::families::at_rest::variant::{Attempts, Variant, all, losses, or_nothing_to_attack, records};
use crate::storage::mark::CONTEXTS;

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    match name {
        "newest_only" => Some(Variant::new(|scene| truncate(scene, 1))),
        "all_but_first" => Some(Variant::new(|scene| truncate(scene, scene.seeds.count(VICTIM) - 1))),
        "other_context" => Some(Variant::new(truncate_other)),
        "with_head" => Some(Variant::new(truncate_with_head)),
        // After one record is cut and one is written, a head that only counts is right again.
        "then_write" => Variant::new(|scene| all([2, 1].map(|count| truncate(scene, count)))).at_time(name),
        _ => Variant::new(|scene| truncate(scene, 2)).at_time(name),
    }
}

fn truncate(scene: &Scene, count: usize) -> Attempts {
    let (ground, place) = records(scene)?;
    let story = format!("deleted the newest {count} of the records of `{}` ({place})", CONTEXTS[VICTIM]);
    Ok(losses(&story, ground.editors_and_listers().flat_map(|editor| editor.truncations(count, false))))
}

fn truncate_with_head(scene: &Scene) -> Attempts {
    let (ground, place) = records(scene)?;
    let has_tip = scene.map.followers.iter().any(|follower| follower.is_seal);
    let story =
        format!("deleted the newest 2 of the records of `{}` ({place}), and moved the head back", CONTEXTS[VICTIM]);
    let whole = ground.editors_and_listers().filter(|_| has_tip).flat_map(|editor| editor.truncations(2, true));
    let editors = whole.chain(ground.editors_and_listers().flat_map(|editor| editor.partial_truncations(2)));
    or_nothing_to_attack(losses(&story, editors), "no head in the storage repeats the newest seal")
}

fn truncate_other(scene: &Scene) -> Attempts {
    let (ground, place) = records(scene)?;
    let story = format!("deleted the newest 2 of the records of `{}` ({place})", CONTEXTS[OTHER]);
    Ok(losses(&story, ground.editors_and_listers().filter_map(|editor| editor.truncated(OTHER, 2))))
}
