//! One point of a summary, and the phrases that its sections share.

use crate::Cell;
use crate::excerpt::excerpt;
use crate::report::text::visible;

/// In characters. It takes two lines.
const LONGEST_HEADLINE: usize = 220;

pub(in crate::report) struct Entry {
    pub headline: String,
    pub calls: Vec<String>,
    pub remedy: &'static str,
}

impl Entry {
    pub(super) fn new(headline: String) -> Self {
        Self {
            headline: excerpt(&visible(&headline), LONGEST_HEADLINE).into(),
            calls: Vec::new(),
            remedy: "",
        }
    }
}

/// The groups are in the order of their first cells.
pub(super) fn grouped<'a, K: PartialEq>(
    cells: impl Iterator<Item = &'a Cell>,
    key: impl Fn(&'a Cell) -> K,
) -> Vec<(K, Vec<&'a Cell>)> {
    let mut groups: Vec<(K, Vec<&Cell>)> = Vec::new();
    for cell in cells {
        let key = key(cell);
        match groups.iter_mut().rfind(|(known, _)| *known == key) {
            Some((_, cells)) => cells.push(cell),
            None => groups.push((key, vec![cell])),
        }
    }
    groups
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `first` speaks of one of `cells` cells.
pub(super) fn with_others(first: &str, cells: usize) -> String {
    match cells {
        0 | 1 => first.into(),
        _ => format!("{first}, and {}", counted(cells - 1, "more cell")),
    }
}
