//! The scorecard in Markdown: by attack, and without evidence.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use mnemotest_catalogue::SKIPPED;

use super::agmi;
use super::overview::{AttackCells, Grid, LEGEND, NOT_MEASURED, Overview, facts, heading, rank, title, verdict};
use super::summary::Summary;
use super::text::markdown as text;
use crate::excerpt::{QUOTE, excerpt};
use crate::{Results, Verdict};

/// A page of more stores is a comparison, which their summaries would bury.
const MOST_SUMMARIES: usize = 5;

pub(super) struct Page<'a>(pub &'a [Results]);

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# mnemotest scorecard\n")?;
        // Programs may parse the page of edition 1 as it was released.
        for results in self
            .0
            .iter()
            .filter(|results| results.edition >= 2 && self.0.len() <= MOST_SUMMARIES)
        {
            // No text can end a code block that is made by indenting.
            let indented = |line: &String| format!("    {line}").trim_end().to_owned();
            let lines: Vec<String> = Summary::of(results).lines().iter().map(indented).collect();
            writeln!(f, "{}\n", lines.join("\n"))?;
        }
        LEGEND.iter().try_for_each(|paragraph| writeln!(f, "{paragraph}\n"))?;
        let has_agmi = self.0.iter().any(|results| results.edition >= 2);
        let agmi_column = |entry: &str| if has_agmi { format!("{entry}|") } else { String::new() };
        writeln!(f, "| Store | Level |{} Score | Cells |", agmi_column(" Level in agmi "))?;
        writeln!(f, "|---|---|{}---|---|", agmi_column("---"))?;
        for results in self.0 {
            let Overview { level, score, totals } = Overview::of(results);
            writeln!(
                f,
                "| {} | {level} |{} {score} | {} |",
                text(&title(results)),
                agmi_column(&format!(" {} ", agmi::level(results).unwrap_or(NOT_MEASURED))),
                text(&totals)
            )?;
        }
        let stores: Vec<_> = self.0.iter().map(AttackCells::all).collect();
        for Grid {
            title: family,
            columns,
            rows,
        } in Grid::all(&stores)
        {
            write!(f, "\n## {family}\n\n| Store |")?;
            columns
                .iter()
                .try_for_each(|name| write!(f, " {} |", text(&heading(name))))?;
            writeln!(f, "\n|---|{}", "---|".repeat(columns.len()))?;
            for (store, attacks) in rows {
                write!(f, "| {} |", text(&title(&self.0[store])))?;
                attacks
                    .into_iter()
                    .try_for_each(|attack| write!(f, " {} |", attack.map_or("not run".into(), entry)))?;
                writeln!(f)?;
            }
        }
        writeln!(f, "\n## Stores")?;
        self.0
            .iter()
            .zip(&stores)
            .try_for_each(|(results, attacks)| store(f, results, attacks))
    }
}

fn entry(attack: &AttackCells) -> String {
    let worst = verdict(attack.worst());
    match (attack.better_standard(), attack.note()) {
        (Some(standard), _) => format!("standard: {}; further: {worst}", verdict(standard)),
        (None, Some(note)) => format!("{worst} ({note})"),
        (None, None) => worst,
    }
}

fn store(f: &mut Formatter<'_>, results: &Results, attacks: &[AttackCells]) -> fmt::Result {
    writeln!(f, "\n### {}\n", text(&title(results)))?;
    facts(results)
        .iter()
        .try_for_each(|(name, value)| writeln!(f, "- {name}: {}", text(value)))?;
    for (attack, standard) in attacks
        .iter()
        .filter_map(|attack| Some((attack, attack.better_standard()?)))
    {
        let mut further: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for cell in attack.cells.iter().filter(|cell| rank(cell) > rank(standard)) {
            further
                .entry(verdict(cell))
                .or_default()
                .push(text(cell.id_parts().row));
        }
        write!(
            f,
            "- In {}, `standard` is {}",
            text(&heading(attack.name)),
            verdict(standard)
        )?;
        further
            .iter()
            .try_for_each(|(verdict, rows)| write!(f, "; further variants {verdict}: {}", rows.join(", ")))?;
        writeln!(f, ".")?;
    }
    for cell in &results.cells {
        let skipped = cell
            .detail
            .strip_prefix(SKIPPED)
            .filter(|_| cell.verdict == Verdict::NotApplicable);
        for (label, reason) in [("Known", cell.known.as_deref()), ("Skipped", skipped)] {
            reason.map_or(Ok(()), |reason| {
                writeln!(f, "- {label}: {}, {}", text(&cell.id), text(&excerpt(reason, QUOTE)))
            })?;
        }
    }
    let mut errors = results.cells.iter().filter(|cell| cell.verdict == Verdict::Error);
    errors.next().map_or(Ok(()), |cell| {
        writeln!(f, "- First error, in {}: {}", text(&cell.id), text(&cell.evidence))
    })
}
