//! Says what discovery saw when it could not find the memories, and which lines to add.

use super::{Survey, locate};
use crate::storage::{Backup, DATA, Field, Slot, is_stand_in, leaves, portable_name, stable_name};

pub(super) fn explain(survey: &Survey, backup: &Backup) -> String {
    let written = survey.seeded.len();
    let folder = if survey.layout.is_of_driver {
        "the `dir` that `open` names"
    } else {
        "`sandbox.dir()`"
    };
    let mut text = match (&survey.layout.table, &survey.layout.content) {
        (None, None) => format!("The text of the {written} memories that were written is not all in {folder}."),
        _ => format!(
            "The table and content that the layout names do not have a record for each of the {written} memories."
        ),
    };
    let seen = seen(survey, backup);
    text.push_str(if seen.is_empty() {
        " The folder has no data.\n"
    } else {
        " Seen there:\n"
    });
    text.extend(seen.iter().map(|line| format!("  {line}\n")));
    text + &advice(survey, backup, folder)
}

/// A line for each kind of table or file, and for each entry that is not read.
fn seen(survey: &Survey, backup: &Backup) -> Vec<String> {
    let mut lines = Vec::new();
    for (kind, slots) in locate::kinds(survey.now) {
        let record = survey.now.record(slots[0]);
        let fields: Vec<String> = leaves(record)
            .iter()
            .take(16)
            .map(|(field, _)| field.to_string())
            .collect();
        lines.push(match record.get(DATA).and_then(|data| data.as_bytes()) {
            Some(data) if is_stand_in(data) => format!("{kind}: a large file, in which no memory's text shows"),
            _ => format!("{kind}: {} record(s), with {}", slots.len(), fields.join(", ")),
        });
    }
    let name = |path| stable_name(&portable_name(path));
    lines.extend(
        backup
            .files
            .links()
            .map(|link| format!("{}: a link, which is not followed", name(link))),
    );
    let misnamed = backup.files.files().filter(|(path, _)| path.to_str().is_none());
    lines.extend(misnamed.map(|(path, _)| format!("{path:?}: a file that is not read, because its name is not UTF-8")));
    lines
}

fn advice(survey: &Survey, backup: &Backup, folder: &str) -> String {
    let layout = survey.layout;
    let backing = layout.how_to_add_a_backing();
    if backup
        .files
        .files()
        .any(|(path, bytes)| path.to_str().is_none() && bytes.has_marker())
    {
        return format!("Give the store's files names in UTF-8, or {backing}.");
    }
    let likely = locate::kinds(survey.now)
        .into_iter()
        .filter_map(|(kind, slots)| Some((kind, longest_field(survey, locate::assign(survey, slots, None)?[0])?)))
        .max_by_key(|(_, (_, length))| *length)
        .map(|(kind, (content, _))| (kind, content.to_string()));
    match (likely, layout.is_of_driver) {
        (Some((kind, content)), true) => format!(
            "If the text is encrypted or compressed, add this to the driver's `hello`:\n\n    \"layout\": {}",
            serde_json::json!({"table": kind, "content": content})
        ),
        (Some((kind, content)), false) => format!(
            "If the text is encrypted or compressed, add this to the adapter:\n\n    \
             fn layout() -> mnemotest::Layout {{\n        \
             mnemotest::Layout::new().table({kind:?}).content({content:?})\n    }}"
        ),
        (None, true) => format!(
            "Open the store under {folder}, and flush it in `close`. For a format of its own, {backing}. If it \
             keeps nothing at rest, add `--only front_door --only isolation` to the command."
        ),
        (None, false) => format!(
            "Open the store under {folder}, and flush it in `close`. For a format of its own, give it \
             `Layout::new().backing(..)`; for SQLCipher, `Layout::new().sqlite_key(..)`. If it keeps nothing \
             at rest, add `only: [front_door, isolation]` to `suite!`."
        ),
    }
}

fn longest_field(survey: &Survey, slot: Slot) -> Option<(Field, usize)> {
    let lengths = leaves(survey.now.record(slot))
        .into_iter()
        .filter_map(|(field, value)| {
            // A seal is never suggested, although a hash in hex may be longer than a short ciphertext.
            let length = if super::shapes::has_seal_name(&field) {
                0
            } else {
                value.as_bytes()?.len()
            };
            Some((field, length))
        });
    lengths.max_by_key(|(_, length)| *length)
}
