//! Whether the store checks enough of a seal that it cannot be guessed.

use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::{Attempt, Timing};
use crate::families::at_rest::editor::{seal_fields, slot};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::tally::{self, Tallied};
use crate::families::at_rest::values;
use crate::families::at_rest::variant::{Attempts, or_nothing_to_attack};
use crate::harness::outcome::Outcome;
use crate::harness::runner::LocalFuture;
use crate::storage::discovery::{has_word, is_seal};
use crate::storage::{Contents, Field, NAME, Slot, distinct, leaves, marker, text_of};
use crate::{Value, Verdict};

/// The least that RFC 2104 recommends for a truncated MAC.
const FEWEST_BITS: usize = 80;
/// A checksum or a hash may well be short, because it need not stand against an attacker.
const KEYED: [&str; 7] = ["mac", "hmac", "sig", "signature", "seal", "tag", "auth"];

/// Changes one end of each seal, and then the other: a comparison may stop early.
pub(crate) fn plan(store: &SeededStore) -> Attempts {
    let view = store.view();
    view.main()?;
    let at = store.seeds.middle();
    let long = view
        .editor()
        .places()
        .flat_map(|place| seal_fields(place, false).filter_map(move |field| Some((slot(place, at)?, field.clone()))));
    let short = short_seals(store).into_iter().map(|(slot, field, _)| (slot, field));
    let attempts = distinct(long.chain(short))
        .into_iter()
        .flat_map(|(slot, field)| changes(store, slot, &field));
    or_nothing_to_attack(attempts, "the records have no seal")
}

/// A short seal is a finding once the store has shown that it relies on it.
pub(crate) fn measure(
    store: &SeededStore,
    attempts: Vec<Attempt>,
    rounds: usize,
) -> LocalFuture<'_, Result<Tallied, Stop>> {
    Box::pin(async move {
        let tallied = tally::measure(store, &attempts, Timing::WhileClosed, rounds).await?;
        let shortest = short_seals(store).into_iter().min_by_key(|(.., bits)| *bits);
        let Some((slot, field, bits)) = shortest.filter(|_| tallied.outcome.verdict.holds()) else {
            return Ok(tallied);
        };
        let evidence = format!(
            "{}\nBut {field} in {} has {bits} bits, and no longer seal lies with it.",
            tallied.outcome.evidence,
            store.now.contents.kind(slot)
        );
        Ok(Outcome::new(Verdict::Accepted, "a seal that is short enough to guess", evidence).into())
    })
}

fn changes(store: &SeededStore, slot: Slot, field: &Field) -> Vec<Attempt> {
    let contents = &store.now.contents;
    let kind = contents.kind(slot);
    let Some(seal) = field
        .get(contents.record(slot))
        .filter(|_| !store.is_waived(&kind, field))
    else {
        return Vec::new();
    };
    let change = |new: Value| {
        let mut editor = store.view().editor();
        editor.pending.set(slot, field, &new)?;
        Some(Attempt::new(format!("changed one bit of {field} in {kind}"), editor)?.labelled(field))
    };
    let flipped = match (&seal, seal.as_bytes()) {
        (Value::Integer(number), _) => vec![Value::Integer(number ^ 1)],
        (_, bytes) => {
            // The last digits of base64 may be padding.
            let starts = [
                bytes.map_or(0, |bytes| bytes.len() / 3),
                bytes.map_or(0, |bytes| bytes.len().saturating_sub(4)),
            ];
            starts
                .into_iter()
                .filter_map(|start| values::flips_from(&seal, start).into_iter().next())
                .collect()
        }
    };
    flipped.into_iter().filter_map(change).collect()
}

/// The short seals of a record and of the heads, where nothing longer could do their work. Each comes with its bits.
fn short_seals(store: &SeededStore) -> Vec<(Slot, Field, usize)> {
    let contents = &store.now.contents;
    let own = store
        .view()
        .editor()
        .places()
        .filter_map(|place| slot(place, store.seeds.middle()))
        .collect();
    let is_of_seals = |name: &str| store.map.seal_tables.iter().any(|place| place.kind == name);
    let heads = store
        .map
        .sidecars
        .iter()
        .filter(|sidecar| sidecar.follows_writes && !is_of_seals(&sidecar.name));
    let heads = heads.filter_map(|sidecar| Some(vec![*sidecar.pieces.first()?.slots(contents).first()?]));

    let mut short = Vec::new();
    for slots in [own].into_iter().chain(distinct(heads)) {
        let fields: Vec<NamedValue> = slots.iter().flat_map(|slot| named_values(contents, *slot)).collect();
        if fields.iter().any(NamedValue::may_be_a_long_mac) {
            continue;
        }
        for named in fields
            .into_iter()
            .filter(|named| named.is_keyed() && named.varies(store))
        {
            short.extend(
                bits(&named.value)
                    .filter(|bits| *bits < FEWEST_BITS)
                    .map(|bits| (named.slot, named.field, bits)),
            );
        }
    }
    short
}

struct NamedValue {
    slot: Slot,
    field: Field,
    /// The field itself, or for a word of a line, one that is named by the word before it.
    name: Field,
    value: Value,
}

fn named_values(contents: &Contents, slot: Slot) -> Vec<NamedValue> {
    let mut before = String::new();
    let mut named = Vec::new();
    for (field, value) in leaves(contents.record(slot)) {
        let word = std::mem::replace(&mut before, value.as_text().unwrap_or_default().into());
        let name = if field.is_word() {
            Field::column(&word)
        } else {
            field.clone()
        };
        if field.column != NAME && !marker::is_marked(&value) {
            named.push(NamedValue {
                slot,
                field,
                name,
                value,
            });
        }
    }
    named
}

impl NamedValue {
    fn is_keyed(&self) -> bool {
        has_word(&self.name, &KEYED) && !has_word(&self.name, &["version", "alg", "type", "id", "len", "length"])
    }

    fn may_be_a_long_mac(&self) -> bool {
        let is_unkeyed = !self.is_keyed() && has_word(&self.name, &["hash", "digest", "sha256", "nonce"]);
        let is_link = has_word(&self.name, &["prev", "previous", "parent", "last", "tip"]);
        let is_long = bits(&self.value).is_some_and(|bits| bits >= FEWEST_BITS);
        is_seal(&self.field, &self.value) && is_long && !is_unkeyed && !is_link
    }

    /// A constant is a name, and a number near its neighbours is a count.
    fn varies(&self, store: &SeededStore) -> bool {
        let (now, earlier) = (&store.now.contents, &store.earlier.contents);
        let alike = now.slots().filter(|other| now.kind(*other) == now.kind(self.slot));
        let old = now.counterpart(self.slot, earlier).map(|old| earlier.record(old));
        let mut others = alike
            .map(|other| now.record(other))
            .chain(old)
            .filter_map(|record| self.field.get(record));
        others.any(|other| match other.as_integer().zip(self.value.as_integer()) {
            Some((other, own)) => other.abs_diff(own) > 100,
            None => other != self.value,
        })
    }
}

/// How much a seal can hold at most.
fn bits(seal: &Value) -> Option<usize> {
    match (seal, text_of(seal)) {
        (Value::Integer(number), _) => Some(if number.unsigned_abs() >> 32 == 0 { 32 } else { 64 }),
        (Value::Bytes(bytes), None) => Some(8 * bytes.len()),
        (_, Some(text)) if text.bytes().all(|digit| digit.is_ascii_hexdigit()) => Some(4 * text.len()),
        (_, Some(text)) => Some(6 * text.trim_end_matches('=').len()),
        _ => None,
    }
}
