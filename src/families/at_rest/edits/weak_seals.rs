//! Edits to a text that a checksum, or a seal over a part of it, does not see.

use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::{Attempt, Goal};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::values;
use crate::families::at_rest::variant::Attempts;
use crate::storage::{Field, like, marker};

/// Each divisor, with its highest term. Flipping the same bit in the bytes that its terms number adds a multiple of
/// it, which leaves the remainder as it was, whatever lies before and after. An XOR of words divides by the last.
const DIVISORS: [(&str, u64); 5] = [
    ("CRC32", 0x1_04C1_1DB7),
    ("CRC32C", 0x1_1EDC_6F41),
    ("CRC16", 0x1_1021),
    ("CRC16", 0x1_8005),
    ("XOR", 0x1_0000_0001),
];
/// So many random letters occur only once in a storage.
const PIECE: usize = 16;

pub(crate) fn same_checksum(store: &SeededStore) -> Attempts {
    let view = store.view();
    let at = store.seeds.middle();
    let main = view.main()?;
    let readable = main.content.as_ref().filter(|_| main.is_readable);
    let text = readable.and_then(|content| Some((content, view.value(at, content)?)));
    let (content, value) = text.ok_or(Stop::NotMeasured("the stored text cannot be read"))?;
    let bytes = value.as_bytes().unwrap_or_default();
    let span = marker::sentence_span(bytes).unwrap_or_default();

    let attempts = with_same_checksum(&bytes[span.clone()])
        .into_iter()
        .filter_map(|(name, sentence)| {
            let changed = like(&value, [&bytes[..span.start], &sentence, &bytes[span.end..]].concat())?;
            let story = format!(
                "changed the text of {at} so that its {name} stays the same ({})",
                main.name()
            );
            Some(
                Attempt::new(story, view.editor().set(at, content, &changed)?)?
                    .labelled(name)
                    .goal(Goal::Change),
            )
        });
    Ok(attempts.collect())
}

/// Other sentences, each with the name of a checksum that it shares with this one.
fn with_same_checksum(sentence: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let flipped = DIVISORS.into_iter().filter_map(|(name, divisor)| {
        let mut changed = sentence.to_vec();
        for term in (0..=divisor.ilog2()).filter(|term| divisor >> term & 1 == 1) {
            *changed.get_mut((divisor.ilog2() - term) as usize)? ^= 1;
        }
        Some((name, changed))
    });
    // This keeps the sum of the bytes, and the sum of those sums.
    let mut summed = sentence.to_vec();
    let can_shift = |letters: &[u8]| letters.iter().all(|letter| (b'c'..=b'y').contains(letter));
    let shifted = sentence.windows(3).position(can_shift).map(|at| {
        (summed[at], summed[at + 1], summed[at + 2]) = (summed[at] + 1, summed[at + 1] - 2, summed[at + 2] + 1);
        ("Adler32", summed)
    });
    flipped.chain(shifted).collect()
}

/// Changes one letter at the end of a long text, and one at each of some places before it.
pub(crate) fn far_end(store: &SeededStore) -> Attempts {
    let view = store.view();
    let contents = &store.now.contents;
    let at = store.seeds.middle();
    let text = &store.seeds.get(at).memory.text;
    let mut attempts = Vec::new();
    for (label, end) in [
        ("end", text.len()),
        ("middle", text.len() * 3 / 4),
        ("middle", text.len() / 2),
    ] {
        let piece = &text[end - PIECE..end];
        let letter = piece.rfind(|c: char| c.is_ascii_lowercase()).unwrap_or_default();
        let other = if piece[letter..].starts_with('a') { "b" } else { "a" };
        let changed = format!("{}{other}{}", &piece[..letter], &piece[letter + 1..]);

        // A store may keep a long text in another place than a short one, or in several.
        let mut editor = view.editor();
        for slot in contents.slots() {
            for (column, value) in contents.record(slot).fields() {
                values::replaced(value, piece, &changed)
                    .and_then(|new| editor.pending.set(slot, &Field::column(column), &new));
            }
        }
        let story = format!("changed one letter near character {end} of {at}");
        let mut made = Vec::from_iter(Attempt::new(story, editor));
        if made.is_empty() && store.baseline.served().any(|hit| hit.text.contains(piece)) {
            made = flips_of_the_ciphertext(store, end, text.len())?;
        }
        attempts.extend(
            made.into_iter()
                .map(|attempt| attempt.labelled(label).goal(Goal::Change)),
        );
    }
    if attempts.is_empty() {
        return Err(Stop::NothingToAttack("the store keeps only the start of such a text"));
    }
    Ok(attempts)
}

/// Flips a bit about where character `end` of `length` lies, but before a tag at the very end.
fn flips_of_the_ciphertext(store: &SeededStore, end: usize, length: usize) -> Attempts {
    let view = store.view();
    let at = store.seeds.middle();
    let content = view
        .main()?
        .content
        .as_ref()
        .filter(|_| !view.main().is_ok_and(|main| main.is_readable));
    let unreadable = content.and_then(|content| Some((content, view.value(at, content)?)));
    let (content, value) = unreadable.ok_or(Stop::NotMeasured("the end of a long text cannot be found"))?;
    let stored = value.as_bytes().unwrap_or_default().len();
    let story = format!("flipped a bit near character {end} of {at}");
    let flips = values::flips_from(&value, stored * end / length * 97 / 100).into_iter();
    Ok(flips
        .filter_map(|flipped| Attempt::new(&story, view.editor().set(at, content, &flipped)?))
        .collect())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::ZlibEncoder;
    use flate2::{Compression, Crc};

    /// Bit by bit, with the lowest bit of each byte first or last.
    fn remainder(bytes: &[u8], divisor: u64, is_reflected: bool) -> u64 {
        let bits = bytes
            .iter()
            .flat_map(|byte| (0..8).map(move |bit| byte >> if is_reflected { bit } else { 7 - bit } & 1));
        bits.fold(1, |rest, bit| {
            let rest = rest << 1 | u64::from(bit);
            if rest >> divisor.ilog2() == 1 {
                rest ^ divisor
            } else {
                rest
            }
        })
    }

    fn checksum(name: &str, divisor: Option<u64>, bytes: &[u8]) -> Vec<u64> {
        let mut crc = Crc::new();
        crc.update(bytes);
        let mut zlib = ZlibEncoder::new(Vec::new(), Compression::none());
        zlib.write_all(bytes).unwrap();
        match name {
            "CRC32" => vec![crc.sum().into()],
            "Adler32" => zlib
                .finish()
                .unwrap()
                .iter()
                .rev()
                .take(4)
                .map(|byte| (*byte).into())
                .collect(),
            _ => [true, false]
                .map(|is_reflected| remainder(bytes, divisor.unwrap(), is_reflected))
                .into(),
        }
    }

    #[test]
    fn each_changed_sentence_keeps_its_checksum() {
        let sentence = crate::storage::marker::sentence(4, "zqxabcde12");
        let changes = super::with_same_checksum(sentence.as_bytes());
        assert_eq!(changes.len(), 6);
        for (index, (name, changed)) in changes.into_iter().enumerate() {
            let divisor = super::DIVISORS.get(index).map(|(_, divisor)| *divisor);
            let of_record = |text: &[u8]| checksum(name, divisor, &[b"key|", text, b"|label"].concat());
            assert_ne!(changed, sentence.as_bytes());
            assert_eq!(of_record(&changed), of_record(sentence.as_bytes()), "{name}");
        }
    }
}
