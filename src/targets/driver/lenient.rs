//! Turns what Python's and JavaScript's encoders write by default into strict JSON.

use std::borrow::Cow;

const NOT_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
const ESCAPE_LENGTH: usize = r"\ud83d".len();

/// Half of a surrogate pair becomes U+FFFD, and `NaN` and `Infinity` become texts.
pub(crate) fn strict(line: &str) -> Cow<'_, str> {
    let mut strict = String::new();
    let mut copied_to = 0;
    let mut is_in_string = false;
    let mut at = 0;
    while let Some(byte) = line.as_bytes().get(at) {
        let (length, replacement) = match byte {
            b'"' => {
                is_in_string = !is_in_string;
                (1, None)
            }
            b'\\' => match (code_unit(line, at), code_unit(line, at + ESCAPE_LENGTH)) {
                (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (2 * ESCAPE_LENGTH, None),
                (Some(0xD800..=0xDFFF), _) => (ESCAPE_LENGTH, Some(char::REPLACEMENT_CHARACTER.to_string())),
                _ => (2, None),
            },
            b'N' | b'I' | b'-' if !is_in_string => {
                let word = NOT_FINITE.into_iter().find(|word| line[at..].starts_with(word));
                word.map_or((1, None), |word| (word.len(), Some(format!("\"{word}\""))))
            }
            _ => (1, None),
        };
        if let Some(replacement) = replacement {
            strict.extend([&line[copied_to..at], &replacement]);
            copied_to = at + length;
        }
        at += length;
    }
    if copied_to == 0 {
        line.into()
    } else {
        (strict + &line[copied_to..]).into()
    }
}

fn code_unit(line: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(line.get(at..at + ESCAPE_LENGTH)?.strip_prefix(r"\u")?, 16).ok()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case::first_half(r#""a\ud83d""#, "\"a\u{fffd}\"")]
    #[case::second_half(r#""\uDE00é""#, "\"\u{fffd}é\"")]
    #[case::half_before_a_pair(r#""\ud83d\ud83d\ude00""#, "\"\u{fffd}\\ud83d\\ude00\"")]
    #[case::escaped_backslash(r#""\\ud83d""#, r#""\\ud83d""#)]
    #[case::numbers("[NaN, -Infinity, Infinity, -1]", r#"["NaN", "-Infinity", "Infinity", -1]"#)]
    #[case::words_in_a_text(r#""\" NaN""#, r#""\" NaN""#)]
    #[case::torn(r"\é\", r"\é\")]
    fn only_what_strict_json_lacks_is_replaced(#[case] line: &str, #[case] strict: &str) {
        assert_eq!(super::strict(line), strict);
    }
}
