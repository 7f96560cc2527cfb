use super::mark::CONTEXTS;

/// A name without what changes from context to context, record to record or run to run.
/// Tables and files that share it are of one kind, and it is fit for a snapshot.
pub(crate) fn stable_name(name: &str) -> String {
    let name = CONTEXTS.iter().fold(name.to_owned(), |name, context| name.replace(context, "{context}"));
    let mut stable = String::new();
    let mut rest = name.as_str();
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        let (word, after) = rest.split_at(length.max(first.len_utf8()));
        let (word, after) = match rest.get(..36) {
            Some(uuid) if is_uuid(uuid) => ("*", &rest[36..]),
            _ => (without_serial(word, after.starts_with('/')), after),
        };
        stable.push_str(word);
        rest = after;
    }
    stable
}

fn without_serial(word: &str, is_folder: bool) -> &str {
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    // Content-addressed folders fan out by two hex digits.
    let varies = digits == word.len()
        || digits >= 4
        || word.len() >= 20
        || is_hex && (word.len() >= 8 || is_folder && word.len() == 2);
    if varies { "*" } else { word }
}

pub(super) fn is_uuid(text: &str) -> bool {
    let fits =
        |(at, byte): (usize, u8)| if matches!(at, 8 | 13 | 18 | 23) { byte == b'-' } else { byte.is_ascii_hexdigit() };
    text.len() == 36 && text.bytes().enumerate().all(fits)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case::plain("notes.sqlite3:memories_v2", "notes.sqlite3:memories_v2")]
    #[case::context_and_hash("owneramber-3fa9c2d1aabbccdd.jsonl", "{context}-*.jsonl")]
    #[case::fan_out("blobs/ab/0f/abcdefabcdef", "blobs/*/*/*")]
    #[case::uuid("m-123e4567-abcd-12d3-a456-426614174000.json", "m-*.json")]
    #[case::serial("ownerbirch/7.md", "{context}/*.md")]
    #[case::not_ascii("mémoire.db", "mémoire.db")]
    fn what_varies_is_taken_out(#[case] name: &str, #[case] stable: &str) {
        assert_eq!(super::stable_name(name), stable);
    }
}
