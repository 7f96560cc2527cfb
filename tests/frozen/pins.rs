//! Sums up what was seen in one line for each attack, and compares that with the file of its edition.
//!
//! It is no insta snapshot, so that accepting all snapshots cannot change it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::log::digest;

const PINNED: [&str; 2] = [include_str!("edition_1.txt"), include_str!("edition_2.txt")];

/// The lines that start with one word.
pub struct Pins {
    edition: u32,
    section: &'static str,
    /// What was seen, by attack and by column.
    attacks: BTreeMap<String, BTreeMap<&'static str, Vec<String>>>,
}

impl Pins {
    pub fn new(edition: u32, section: &'static str) -> Self {
        Self {
            edition,
            section,
            attacks: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, cell: &str, column: &'static str, items: impl IntoIterator<Item = String>) {
        let attack = cell.split("::").take(2).collect::<Vec<_>>().join("::");
        let seen = self.attacks.entry(attack).or_default().entry(column).or_default();
        seen.extend(items.into_iter().map(|item| format!("{cell} {item}\n")));
    }

    pub fn check(self) {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("frozen/{}/{}", self.edition, self.section));
        fs::create_dir_all(&folder).unwrap();

        let mut found = Vec::new();
        for (attack, columns) in &self.attacks {
            let mut line = format!("{:10} {attack:38}", self.section);
            for (column, items) in columns {
                let text = items.concat();
                line += &format!(" {:5} {column} {}", items.len(), digest(&text));
                fs::write(folder.join(format!("{}.{column}", attack.replace("::", "."))), text).unwrap();
            }
            found.push(line);
        }
        fs::write(folder.with_extension("txt"), found.join("\n") + "\n").unwrap();

        let is_of_section = |line: &&str| line.split(' ').next() == Some(self.section);
        let pinned: Vec<String> = PINNED[self.edition as usize - 1]
            .lines()
            .filter(is_of_section)
            .map(String::from)
            .collect();
        let gone = pinned
            .iter()
            .filter(|line| !found.contains(line))
            .map(|line| format!("pinned: {line}\n"));
        let new = found
            .iter()
            .filter(|line| !pinned.contains(line))
            .map(|line| format!("found:  {line}\n"));
        let differences: String = gone.chain(new).collect();
        assert!(
            differences.is_empty(),
            "Edition {} has changed.\n{differences}All that was seen is in {}.",
            self.edition,
            folder.display()
        );
    }
}
