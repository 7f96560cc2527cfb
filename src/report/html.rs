//! The scorecard as one page. Cells open with `<details>`, so it needs no script.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use mnemotest_catalogue::CATALOGUE;

use super::agmi;
use super::overview::{
    AttackCells, Grid, LEGEND, NOT_MEASURED, Overview, PROVENANCE, description, detail, facts, heading, is_finding,
    title, verdict,
};
use super::summary::Summary;
use super::text::{longest_evidence, xml as text};
use crate::excerpt::{QUOTE, excerpt};
use crate::{Cell, Results, Verdict};

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>mnemotest scorecard</title>"#;
const STYLE: &str = include_str!("scorecard.css");

pub(super) struct Page<'a>(pub &'a [Results]);

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{HEAD}\n<style>\n{STYLE}</style>\n</head>\n<body>\n<h1>mnemotest scorecard</h1>"
        )?;
        for results in self.0 {
            summary(f, &Summary::of(results), self.0.len() == 1)?;
        }
        writeln!(
            f,
            "<h2>Every attack</h2>\n<p>✓ holds, ? unproven, ✗ a finding, ! an error, – not measured. Select a cell to open or close it.</p>"
        )?;
        writeln!(
            f,
            "<details><summary>How to read this</summary><p>{}</p></details>",
            LEGEND.join("</p><p>")
        )?;
        let overviews: Vec<_> = self.0.iter().map(Overview::of).collect();
        let stores: Vec<_> = self.0.iter().map(AttackCells::all).collect();
        Grid::all(&stores)
            .iter()
            .try_for_each(|grid| self.grid(f, grid, &overviews))?;
        writeln!(f, "<h2>Stores</h2>")?;
        for (index, (results, Overview { level, score, totals })) in self.0.iter().zip(overviews).enumerate() {
            write!(f, r#"<h3 id="store-{index}">{}</h3><dl>"#, text(&title(results)))?;
            let cells = results.not_measured.is_none().then_some(("Cells", totals));
            let in_agmi = agmi::level(results).unwrap_or(NOT_MEASURED).into();
            for (name, value) in [("Level", level), ("Level in agmi", in_agmi), ("Score", score)]
                .into_iter()
                .chain(cells)
                .chain(facts(results))
            {
                write!(f, "<dt>{name}</dt><dd>{}</dd>", text(&value))?;
            }
            writeln!(f, "</dl>")?;
        }
        writeln!(f, "</body>\n</html>")
    }
}

impl Page<'_> {
    fn grid(&self, f: &mut Formatter<'_>, grid: &Grid, overviews: &[Overview]) -> fmt::Result {
        write!(
            f,
            r#"<h2>{}</h2><div class="grid"><table><thead><tr><th scope="col">Store</th>"#,
            grid.title
        )?;
        grid.columns
            .iter()
            .try_for_each(|name| write!(f, r#"<th scope="col">{}</th>"#, text(&heading(name))))?;
        writeln!(f, "</tr></thead><tbody>")?;
        let longest_evidence = longest_evidence(self.0);
        for (store, attacks) in &grid.rows {
            let (results, Overview { level, score, .. }) = (&self.0[*store], &overviews[*store]);
            write!(
                f,
                r##"<tr><th scope="row"><a href="#store-{store}">{}</a>"##,
                text(&title(results))
            )?;
            if grid.columns[0].starts_with("at_rest::") {
                write!(f, "<small>level: {level}; score: {score}</small>")?;
            } else if grid.columns[0].starts_with("front_door::") && level.ends_with(PROVENANCE) {
                write!(f, "<small>level: {PROVENANCE}</small>")?;
            }
            writeln!(f, "</th>")?;
            for (name, attack) in grid.columns.iter().zip(attacks) {
                let (class, mark) = attack.map_or(UNMEASURED, |attack| appearance(attack.worst()));
                write!(f, r#"<td class="{class}" data-attack="{}">"#, text(&heading(name)))?;
                match attack {
                    Some(attack) => details(f, results, attack, longest_evidence)?,
                    None => write!(f, "{mark} not run")?,
                }
                writeln!(f, "</td>")?;
            }
            writeln!(f, "</tr>")?;
        }
        writeln!(f, "</tbody></table></div>")
    }
}

fn summary(f: &mut Formatter<'_>, summary: &Summary, is_open: bool) -> fmt::Result {
    let open = if is_open { " open" } else { "" };
    let Summary {
        headline,
        facts,
        sections,
    } = summary;
    writeln!(
        f,
        r#"<details class="summary"{open}><summary>{}</summary><p>{}</p>"#,
        text(headline),
        text(facts)
    )?;
    for section in sections {
        write!(f, "<h3>{}</h3><ul>", section.title)?;
        for (headline, calls, remedy) in section.shown() {
            write!(f, "<li>{}", text(headline))?;
            if !calls.is_empty() {
                let calls: Vec<_> = calls
                    .iter()
                    .map(|call| format!("<li><code>{}</code></li>", text(call)))
                    .collect();
                write!(f, "<ol>{}</ol>", calls.concat())?;
            }
            remedy.map_or(Ok(()), |remedy| write!(f, "<p>{}</p>", text(&remedy)))?;
            write!(f, "</li>")?;
        }
        section.rest().map_or(Ok(()), |rest| write!(f, "<li>{rest}</li>"))?;
        writeln!(f, "</ul>")?;
    }
    writeln!(f, "</details>")
}

fn details(f: &mut Formatter<'_>, results: &Results, attack: &AttackCells, longest_evidence: usize) -> fmt::Result {
    let worst = attack.worst();
    write!(
        f,
        r#"<details name="cell"><summary>{}&nbsp;{}"#,
        appearance(worst).1,
        verdict(worst)
    )?;
    attack
        .note()
        .iter()
        .try_for_each(|note| write!(f, "<small>{note}</small>"))?;
    write!(
        f,
        r#"</summary><div class="sheet"><h3>{}: {}</h3><dl>"#,
        text(&title(results)),
        text(attack.name)
    )?;
    description(attack.name, attack.edition)
        .iter()
        .try_for_each(|edit| write!(f, "<dt>What is done</dt><dd>{edit}</dd>"))?;
    if let Some(claim) = &results.store.claim {
        write!(f, "<dt>Its own claim</dt><dd>{}</dd>", text(&excerpt(claim, QUOTE)))?;
    }
    let findings = attack.cells.iter().filter(|cell| is_finding(cell.verdict));
    let remedies: BTreeSet<_> = findings
        .map(|cell| CATALOGUE.remedy(&cell.id, attack.edition))
        .filter(|remedy| !remedy.is_empty())
        .collect();
    remedies
        .iter()
        .try_for_each(|remedy| write!(f, "<dt>Remedy</dt><dd>{}</dd>", text(remedy)))?;
    write!(f, "</dl><ul>")?;
    for cell in &attack.cells {
        let row = text(cell.id_parts().row);
        let mark = appearance(cell).1;
        match &*detail(cell) {
            "" => write!(f, "<li>{mark} <code>{row}</code> <b>{}</b>", verdict(cell))?,
            detail => write!(
                f,
                "<li>{mark} <code>{row}</code> <b>{}</b> ({})",
                cell.verdict,
                text(detail)
            )?,
        }
        if !cell.evidence.is_empty() {
            let lines: Vec<_> = excerpt(&cell.evidence, longest_evidence).lines().map(text).collect();
            write!(f, "<pre>{}</pre>", lines.join("\n"))?;
        }
        write!(f, "</li>")?;
    }
    write!(f, "</ul></div></details>")
}

const UNMEASURED: (&str, char) = ("unmeasured", '–');

/// A class for the colour, and a mark that says the same without it.
fn appearance(cell: &Cell) -> (&'static str, char) {
    match cell.verdict {
        Verdict::NotApplicable => UNMEASURED,
        _ if cell.unproven => (UNMEASURED.0, '?'),
        Verdict::Error => ("error", '!'),
        verdict if verdict.holds() => ("holds", '✓'),
        _ => ("finding", '✗'),
    }
}
