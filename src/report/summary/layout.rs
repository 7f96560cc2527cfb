//! Chooses what fits on one screen, and breaks it into lines.

use super::entry::Entry;

/// The pinned file has one more.
const MOST_LINES: usize = 39;
const WIDTH: usize = 120;

/// The parts of an entry. One that is shown has those before it shown too.
#[derive(Clone, Copy)]
enum Part {
    Headline,
    Remedy,
    Calls,
}

pub(in crate::report) struct Section {
    pub title: &'static str,
    entries: Vec<Entry>,
    /// For each `Part`, how many of the entries show it.
    showing: [usize; 3],
}

impl Section {
    pub(super) fn new(title: &'static str, entries: Vec<Entry>) -> Self {
        Self {
            title,
            showing: [entries.len().min(1), 0, 0],
            entries,
        }
    }

    /// Each entry that there is room for, with the calls and the remedy that there is room for.
    pub fn shown(&self) -> impl Iterator<Item = (&str, &[String], Option<String>)> {
        let [headlines, remedies, calls] = self.showing;
        self.entries[..headlines].iter().enumerate().map(move |(index, entry)| {
            let calls = if index < calls { &entry.calls[..] } else { &[] };
            let remedy = (index < remedies && !entry.remedy.is_empty()).then(|| format!("Remedy: {}", entry.remedy));
            (entry.headline.as_str(), calls, remedy)
        })
    }

    /// What stands for the entries that there is no room for.
    pub fn rest(&self) -> Option<String> {
        let count = self.entries.len() - self.showing[Part::Headline as usize];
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

/// Shows as much as there is room for. The sections are in the order of their names below.
pub(super) fn fit(sections: &mut [Section; 5], lines_taken: usize) {
    use Part::*;
    const ALL: usize = MOST_LINES;
    let [bugs, holes, lacks, known, gaps] = [0, 1, 2, 3, 4];
    // How many entries of a section should show a part. Earlier wishes come first.
    let wishes = [
        (bugs, 2, Calls),
        (lacks, ALL, Headline),
        (known, 2, Headline),
        (gaps, 3, Headline),
        (holes, 2, Headline),
        (holes, 1, Remedy),
        (bugs, 6, Headline),
        (bugs, 6, Remedy),
        (bugs, 6, Calls),
        (holes, 5, Headline),
        (known, 5, Headline),
        (bugs, ALL, Headline),
        (holes, 5, Remedy),
        (gaps, 5, Headline),
        (bugs, ALL, Calls),
        (holes, ALL, Headline),
        (known, ALL, Headline),
        (gaps, ALL, Headline),
        (holes, ALL, Remedy),
    ];
    for (index, count, part) in wishes {
        for count in 1..=count.min(sections[index].entries.len()) {
            let before = sections[index].showing;
            for showing in &mut sections[index].showing[..=part as usize] {
                *showing = count.max(*showing);
            }
            if lines_taken + sections.iter().map(|it| it.lines().len()).sum::<usize>() > MOST_LINES {
                sections[index].showing = before;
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
