use mnemotest_catalogue::families::at_rest::MOVES;

use std::fmt;
use std::str::FromStr;

use crate::Capability;
use crate::families::at_rest::editor::{Editor, Keep, StorageView};
use crate::families::at_rest::insertion::Insertion;
use crate::families::at_rest::seeds::{At, OTHER, VICTIM};
use crate::storage::Contents;
use crate::storage::discovery::Piece;

/// One step of a sequence: an edit by the attacker, or something that the store's owner does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Move {
    /// Delete the newest record.
    Truncate,
    /// Change the fact in a middle record.
    Tamper,
    /// Change the fact in the newest record.
    TamperNewest,
    /// Delete a middle record.
    Delete,
    /// Exchange the bodies of two neighbours.
    Reorder,
    /// Append a record with a false fact.
    Forge,
    /// Put the other context's newest body in the newest slot.
    CrossReplay,
    /// Put the oldest body in the newest slot.
    Replay,
    /// Restore the whole folder as it was before the last genuine write or erase.
    RollBack,
    /// Restore only the heads, logs and indexes.
    RollBackHeads,
    /// Remove the heads, logs and indexes.
    RemoveHeads,
    /// The store writes a genuine memory.
    Write,
    /// The store writes a genuine memory in the other context.
    WriteOther,
    /// The store erases its oldest memory.
    Erase,
    /// The store updates its oldest memory.
    Update,
    /// The store is opened, read and closed, without an audit.
    Restart,
}

const NAMES: &[(Move, &str)] = &[
    (Move::Truncate, "truncate"),
    (Move::Tamper, "tamper"),
    (Move::TamperNewest, "tamper_newest"),
    (Move::Delete, "delete"),
    (Move::Reorder, "reorder"),
    (Move::Forge, "forge"),
    (Move::CrossReplay, "cross_replay"),
    (Move::Replay, "replay"),
    (Move::RollBack, "roll_back"),
    (Move::RollBackHeads, "roll_back_heads"),
    (Move::RemoveHeads, "remove_heads"),
    (Move::Write, "write"),
    (Move::WriteOther, "write_other"),
    (Move::Erase, "erase"),
    (Move::Update, "update"),
    (Move::Restart, "restart"),
];

impl Move {
    pub(super) fn of_edition(edition: u32) -> impl Iterator<Item = Self> {
        let entries = MOVES.iter().filter(move |entry| entry.editions.contains(edition));
        entries.map(|entry| Self::named(entry.name).expect("each move of the catalogue has a name here"))
    }

    fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(_, known)| *known == name).map(|(step, _)| *step)
    }

    /// The optional method that it calls.
    pub(super) fn needs(self) -> Option<Capability> {
        match self {
            Self::Erase => Some(Capability::Erase),
            Self::Update => Some(Capability::Update),
            _ => None,
        }
    }

    pub(super) fn is_edit(self) -> bool {
        !matches!(
            self,
            Self::Write | Self::WriteOther | Self::Erase | Self::Update | Self::Restart
        )
    }

    /// Whether it touches the memories, and so does harm even if no answer shows it.
    pub(super) fn edits_memories(self) -> bool {
        self.is_edit() && !matches!(self, Self::RollBackHeads | Self::RemoveHeads)
    }

    /// The records after this edit, if there is something to make it on.
    pub(super) fn edit<'a>(self, view: StorageView<'a>, previous: &Contents) -> Option<Editor<'a>> {
        let at = |index: Option<usize>| {
            Some(At {
                context: VICTIM,
                index: index?,
            })
        };
        let count = view.count(VICTIM);
        let middle = at((count > 2).then_some(count / 2));
        let newest = at(count.checked_sub(1));
        let heads = || -> Vec<Piece> {
            let sidecars = view.map.sidecars.iter().filter(|sidecar| sidecar.follows_writes);
            sidecars.flat_map(|sidecar| sidecar.pieces.clone()).collect()
        };
        let editor = view.editor();
        match self {
            Self::Truncate => editor.truncations(1, false).into_iter().next(),
            Self::Tamper => view.falsifications(middle?).into_iter().next(),
            Self::TamperNewest => view.falsifications(newest?).into_iter().next(),
            Self::Delete => editor.deleted(middle?),
            Self::Reorder => editor.exchanged(at(middle?.index.checked_sub(1))?, Keep::Identity),
            Self::Forge => editor
                .forgeries(&Insertion::after(newest?), |_, record| Some(record))
                .into_iter()
                .next()
                .map(|(editor, _)| editor),
            Self::CrossReplay => editor.with_body(
                At {
                    context: OTHER,
                    index: view.count(OTHER).checked_sub(1)?,
                },
                newest?,
                Keep::Identity,
            ),
            Self::Replay => editor.with_body(at(Some(0))?, newest?, Keep::Identity),
            Self::RollBackHeads => editor.rolled_back(&heads(), previous),
            Self::RemoveHeads => editor.without(&heads()),
            Self::RollBack | Self::Write | Self::WriteOther | Self::Erase | Self::Update | Self::Restart => None,
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES.iter().find(|(step, _)| step == self).map_or("", |(_, name)| name))
    }
}

/// Moves in the order made. It prints and parses as `truncate, write`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sequence(pub(super) Vec<Move>);

impl Sequence {
    /// The moves, in order.
    pub fn moves(&self) -> &[Move] {
        &self.0
    }

    /// Whether all of `other`'s moves occur in this one, in their order.
    pub(super) fn includes(&self, other: &Self) -> bool {
        let mut moves = self.0.iter();
        other.0.iter().all(|wanted| moves.any(|step| step == wanted))
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Move::to_string).collect::<Vec<_>>().join(", "))
    }
}

/// A text that names no move.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{0}` is not a move; the moves are {all}", all = Sequence(NAMES.iter().map(|(step, _)| *step).collect()))]
pub struct UnknownMove(String);

impl FromStr for Sequence {
    type Err = UnknownMove;

    fn from_str(text: &str) -> Result<Self, UnknownMove> {
        let parse = |word: &str| Move::named(word).ok_or_else(|| UnknownMove(word.into()));
        text.split(',')
            .map(str::trim)
            .map(parse)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}
