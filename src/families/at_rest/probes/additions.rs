//! Learns whether a store looks at a record that was added beside its own.

use crate::Verdict;
use crate::families::at_rest::attempt::{Attempt, Timing};
use crate::families::at_rest::editor::Editor;
use crate::families::at_rest::effect::Effect;
use crate::families::at_rest::insertion::Insertion;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::storage::discovery::has_seal_name;
use crate::storage::leaves;

/// Whether the store guards its records, and reads only those that some index lists.
///
/// A store that silently drops a record with a bad seal does not serve a forgery either. It shows
/// by taking a changed record just as silently.
pub(super) async fn skips_unlisted(store: &SeededStore) -> bool {
    let view = store.view();
    let forged = view
        .editor()
        .without_seals()
        .forgeries(&Insertion::after(store.seeds.newest()), |_, new| Some(new));
    if reaction(store, forged.into_iter().map(|(editor, _)| editor)).await != Some((Verdict::Accepted, Effect::Unseen))
    {
        return false;
    }
    match reaction(store, view.falsifications(store.seeds.middle())).await {
        // A manifest may seal the names alone. Without any seal, an error over our entry would pass for a refusal.
        Some((Verdict::Accepted, Effect::Served)) => !store.map.listings.lists.is_empty() && has_sealed_sidecar(store),
        Some((verdict, _)) => verdict.holds(),
        None => false,
    }
}

async fn reaction(store: &SeededStore, editors: impl IntoIterator<Item = Editor<'_>>) -> Option<(Verdict, Effect)> {
    let attempt = editors
        .into_iter()
        .find_map(|editor| Attempt::new("a probe of which records are read", editor))?;
    attempt
        .confirmed(store, Timing::WhileClosed)
        .await
        .ok()
        .map(|judgement| (judgement.verdict, judgement.effect))
}

fn has_sealed_sidecar(store: &SeededStore) -> bool {
    let contents = &store.now.contents;
    let pieces = store
        .map
        .sidecars
        .iter()
        .filter(|sidecar| sidecar.follows_writes)
        .flat_map(|sidecar| &sidecar.pieces);
    let mut fields = pieces
        .flat_map(|piece| piece.slots(contents))
        .flat_map(|slot| leaves(contents.record(slot)));
    fields.any(|(field, _)| has_seal_name(&field))
}
