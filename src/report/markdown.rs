//! The scorecard in Markdown: by attack, and without evidence.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::summary::{AttackCells, Grid, LEGEND, Overview, facts, heading, rank, title, verdict};
use super::text::markdown as text;
use crate::{Results, Verdict};

pub(super) struct Page<'a>(pub &'a [Results]);

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# mnemotest scorecard\n")?;
        LEGEND.iter().try_for_each(|paragraph| writeln!(f, "{paragraph}\n"))?;
        writeln!(f, "| Store | Level | Score | Cells |\n|---|---|---|---|")?;
        for results in self.0 {
            let Overview { level, score, totals } = Overview::of(results);
            writeln!(
                f,
                "| {} | {level} | {score} | {} |",
                text(&title(results)),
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
    let mut errors = results.cells.iter().filter(|cell| cell.verdict == Verdict::Error);
    errors.next().map_or(Ok(()), |cell| {
        writeln!(f, "- First error, in {}: {}", text(&cell.id), text(&cell.evidence))
    })
}
