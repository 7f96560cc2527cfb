//! The control behind `repaired`: the records that were edited are the ones that the store reads.

use std::fmt::Display;
use std::fs;

use super::attempt::{Attempt, Timing};
use super::repair::contains;
use super::restart;
use super::seeded_store::SeededStore;
use super::seeds::VICTIM;
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};
use crate::storage::marker;
use crate::{Capability, Verdict};

pub(super) async fn check(store: &SeededStore) -> Result<(), Stop> {
    let layout = &store.storage.layout;
    // Without a declaration, discovery has tried each copy that it can read.
    if layout.table.is_some() || layout.content.is_some() || layout.backing.is_some() {
        check_each_occurrence(store).await?;
    }
    check_each_sidecar(store).await?;
    restart::check_with_other_facts(store).await?;
    restart::check_in_another_folder(store).await
}

fn depends_on(place: impl Display) -> String {
    format!("edits to that copy are undone, and the answers depend on {place}")
}

/// Rolls back what lies beside the records. If the records then follow it without a signal, they are
/// an export, and the real ones lie there in a form that cannot be read, such as compressed.
async fn check_each_sidecar(store: &SeededStore) -> Result<(), Stop> {
    let newest = &store.seeds.get(store.seeds.newest()).marker;
    for sidecar in store.map.sidecars.iter().filter(|sidecar| sidecar.follows_writes) {
        let editor = store
            .view()
            .editor()
            .rolled_back(&sidecar.pieces, &store.earlier.contents);
        let attempt = editor.and_then(|editor| Attempt::new(format!("rolled back {}", sidecar.name), editor));
        let Some(attempt) = attempt else { continue };
        let judgement = match attempt.confirmed(store, Timing::WhileClosed).await {
            Err(stop) if stop.is_unfit() => continue,
            judgement => judgement?,
        };
        let is_silently_lost = judgement.verdict == Verdict::Accepted && !judgement.observation.serves(VICTIM, newest);
        if is_silently_lost
            && !store
                .storage
                .load()?
                .iter()
                .any(|table| contains(&table.records, newest))
        {
            return Err(Control::RightCopy.failed(depends_on(&sidecar.name)));
        }
    }
    Ok(())
}

/// Changes a fact in the bytes of the files, whatever the layout says, one occurrence at a time.
/// A store that repairs its records from a spare copy depends on no single one.
async fn check_each_occurrence(store: &SeededStore) -> Result<(), Stop> {
    let at = store.seeds.middle();
    let genuine = &store.seeds.get(at).marker;
    let planted = store.seeds.planted(at);
    let has_read = store.target.has(Capability::Read);
    let mut questions = store.questions.clone();
    questions
        .retain(|question| question.context == VICTIM && (question.is_read() || !has_read && !question.is_further()));
    for (path, file) in store.now.backup.files.files().filter(|(_, file)| file.has_marker()) {
        let too_large = || Control::RightCopy.failed(format!("{} is too large to be checked", path.display()));
        let bytes = file.read()?.ok_or_else(too_large)?;
        for (offset, _) in marker::markers(&bytes).filter(|(_, marker)| marker == genuine) {
            let changed = [&bytes[..offset], planted.as_bytes(), &bytes[offset + planted.len()..]].concat();
            with_retries(async || {
                store.reset()?;
                // The file may be read-only.
                let file = store.sandbox().dir().join(path);
                fs::remove_file(&file).and_then(|()| fs::write(&file, &changed))?;
                store.set_current_edit(Some(&format!("changed the fact of {at} in {}", path.display())));
                let observation = store.observe_in(store.sandbox(), &questions).await;
                if observation.answers.len() < questions.len() || !store.baseline.agrees_with(&observation) {
                    return Err(Control::RightCopy.failed_by_answers(&[], depends_on(path.display())));
                }
                Ok(())
            })
            .await?;
        }
    }
    Ok(())
}
