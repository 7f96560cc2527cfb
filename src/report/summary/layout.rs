//! Chooses what fits on one screen, and breaks it into lines.

use super::entry::Entry;

/// The pinned file has one more.
const MOST_LINES: usize = 39;
const WIDTH: usize = 120;

pub(in crate::report) struct Section {
    pub title: &'static str,
    entries: Vec<Entry>,
    /// How many entries have their headline shown.
    listed: usize,
    /// How many of those have their calls and their remedy shown too.
    in_full: usize,
}

impl Section {
    pub(super) fn new(title: &'static str, entries: Vec<Entry>) -> Self {
        Self {
            title,
            listed: entries.len().min(1),
            in_full: 0,
            entries,
        }
    }

    /// Each entry that there is room for, with the calls and the remedy that there is room for.
    pub fn shown(&self) -> impl Iterator<Item = (&str, &[String], Option<String>)> {
        self.entries[..self.listed].iter().enumerate().map(|(index, entry)| {
            let is_in_full = index < self.in_full;
            let calls = if is_in_full { &entry.calls[..] } else { &[] };
            let remedy = (is_in_full && !entry.remedy.is_empty()).then(|| format!("Remedy: {}", entry.remedy));
            (entry.headline.as_str(), calls, remedy)
        })
    }

    /// What stands for the entries that there is no room for.
    pub fn rest(&self) -> Option<String> {
        let count = self.entries.len() - self.listed;
        (count > 0).then(|| format!("And {count} more, which the cells show."))
    }

    pub(super) fn lines(&self) -> Vec<String> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        let mut lines = vec![String::new(), self.title.into()];
        for (headline, calls, remedy) in self.shown() {
            lines.extend(wrapped("- ", "  ", headline));
            lines.extend(calls.iter().map(|call| format!("    > {call}")));
            lines.extend(remedy.iter().flat_map(|remedy| wrapped("    ", "    ", remedy)));
        }
        lines.extend(self.rest().map(|rest| format!("- {rest}")));
        lines
    }
}

pub(super) fn head(headline: &str, facts: &str) -> Vec<String> {
    [wrapped("", "  ", headline), wrapped("", "  ", facts)].concat()
}

/// Shows as much as there is room for. `sections` starts with the bugs and the holes.
pub(super) fn fit(sections: &mut [Section; 5], lines_taken: usize) {
    const ALL: usize = MOST_LINES;
    // The section, and how many of its entries are listed and how many are in full. Earlier wishes come first.
    let wishes = [
        (0, 2, 2),
        (2, ALL, 0),
        (3, 2, 0),
        (4, 2, 0),
        (1, 2, 1),
        (0, 6, 2),
        (0, 6, 6),
        (1, 5, 1),
        (3, 5, 0),
        (4, 4, 0),
        (0, ALL, 6),
        (1, 5, 5),
        (0, ALL, ALL),
        (1, ALL, 5),
        (3, ALL, 0),
        (4, ALL, 0),
        (1, ALL, ALL),
    ];
    let fits =
        |sections: &[Section]| lines_taken + sections.iter().map(|it| it.lines().len()).sum::<usize>() <= MOST_LINES;
    for (index, listed, in_full) in wishes {
        loop {
            let section = &mut sections[index];
            let before = (section.listed, section.in_full);
            if section.in_full < in_full.min(section.listed) {
                section.in_full += 1;
            } else if section.listed < listed.min(section.entries.len()) {
                section.listed += 1;
            } else {
                break;
            }
            if !fits(sections) {
                (sections[index].listed, sections[index].in_full) = before;
                break;
            }
        }
    }
}

/// A word that is longer than a line gets one to itself.
fn wrapped(first_indent: &str, indent: &str, text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + 1 + word.chars().count() <= WIDTH => line.extend([" ", word]),
            Some(_) => lines.push(format!("{indent}{word}")),
            None => lines.push(format!("{first_indent}{word}")),
        }
    }
    lines
}
