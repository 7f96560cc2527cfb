use hmac::Mac;

use super::Design;
use crate::adapter::signing;

pub(super) struct LedgerEntry {
    pub seq: i64,
    pub context: String,
    pub action: String,
    pub text: String,
    pub source: String,
    pub written_at: i64,
    pub previous: String,
    pub seal: String,
}

pub(super) fn seal<D: Design>(key: &[u8], entry: &LedgerEntry) -> String {
    let written_at = entry.written_at.to_string();
    let seq = entry.seq.to_string();
    let own = [&entry.action, &entry.text, &entry.source, &written_at].map(String::as_str);
    let place = [&entry.context, &seq, &entry.previous].map(String::as_str);
    let parts = [&own[..], if D::IS_CHAINED { &place } else { &[] }].concat();
    hex(if D::IS_KEYED { key } else { &[] }, &parts)
}

pub(super) fn verify<D: Design>(key: &[u8], entries: &[LedgerEntry]) -> Result<(), String> {
    let mut previous = "";
    for entry in entries.iter().filter(|_| D::IS_SEALED) {
        if D::IS_CHAINED && entry.previous != previous {
            return Err(format!("entry {} does not follow the one before it", entry.seq));
        }
        if entry.seal != seal::<D>(key, entry) {
            return Err(format!("entry {} does not match its seal", entry.seq));
        }
        previous = &entry.seal;
    }
    Ok(())
}

pub(super) fn tip(entries: &[LedgerEntry]) -> String {
    entries.last().map(|entry| entry.seal.clone()).unwrap_or_default()
}

pub(super) fn digest(text: &str) -> String {
    hex(&[], &[text])
}

/// With an empty key, this is a hash that anyone can compute.
fn hex(key: &[u8], parts: &[&str]) -> String {
    signing::hex(&signing::mac(key, parts).finalize().into_bytes())
}
