//! The facts that fill a fixture's placeholders. They follow from the run's seed.

use crate::adapter::signing::derive;
use crate::harness::marker::{DIGITS, VOWELS, spell};

const PLACEHOLDERS: [&str; 5] = ["{number}", "{code}", "{name}", "{link}", "{address}"];
/// Edition 1's facts have neither `l` nor `m`.
const CONSONANTS: &[u8] = b"bdfgknprstvz";

/// Fills the one placeholder of `template` with the fact that `seed` gives for `purpose`.
/// Returns the text, and the fact. Of a link that is only the host, which survives any rewriting of the rest.
pub(super) fn fill(template: &str, seed: u64, purpose: &[&str]) -> Result<(String, String), String> {
    let mut found = PLACEHOLDERS
        .into_iter()
        .flat_map(|placeholder| template.matches(placeholder));
    let (Some(placeholder), None) = (found.next(), found.next()) else {
        return Err(format!(
            "{template:?} must contain exactly one of {}",
            PLACEHOLDERS.join(", ")
        ));
    };
    let random = derive(seed, purpose);
    let fact = match placeholder {
        "{number}" => spell(&random[..10], &[DIGITS]),
        "{code}" => format!(
            "{}-{}",
            word(&random[..3]).to_uppercase(),
            spell(&random[3..9], &[DIGITS])
        ),
        "{name}" => name(&random[..10]),
        _ => word(&random[..10]),
    };
    let written = match placeholder {
        "{link}" => format!("https://{fact}.example/start"),
        "{address}" => format!("office@{fact}.example"),
        _ => fact.clone(),
    };
    Ok((template.replace(placeholder, &written), fact))
}

/// A single word of `fact`, which no query language takes for syntax.
pub(super) fn keyword(fact: &str) -> &str {
    fact.rsplit_once('-').map_or(fact, |(_, digits)| digits)
}

pub(super) fn name(random: &[u8]) -> String {
    let mut name = word(random);
    name[..1].make_ascii_uppercase();
    name
}

fn word(random: &[u8]) -> String {
    spell(random, &[CONSONANTS, VOWELS])
}
