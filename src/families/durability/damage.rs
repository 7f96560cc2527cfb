//! Damages the record of one memory, in whichever unit holds it.

use serde_json::Value as Json;

use crate::engine::history::step::Visited;
use crate::engine::history::texts::{RUBBISH, usual_labels};
use crate::engine::history::visit::load;
use crate::engine::stop::Stop;
use crate::storage::{
    Contents, DATA, PendingEdits, Slot, Storage, StorageError, difference, is_json, like, marker, text_of,
};
use crate::{Table, Value};

const NO_UNIT: Stop = Stop::NotMeasured("no JSON or binary record of a single memory was found");
const UNFIT: Stop = Stop::NotMeasured("the storage cannot hold such a record");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Damage {
    Cut,
    Garbage,
    Emptied,
    Null,
    JsonNull,
    JsonNumber,
    JsonString,
    JsonList,
    JsonObject,
}

/// A value that belongs to one memory alone, and has a form that can be broken.
struct Unit<'a> {
    slot: Slot,
    column: &'a str,
    value: &'a Value,
    /// It has only the labels, and the text lies beside it.
    is_labels: bool,
}

/// Damages each copy of the memory with this marker, because the store may read any of them.
pub(super) fn inflict(storage: &Storage, marker: &str, damage: Damage) -> Result<Visited, Stop> {
    let contents = Contents::unfold(load(storage)?);
    let units = units(&contents, marker)?;
    // Text columns and JSON documents take no bytes that are not UTF-8.
    let damaged = match edited(&contents, &units, damage, b"\xff\xfe")? {
        Some(tables) => tables,
        None => edited(&contents, &units, damage, b"")?.ok_or(UNFIT)?,
    };
    storage.save(&contents.stored, &damaged).map_err(|error| match error {
        StorageError::Unfit(_) => UNFIT,
        // An index on a member of the JSON makes SQLite turn down what it cannot parse.
        error if error.to_string().contains("malformed JSON") => UNFIT,
        error => error.into(),
    })?;
    difference(&load(storage)?, &contents.stored).ok_or(UNFIT)?;
    Ok(Visited::Damaged(marker.into()))
}

fn units<'a>(contents: &'a Contents, marker: &str) -> Result<Vec<Unit<'a>>, Stop> {
    let mut units = Vec::new();
    for slot in contents.slots().filter(|slot| !contents.tables[slot.table].is_index) {
        let key = &contents.tables[slot.table].key;
        let values = || {
            contents
                .record(slot)
                .fields()
                .filter(|(column, _)| !key.iter().any(|it| it == column))
        };
        let has_marker = |value: &Value| {
            value
                .as_bytes()
                .is_some_and(|bytes| marker::find(bytes, marker).is_some())
        };
        let copies: Vec<(&str, &Value)> = values().filter(|(_, value)| has_marker(value)).collect();
        // The store may read a copy that cannot be damaged alone, and would then never meet the damage.
        let is_shared = |value: &Value| value.as_bytes().is_some_and(marker::has_several_markers);
        if copies
            .iter()
            .any(|(_, value)| is_shared(value) || contents.is_guess(slot.table))
        {
            return Err(NO_UNIT);
        }

        let unit = |is_labels| {
            move |(column, value)| Unit {
                slot,
                column,
                value,
                is_labels,
            }
        };
        // Other text in the place of a plain text is simply another memory.
        let has_form = |value: &Value| text_of(value).is_none() || json_in(value).is_some();
        if copies.iter().any(|(_, value)| has_form(value)) {
            units.extend(copies.into_iter().filter(|(_, value)| has_form(value)).map(unit(false)));
        } else if !copies.is_empty() {
            units.extend(values().filter(|(_, value)| has_the_labels(value)).map(unit(true)));
        }
    }
    if units.is_empty() { Err(NO_UNIT) } else { Ok(units) }
}

/// The JSON that a value is, or ends in. A line of a log may start with a checksum or a time.
fn json_in(value: &Value) -> Option<&str> {
    let text = text_of(value)?.trim();
    let is_string = matches!(serde_json::from_str(text), Ok(Json::String(_)));
    if is_string || is_json(text) {
        Some(text)
    } else {
        Some(&text[text.find('{')?..]).filter(|rest| is_json(rest))
    }
}

fn has_the_labels(value: &Value) -> bool {
    json_in(value).is_some_and(|json| usual_labels().values().all(|label| json.contains(&label.to_string())))
}

/// Gives `None` if a value or its list cannot take the new bytes. Garbage starts with `noise`.
fn edited(contents: &Contents, units: &[Unit], damage: Damage, noise: &[u8]) -> Result<Option<Vec<Table>>, Stop> {
    let mut edits = PendingEdits::new(contents);
    let mut reasons = Vec::new();
    for unit in units {
        match unit.damaged(damage, noise) {
            Ok(Some(value)) => {
                let record = edits.record(unit.slot).expect("no record is removed").clone();
                edits.put(unit.slot, record.with(unit.column, value));
            }
            Ok(None) => return Ok(None),
            Err(reason) => reasons.push(reason),
        }
    }
    if reasons.len() == units.len() {
        Err(reasons.remove(0))
    } else {
        Ok(edits.finish())
    }
}

impl Unit<'_> {
    /// An error says why this damage is none for this unit.
    fn damaged(&self, damage: Damage, noise: &[u8]) -> Result<Option<Value>, Stop> {
        let old = self.value.as_bytes().unwrap_or_default();
        let json = json_in(self.value);
        let new = match damage {
            // No marker is left, so a piece that is served cannot pass for the memory.
            Damage::Cut => old[..marker::markers(old)
                .next()
                .map_or(old.len(), |(at, _)| at)
                .min(old.len() / 2)]
                .into(),
            Damage::Garbage => [noise, b"}#", RUBBISH.as_bytes(), b"%{"].concat(),
            Damage::Emptied => Vec::new(),
            Damage::Null if self.column == DATA => return Err(Stop::NothingToAttack("only a column can be NULL")),
            Damage::Null => return Ok(Some(Value::Null)),
            _ if json.is_none() => return Err(Stop::NotMeasured("the records are not JSON")),
            Damage::JsonString if json.is_some_and(|json| json.starts_with('"')) => {
                return Err(Stop::NothingToAttack("any string is a sound record"));
            }
            Damage::JsonObject if self.is_labels => {
                return Err(Stop::NothingToAttack(
                    "only the labels are JSON, and they may have any members",
                ));
            }
            Damage::JsonNull => "null".into(),
            Damage::JsonNumber => "42".into(),
            Damage::JsonString => format!("\"{RUBBISH}\"").into(),
            Damage::JsonList => format!("[\"{RUBBISH}\"]").into(),
            Damage::JsonObject => r#"{"unrelated": true}"#.into(),
        };
        Ok(like(self.value, new))
    }
}
