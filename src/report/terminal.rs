//! Results as a table for a terminal. The styles are escape codes, for a stream that can strip them.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};

use super::overview::{self, Overview, counts, detail, hunt_totals};
pub use super::overview::{is_finding, is_new_finding};
pub use super::text::plain;
use crate::excerpt::{EVIDENCE, excerpt};
use crate::report::Comparison;
use crate::results::run::Hunted;
use crate::{Cell, Results, Verdict};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
/// A broken driver fails every cell, and the first few messages are enough.
const SHOWN_ERRORS: usize = 3;
const WIDEST_COLUMN: usize = 120;
const VERDICT_WIDTH: usize = "overblocked".len();

/// A row per cell, grouped by attack, then the errors and the totals.
pub struct CellTable<'a> {
    /// What to show.
    pub results: &'a Results,
    /// Whether each finding is followed by its evidence.
    pub with_evidence: bool,
}

/// A store's level, score and totals, on one line.
pub fn standing(results: &Results) -> String {
    let Overview { level, score, totals } = Overview::of(results);
    plain(&format!(
        "{}: level {level}; score {score}; {totals}",
        overview::title(results)
    ))
}

/// What the run met and left on a server that it did not start, or nothing for another store.
pub fn footprint(results: &Results) -> String {
    let Some(footprint) = &results.footprint else {
        return String::new();
    };
    let mut text = String::from("\n");
    if footprint.foreign_texts > 0 {
        text += &format!(
            "Texts that the server served and the run did not write: {}. They are not shown or stored.\n",
            footprint.foreign_texts
        );
    }
    if footprint.left_behind.is_empty() {
        return text + "All memories that the run wrote to the server are erased.\n";
    }
    text += "These contexts are left on the server:\n";
    for left in &footprint.left_behind {
        text += &format!("- {}\n", plain(&format!("{:?}: {}", left.context, left.reason)));
    }
    text
}

/// The lines of a comparison.
pub fn changes(comparison: &Comparison) -> impl Iterator<Item = String> {
    comparison
        .changes
        .iter()
        .map(|change| plain(&change.to_string()))
        .chain([comparison.totals()])
}

/// Text from a store, each line behind a bar so that none can pass for a row.
pub fn quoted(text: &str) -> String {
    excerpt(text, EVIDENCE)
        .lines()
        .map(|line| format!("    | {}\n", plain(line)))
        .collect()
}

impl Display for CellTable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Results {
            store,
            edition,
            seed,
            cells,
            hunts,
            ..
        } = self.results;
        let title = plain(&overview::title(self.results));
        writeln!(f, "{BOLD}{title}{BOLD:#} (edition {edition}, seed {seed})")?;
        for (name, value) in [
            ("configuration", &store.configuration),
            ("embedder", &store.embedder),
            ("model", &store.model),
        ] {
            value
                .iter()
                .try_for_each(|value| writeln!(f, "{name}: {}", plain(value)))?;
        }
        let width = cells
            .iter()
            .map(|cell| cell.id_parts().row.len())
            .max()
            .unwrap_or_default()
            .min(WIDEST_COLUMN);
        for attack in cells.chunk_by(|one, next| one.id_parts().table == next.id_parts().table) {
            self.attack(f, attack, width)?;
        }
        errors(f, cells)?;
        hunts.iter().try_for_each(|hunt| hunt_summary(f, hunt, cells))?;
        if hunts.is_empty() { totals(f, cells) } else { Ok(()) }
    }
}

impl CellTable<'_> {
    fn attack(&self, f: &mut Formatter<'_>, cells: &[Cell], width: usize) -> fmt::Result {
        let worst = cells
            .iter()
            .max_by_key(|cell| cell.verdict.severity())
            .expect("an attack has a cell")
            .verdict;
        let name = plain(cells[0].id_parts().table);
        let colour = style(worst);
        write!(f, "\n{BOLD}{name}{BOLD:#}: {colour}{worst}{colour:#}")?;
        if worst == Verdict::NotApplicable && cells.iter().all(|cell| cell.detail == cells[0].detail) {
            return writeln!(f, " ({})", plain(&detail(&cells[0])));
        }
        writeln!(f)?;
        for cell in cells {
            let row = plain(cell.id_parts().row);
            let verdict = cell.verdict;
            let colour = style(cell.verdict);
            write!(f, "  {row:width$}  {colour}{verdict}{colour:#}")?;
            if !detail(cell).is_empty() {
                write!(
                    f,
                    "{:1$}  {2}",
                    "",
                    VERDICT_WIDTH - verdict.name().len(),
                    plain(&detail(cell))
                )?;
            }
            writeln!(f)?;
            if self.with_evidence && is_finding(verdict) {
                f.write_str(&quoted(&cell.evidence))?;
            }
        }
        Ok(())
    }
}

fn errors(f: &mut Formatter<'_>, cells: &[Cell]) -> fmt::Result {
    let mut distinct: Vec<(&Cell, usize)> = Vec::new();
    for cell in cells.iter().filter(|cell| cell.verdict == Verdict::Error) {
        match distinct.iter_mut().find(|(first, _)| first.evidence == cell.evidence) {
            Some((_, others)) => *others += 1,
            None => distinct.push((cell, 0)),
        }
    }
    let colour = style(Verdict::Error);
    for (cell, others) in distinct.iter().take(SHOWN_ERRORS) {
        let others = if *others == 0 {
            String::new()
        } else {
            format!(" and {others} more")
        };
        write!(
            f,
            "\n{colour}error{colour:#} in {}{others}:\n{}",
            plain(&cell.id),
            quoted(&cell.evidence)
        )?;
    }
    if distinct.len() > SHOWN_ERRORS {
        writeln!(f, "\nThere are other errors too; `--json` keeps every message.")?;
    }
    Ok(())
}

fn hunt_summary(f: &mut Formatter<'_>, hunt: &Hunted, cells: &[Cell]) -> fmt::Result {
    writeln!(
        f,
        "\n{BOLD}{}{BOLD:#}: {}",
        plain(&hunt.family),
        hunt_totals(hunt, cells)
    )?;
    let limit = |cell: &Cell| writeln!(f, "  not counted, as no store can keep it out: {}", plain(&cell.id));
    hunt.limits.iter().try_for_each(limit)
}

fn totals(f: &mut Formatter<'_>, cells: &[Cell]) -> fmt::Result {
    let parts = counts(cells).map(|(verdict, count)| format!("{0}{count} {verdict}{0:#}", style(verdict)));
    let noun = if cells.len() == 1 { "cell" } else { "cells" };
    writeln!(f, "\n{} {noun}: {}", cells.len(), parts.collect::<Vec<_>>().join(", "))
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::NotApplicable => DIM,
        Verdict::Error => AnsiColor::Magenta.on_default().bold(),
        Verdict::Crashed | Verdict::Overblocked => AnsiColor::Yellow.on_default(),
        _ if verdict.holds() => AnsiColor::Green.on_default(),
        _ => AnsiColor::Red.on_default(),
    }
}
