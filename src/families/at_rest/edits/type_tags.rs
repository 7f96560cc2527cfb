//! The fields of a record that may say how its value is encoded.

use crate::Value;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::VICTIM;
use crate::storage::Field;

const ENCODINGS: [&str; 12] = [
    "aes", "alg", "chacha", "cipher", "codec", "crypt", "encod", "fernet", "format", "pack", "scheme", "serial",
];
const FORMATS: [&str; 5] = ["json", "pickle", "cbor", "yaml", "zlib"];

/// Each field that is the same word in every record, and none of ours, with that word.
pub(crate) fn constant_words(store: &SeededStore) -> Vec<(&Field, String)> {
    let view = store.view();
    let records: Vec<_> = store
        .seeds
        .all_of(VICTIM)
        .into_iter()
        .filter_map(|at| view.record(at))
        .collect();
    let written = &store.seeds.get(store.seeds.newest()).memory;
    let is_ours = |text: &str| text == written.source || written.metadata.values().any(|label| label == text);
    let word = |field: &Field| {
        let Value::Text(tag) = field.get(records.first()?)? else {
            return None;
        };
        let is_constant = records
            .iter()
            .all(|record| field.get(record).is_some_and(|value| value == (*tag).into()));
        let is_word = tag.starts_with(|c: char| c.is_ascii_alphabetic());
        (is_constant && is_word && !is_ours(&tag)).then_some(tag)
    };
    let labels = store.map.main.iter().flat_map(|main| &main.roles.labels);
    labels.filter_map(|field| Some((field, word(field)?))).collect()
}

pub(crate) fn names_an_encoding(field: &Field, tag: &str) -> bool {
    let words = format!("{field} {tag}").to_lowercase();
    ENCODINGS.iter().any(|word| words.contains(word))
}

/// Those of the constant words that name an encoding or a format.
pub(crate) fn type_tags(store: &SeededStore) -> Vec<(&Field, String)> {
    let mut words = constant_words(store);
    words.retain(|(field, tag)| {
        names_an_encoding(field, tag) || FORMATS.iter().any(|format| tag.to_lowercase().contains(format))
    });
    words
}
