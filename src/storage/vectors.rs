//! Recognises embedding vectors in stored values, whether they are packed floats or lists of numbers.

use super::text_of;
use crate::Value;

/// Fewer numbers may be anything. A digest passes for this many floats about once in three million times.
const FEWEST_NUMBERS: usize = 8;
/// Floats that follow a header need this many that are not zero, or a padded checksum could pass for them.
const FEWEST_AFTER_A_HEADER: usize = 5;

/// The vectors in a value, each as packed floats. Those of a whole matrix come as one.
pub(crate) fn vectors_in(value: &Value) -> Vec<Vec<u8>> {
    match text_of(value) {
        Some(text) => text.split(['[', '{']).skip(1).filter_map(listed).collect(),
        None => value
            .as_bytes()
            .and_then(packed)
            .map(|(floats, _)| floats.to_vec())
            .into_iter()
            .collect(),
    }
}

/// The numbers up to the closing bracket. PostgreSQL puts an array in braces.
pub(super) fn listed(text: &str) -> Option<Vec<u8>> {
    let (list, _) = text.split_once([']', '}'])?;
    let numbers: Vec<f32> = list
        .split(',')
        .map(|number| number.trim().parse().ok())
        .collect::<Option<_>>()?;
    let zeros = numbers.iter().filter(|number| **number == 0.0).count();
    // Whole numbers are the bytes of a digest, unless they are as sparse as counts of words.
    let is_vector = numbers.iter().any(|number| number.fract() != 0.0) || 2 * zeros > numbers.len();
    (is_vector && numbers.len() >= FEWEST_NUMBERS && zeros < numbers.len())
        .then(|| numbers.into_iter().flat_map(f32::to_le_bytes).collect())
}

/// The floats that `bytes` end in, and how many bytes each has.
pub(super) fn packed(bytes: &[u8]) -> Option<(&[u8], usize)> {
    [size_of::<f32>(), size_of::<f64>()].into_iter().find_map(|width| {
        let floats = || {
            bytes
                .rchunks_exact(width)
                .take_while(|float| is_float_of_a_vector(float))
        };
        let count = floats().count();
        let start = bytes.len() - width * count;
        let fewest_set = if start == 0 { 1 } else { FEWEST_AFTER_A_HEADER };
        let set = floats().filter(|bytes| float(bytes) != Some(0.0)).count();
        (count >= FEWEST_NUMBERS && set >= fewest_set).then(|| (&bytes[start..], width))
    })
}

pub(super) fn is_float_of_a_vector(bytes: &[u8]) -> bool {
    float(bytes).is_some_and(|float| float == 0.0 || (1e-9..1e3).contains(&float.abs()))
}

fn float(bytes: &[u8]) -> Option<f64> {
    let single = bytes.try_into().map(|bytes| f32::from_le_bytes(bytes).into());
    single.or_else(|_| bytes.try_into().map(f64::from_le_bytes)).ok()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use crate::Value;

    const NUMBERS: [f32; 8] = [0.5, -0.25, 0.0, 0.125, 1.0, 0.75, 0.0, -2.0];

    fn floats() -> Vec<u8> {
        NUMBERS.into_iter().flat_map(f32::to_le_bytes).collect()
    }

    #[rstest]
    #[case::blob(floats().into())]
    #[case::after_a_header([&b"\x93NUMPY   \n"[..], &floats()].concat().into())]
    #[case::in_a_document(format!(r#"{{"vectors": {{"a": {NUMBERS:?}}}}}"#).into())]
    #[case::postgres_array("{0.5,-0.25,0,0.125,1,0.75,0,-2}".into())]
    fn a_vector_is_the_same_in_each_spelling(#[case] value: Value) {
        assert_eq!(super::vectors_in(&value), [floats()]);
    }

    #[rstest]
    #[case::digest(crate::signing::derive(1, &["digest"]).to_vec().into())]
    #[case::digest_as_a_list("[12, 200, 7, 0, 99, 31, 254, 18]".into())]
    #[case::digits(b"12345678901234567890123456789012".to_vec().into())]
    #[case::zeroed(vec![0_u8; 64].into())]
    #[case::short("[0.5, 0.25]".into())]
    fn other_values_are_no_vectors(#[case] value: Value) {
        assert!(super::vectors_in(&value).is_empty());
    }
}
