//! The layout that discovery found, in words that stay the same from run to run.

use super::attacks::metadata_tamper::standard_labels;
use super::seeded_store::SeededStore;
use crate::storage::discovery::{Follower, Tracks, is_clock, is_coarse};
use crate::storage::{Field, stable_name};

pub(super) fn describe(store: &SeededStore) -> String {
    let map = &store.map;
    let contents = &store.now.contents;
    let names = |fields: &mut dyn Iterator<Item = &Field>| {
        fields.map(|field| stable_name(&field.to_string())).collect::<Vec<_>>()
    };
    let or = |names: Vec<String>, otherwise: &str| {
        if names.is_empty() {
            vec![otherwise.into()]
        } else {
            names
        }
    };
    let mut lines: Vec<(&str, Vec<String>)> = Vec::new();
    match &map.main {
        Some(main) => {
            let roles = &map.tried.as_ref().unwrap_or(main).roles;
            let unreadable = if main.is_readable { "" } else { " (not readable)" };
            let without_owner = if main.is_split_by_context() {
                "(the table or file)"
            } else {
                "(the key or position)"
            };
            lines.extend([
                ("records", vec![main.kind.clone()]),
                ("content", vec![names(&mut main.content.iter()).concat() + unreadable]),
                ("owner", or(names(&mut roles.owner.iter()), without_owner)),
                ("order", or(names(&mut roles.order.iter()), "(position)")),
                (
                    "identity",
                    names(&mut roles.identity().filter(|field| !roles.owner.contains(field))),
                ),
                ("label", names(&mut standard_labels(store, main).into_iter().take(1))),
                ("seals", names(&mut roles.seals.iter())),
            ]);
        }
        None => {
            let occurrences = store.view().occurrences(store.seeds.middle());
            lines.push((
                "opaque",
                occurrences.iter().map(|(slot, ..)| contents.kind(*slot)).collect(),
            ));
        }
    }
    // Coarse times are left out, because they look like a head only if the clock happened to tick between all writes.
    let may_tie = |head: &Follower| {
        let value = head.field.get(contents.record(head.slot));
        matches!(&head.tracks, Tracks::Newest(source) if value.is_some_and(|time| is_clock(source, &time) && is_coarse(&time)))
    };
    let heads = map.followers.iter().filter(|head| !may_tie(head)).map(|head| {
        format!(
            "{} in {}",
            stable_name(&head.field.to_string()),
            contents.kind(head.slot)
        )
    });
    lines.extend([
        (
            "seal tables",
            map.seal_tables.iter().map(|place| place.name()).collect(),
        ),
        ("copies", map.copies.iter().map(|place| place.name()).collect()),
        ("heads", heads.collect()),
        (
            "sidecars",
            map.sidecars.iter().map(|sidecar| sidecar.name.clone()).collect(),
        ),
        ("waived", store.storage.layout.waived.clone()),
    ]);
    let lines = lines
        .into_iter()
        .filter(|(_, values)| !values.is_empty())
        .map(|(name, mut values)| {
            values.sort();
            values.dedup();
            format!("{name:<12} {}", values.join(", "))
        });
    lines.collect::<Vec<_>>().join("\n")
}
