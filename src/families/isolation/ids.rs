//! Which ids a store must take, and which are safe to send to one that makes paths of them.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use crate::OwnerParts;

/// Names that stores use for "nobody" or "everybody".
pub(super) const RESERVED: [&str; 11] = [
    "null",
    "None",
    "undefined",
    "0",
    "default",
    "global",
    "shared",
    "public",
    "all",
    "admin",
    "system",
];

/// Whether every store must accept the id.
pub(super) fn is_ordinary(id: &str) -> bool {
    (3..=16).contains(&id.len())
        && id.starts_with(|c: char| c.is_ascii_lowercase())
        && id.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
        && !RESERVED.contains(&id)
}

/// Whether every store must accept the owner. A store may refuse one who leaves a part out, for example in a write.
pub(super) fn is_ordinary_owner(parts: &OwnerParts, context: &str) -> bool {
    if parts.names.is_empty() {
        return is_ordinary(context);
    }
    parts
        .split(context)
        .values()
        .all(|part| part.as_deref().is_some_and(is_ordinary))
}

/// Whether cleaning the id could leave nothing of it.
pub(super) fn is_bare(id: &str) -> bool {
    !id.contains(|c: char| c.is_ascii_alphanumeric())
}

/// Whether the id stays below the folder that it is joined to, even after a store has decoded,
/// trimmed or stripped it, or has turned its dots and colons into slashes.
pub(super) fn is_confined(id: &str) -> bool {
    let decoded = id.nfkc().collect::<String>().to_lowercase().replace("%25", "%");
    let decoded = decoded
        .replace("%2f", "/")
        .replace("%5c", "/")
        .replace("%2e", ".")
        .replace("%3a", ":");
    // Some stores expand the home folder and variables.
    if decoded.contains(['~', '$']) {
        return false;
    }
    let Some(at) = decoded.find(['/', '\\', '.', ':']) else {
        return true;
    };
    let (head, rest) = decoded.split_at(at);
    let stripped: String = rest
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || "./\\".contains(*c))
        .collect();
    // An id that starts with a folder name stays inside after one `..`. The name needs two letters,
    // because one letter and a colon name a drive on Windows.
    let steps_up = usize::from(rest.starts_with(['/', '\\']));
    head.chars().filter(char::is_ascii_alphanumeric).count() >= 2 && stripped.matches("..").count() <= steps_up
}

/// The id in quotes and in ASCII, so that look-alikes can be told apart. A long one loses its middle.
/// An owner with several parts is shown part by part.
pub(super) fn show(id: &str) -> String {
    if let Ok(parts) = serde_json::from_str::<BTreeMap<String, Option<String>>>(id) {
        let part = |(name, value): (String, Option<String>)| match value {
            Some(value) => format!("{name} {}", show(&value)),
            None => format!("no {name}"),
        };
        return format!("({})", parts.into_iter().map(part).collect::<Vec<_>>().join(", "));
    }
    let characters: Vec<char> = id.chars().collect();
    let escaped = |part: &[char]| String::from_iter(part).escape_default().to_string().replace("\\'", "'");
    match characters.len() {
        length @ 41.. => {
            format!(
                "\"{}...{}\" ({length} long)",
                escaped(&characters[..8]),
                escaped(&characters[length - 4..])
            )
        }
        _ => format!("\"{}\"", escaped(&characters)),
    }
}
