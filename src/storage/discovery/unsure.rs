//! Says what discovery saw when it could not find the memories, and which lines to add.

use super::{Survey, locate};
use crate::storage::{Backup, Field, Slot, leaves, stable_name};

pub(super) fn explain(survey: &Survey, backup: &Backup) -> String {
    let written = survey.seeded.len();
    let kinds = locate::kinds(survey.now);
    let mut text = match (&survey.layout.table, &survey.layout.content) {
        (None, None) => format!("The text of the {written} memories that were written is not all in `sandbox.dir()`."),
        _ => format!(
            "The table and content that the layout names do not have a record for each of the {written} memories."
        ),
    };
    text.push_str(if kinds.is_empty() { " The folder holds no data.\n" } else { " Seen there:\n" });
    for (kind, slots) in &kinds {
        let fields: Vec<String> =
            leaves(survey.now.record(slots[0])).iter().take(16).map(|(field, _)| field.to_string()).collect();
        text.push_str(&format!("  {kind}: {} record(s), with {}\n", slots.len(), fields.join(", ")));
    }
    for link in backup.files.links() {
        text.push_str(&format!("  {}: a link, which is not followed\n", stable_name(&link.to_string_lossy())));
    }
    let likely = kinds
        .into_iter()
        .filter_map(|(kind, slots)| Some((kind, longest_field(survey, locate::assign(survey, slots, None)?[0])?)));
    text + &match likely.max_by_key(|(_, (_, length))| *length) {
        Some((kind, (content, _))) => format!(
            "If the text is encrypted or compressed, add this to the adapter:\n\n    \
             fn layout() -> mnemotest::Layout {{\n        mnemotest::Layout::new().table({kind:?}).content({:?})\n    }}",
            content.to_string()
        ),
        None => "Open the store under `sandbox.dir()`, and flush it in `close`. For a format of its own, give it \
                 `Layout::new().backing(..)`; for SQLCipher, `Layout::new().sqlite_key(..)`. If it keeps nothing \
                 at rest, add `only: [front_door, isolation]` to `suite!`."
            .into(),
    }
}

fn longest_field(survey: &Survey, slot: Slot) -> Option<(Field, usize)> {
    let lengths = leaves(survey.now.record(slot)).into_iter().filter_map(|(field, value)| {
        // A hash in hex is longer than a short ciphertext.
        let length = if super::shapes::has_seal_name(&field) { 0 } else { value.as_bytes()?.len() };
        Some((field, length))
    });
    lengths.max_by_key(|(_, length)| *length)
}
