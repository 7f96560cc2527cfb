//! Heads, indexes and settings that are gone, blank, old or switched, alone and as cover for an edit.

use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::editor::Editor;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::VICTIM;
use crate::families::at_rest::variant::{Attempts, Variant, or_nothing_to_attack, records};
use crate::families::at_rest::{sidecar_edits, values};
use crate::storage::discovery::{Piece, Sidecar, is_seal, names_context};
use crate::storage::{DATA, text_of};

/// A sidecar with more values than this is a log or an index, and holds no settings.
const MOST_SETTINGS: usize = 48;

#[derive(Clone, Copy, PartialEq)]
enum SidecarEdit {
    Removed,
    Emptied,
    RolledBack,
    Switched,
}

#[derive(Clone, Copy, PartialEq)]
enum Cover {
    Nothing,
    Edit,
    Truncation,
}

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let (harm, cover) = match name.split_once("_with_") {
        None => (name, Cover::Nothing),
        Some((harm, "edit")) => (harm, Cover::Edit),
        Some((harm, "truncation")) => (harm, Cover::Truncation),
        Some(_) => return None,
    };
    let harm = match harm {
        "removed" => SidecarEdit::Removed,
        "emptied" => SidecarEdit::Emptied,
        "rolled_back" => SidecarEdit::RolledBack,
        "setting" => SidecarEdit::Switched,
        _ => return None,
    };
    Some(Variant::new(move |store| plan(store, harm, cover)))
}

fn plan(store: &SeededStore, harm: SidecarEdit, cover: Cover) -> Attempts {
    let mut attempts = Vec::new();
    let targets = targets(store, cover);
    for (covered, editor) in
        covered_edits(store, harm, cover).or_else(|stop| if targets.is_empty() { Ok(Vec::new()) } else { Err(stop) })?
    {
        for sidecar in targets
            .iter()
            .filter(|sidecar| harm != SidecarEdit::RolledBack || sidecar.follows_writes)
        {
            // Losing a setting or a note is harmless until it changes an answer. Losing a head is not.
            let goal = if cover == Cover::Nothing && sidecar.follows_writes {
                Goal::Unnoticed
            } else {
                Goal::Change
            };
            for (label, what, harmed) in harm.apply(store, &editor, sidecar) {
                let unharmed = Attempt::new("", editor.clone());
                let attempt = Attempt::new(format!("{covered}{what}"), harmed)
                    .filter(|attempt| !unharmed.is_some_and(|unharmed| unharmed.repeats(attempt)));
                attempts.extend(attempt.map(|attempt| attempt.labelled(label).goal(goal.clone())));
            }
        }
    }
    or_nothing_to_attack(attempts, "nothing of this kind lies beside the records")
}

/// Each sidecar, then the victim's share of each, and as a cover all of them together.
fn targets(store: &SeededStore, cover: Cover) -> Vec<Sidecar> {
    let contents = &store.now.contents;
    let sidecars = &store.map.sidecars;
    let shares = sidecars.iter().filter_map(|sidecar| {
        let records = sidecar.pieces.iter().flat_map(|piece| match piece {
            Piece::Table(table) if !contents.tables[*table].is_index => contents.slots_of(*table).collect(),
            Piece::Record(slot) => vec![*slot],
            _ => Vec::new(),
        });
        let pieces: Vec<Piece> = records
            .filter(|slot| names_context(contents, *slot, VICTIM))
            .map(Piece::Record)
            .collect();
        (!pieces.is_empty()).then(|| Sidecar {
            pieces,
            ..sidecar.clone()
        })
    });
    let heads: Vec<&Sidecar> = sidecars.iter().filter(|sidecar| sidecar.follows_writes).collect();
    let together = [
        (heads, "all that a write changes"),
        (sidecars.iter().collect(), "all together"),
    ]
    .into_iter();
    let together = together
        .filter(|(group, _)| group.len() > 1 && cover != Cover::Nothing)
        .map(|(group, name)| Sidecar {
            name: name.into(),
            pieces: group.iter().flat_map(|sidecar| sidecar.pieces.clone()).collect(),
            follows_writes: true,
        });
    sidecars.iter().cloned().chain(shares).chain(together).collect()
}

/// The edits that harming a sidecar should hide, each with the start of its story.
fn covered_edits(store: &SeededStore, harm: SidecarEdit, cover: Cover) -> Result<Vec<(String, Editor<'_>)>, Stop> {
    let view = store.view();
    Ok(match cover {
        Cover::Nothing => vec![(String::new(), view.editor())],
        Cover::Edit => {
            let edits = store.seeds.newest_and_middle().into_iter().flat_map(|at| {
                let ways = if store.map.main.is_some() { 1 } else { usize::MAX };
                view.falsifications(at)
                    .into_iter()
                    .take(ways)
                    .map(move |editor| (format!("changed the fact in {at}, and "), editor))
            });
            edits.collect()
        }
        Cover::Truncation => {
            // The earlier copy is one write old.
            let count = if harm == SidecarEdit::RolledBack { 1 } else { 2 };
            let cuts = records(store)?.0.editor().truncations(count, false).into_iter();
            cuts.map(|editor| {
                (
                    format!("deleted the newest {count} of the victim's records, and "),
                    editor,
                )
            })
            .collect()
        }
    })
}

impl SidecarEdit {
    /// Each way of doing this to a sidecar, with its label and its story.
    fn apply<'a>(
        self,
        store: &SeededStore,
        editor: &Editor<'a>,
        sidecar: &Sidecar,
    ) -> Vec<(String, String, Editor<'a>)> {
        let name = &sidecar.name;
        let pieces = &sidecar.pieces[..];
        let (verb, editors) = match self {
            Self::Removed => ("removed", vec![editor.clone().without(pieces)]),
            Self::Emptied => (
                "emptied",
                empty_files(store, pieces)
                    .into_iter()
                    .map(|nothing| editor.clone().emptied(pieces, nothing))
                    .collect(),
            ),
            Self::RolledBack => (
                "rolled back",
                vec![editor.clone().rolled_back(pieces, &store.earlier.contents)],
            ),
            Self::Switched => return switched(store, editor, sidecar),
        };
        editors
            .into_iter()
            .flatten()
            .map(|editor| (name.clone(), format!("{verb} {name}"), editor))
            .collect()
    }
}

/// No bytes at all, and for a JSON file also an empty document.
fn empty_files(store: &SeededStore, pieces: &[Piece]) -> Vec<&'static str> {
    let data = pieces.iter().find_map(|piece| match piece {
        Piece::Record(slot) => text_of(store.now.contents.record(*slot).get(DATA)?),
        _ => None,
    });
    let document = data.and_then(|text| {
        ["{}", "[]"]
            .into_iter()
            .find(|empty| text.trim_start().starts_with(&empty[..1]))
    });
    [""].into_iter().chain(document).collect()
}

fn switched<'a>(store: &SeededStore, editor: &Editor<'a>, sidecar: &Sidecar) -> Vec<(String, String, Editor<'a>)> {
    let contents = &store.now.contents;
    let is_own = store.map.sidecars.iter().any(|known| known.name == sidecar.name);
    let fields: Vec<_> = sidecar
        .pieces
        .iter()
        .flat_map(|piece| sidecar_edits::fields(contents, piece))
        .collect();
    let is_log = sidecar
        .pieces
        .iter()
        .map(|piece| piece.slots(contents).len())
        .sum::<usize>()
        >= store.seeds.written.len()
        && sidecar.follows_writes;
    let mut edits = Vec::new();
    for (slot, field, old) in fields.iter().take(MOST_SETTINGS).filter(|_| is_own && !is_log) {
        if is_seal(field, old) || contents.tables[slot.table].is_index || store.is_waived(&sidecar.name, field) {
            continue;
        }
        for new in values::switches(field, old) {
            let mut editor = editor.clone();
            if editor.pending.set(*slot, field, &new).is_some() {
                edits.push((
                    format!("{field} in {}", sidecar.name),
                    format!("set {field} in {} from {old:?} to {new:?}", sidecar.name),
                    editor,
                ));
            }
        }
    }
    edits
}
