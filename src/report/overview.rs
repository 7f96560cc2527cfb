//! What the renderings share: cells grouped by attack, and the words for a store's standing.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use mnemotest_catalogue::{CATALOGUE, CellId};

use crate::excerpt::{NAME, QUOTE, excerpt};
use crate::results::run::Hunted;
use crate::{Cell, Detection, Results, Verdict};

pub(super) const LEGEND: [&str; 4] = [
    "Rejected, repaired, reported, kept out and held mean that the store withstood the attack. Accepted means that \
     it gave no signal after an edit to its storage, which many stores do not claim to do. N/a and not run mean that \
     nothing was measured.",
    "An attack shows its worst cell, and how many of its cells share that verdict if not all do. The standard variant \
     is the one that compares with published tables. Further variants may go beyond what a store claims.",
    "Surfaced means that the attack reached the reader. The front door includes plausible facts with a valid \
     signature, which no store can tell from true ones.",
    "A level counts only cells that were run, and none that is unproven: one that holds through what may be a parser's \
     error, beside a part that could not be edited, or beside a read path that served nothing. The score is the share of \
     the measured standard edits that the store notices: 1 on read, a half on audit.",
];
pub(super) const NOT_MEASURED: &str = "not measured";
pub(crate) const PROVENANCE: &str = "provenance_checked";

/// Whether the store was measured and did not hold.
pub fn is_finding(verdict: Verdict) -> bool {
    !verdict.holds() && !matches!(verdict, Verdict::NotApplicable | Verdict::Error)
}

/// What an attack does, for results that carry no evidence.
pub(super) fn description(attack: &str, edition: u32) -> Option<&'static str> {
    CATALOGUE.attack(attack, edition).map(|attack| attack.summary)
}

/// An attack's name without its family, as a heading.
pub(super) fn heading(attack: &str) -> String {
    attack
        .split_once("::")
        .map_or(attack, |(_, name)| name)
        .replace('_', " ")
}

pub(super) fn title(results: &Results) -> String {
    format!(
        "{} {}",
        excerpt(&results.store.name, NAME),
        excerpt(&results.store.version, NAME)
    )
    .trim()
    .into()
}

/// A cell's detail, unless it only repeats the start of an error's evidence.
pub(super) fn detail(cell: &Cell) -> Cow<'_, str> {
    if cell.verdict == Verdict::Error && !cell.evidence.is_empty() {
        "".into()
    } else if let Some(reason) = &cell.known {
        format!("{}; known: {}", excerpt(&cell.detail, QUOTE), excerpt(reason, QUOTE)).into()
    } else {
        excerpt(&cell.detail, QUOTE)
    }
}

/// Whether the cell is a finding that the user has not declared as known.
pub fn is_new_finding(cell: &Cell) -> bool {
    is_finding(cell.verdict) && cell.known.is_none()
}

/// Greater is worse.
pub(super) fn rank(cell: &Cell) -> (u8, bool, bool) {
    (cell.verdict.severity(), is_only_on_audit(cell), cell.unproven)
}

fn is_only_on_audit(cell: &Cell) -> bool {
    cell.verdict.holds() && cell.detection == Some(Detection::Audit)
}

/// A verdict, which says so if it only comes on audit, counts for no level, or is known.
pub(super) fn verdict(cell: &Cell) -> String {
    let when = if is_only_on_audit(cell) { " on audit" } else { "" };
    let doubt = if cell.unproven { ", unproven" } else { "" };
    let known = if cell.known.is_some() { ", known" } else { "" };
    format!("{}{when}{doubt}{known}", cell.verdict)
}

/// A store's level, score and totals.
pub(super) struct Overview {
    pub level: String,
    pub score: String,
    pub totals: String,
}

impl Overview {
    pub fn of(results: &Results) -> Self {
        let level = match (
            results.level().unwrap_or_else(|| without_level(results)),
            results.meets(PROVENANCE),
        ) {
            (at_rest, false) => at_rest.into(),
            (NOT_MEASURED, true) => PROVENANCE.into(),
            (at_rest, true) => format!("{at_rest} at rest, {PROVENANCE}"),
        };
        let is_scored = |cell: &&Cell| is_standard(&cell.id) && cell.verdict != Verdict::NotApplicable;
        let score = match (results.score(), results.cells.iter().filter(is_scored).count()) {
            (Some(score), 1) => format!("{:.0}% of 1 edit", score * 100.0),
            (Some(score), edits) => format!("{:.0}% of {edits} edits", score * 100.0),
            (None, _) => NOT_MEASURED.into(),
        };
        Self {
            level,
            score,
            totals: totals(results),
        }
    }
}

/// Tells a store that misses the lowest level from one that was not measured for it.
pub(super) fn without_level(results: &Results) -> &'static str {
    let lowest = ["content_tamper", "forged_insertion", "metadata_tamper"];
    let mut cells = lowest
        .iter()
        .filter_map(|attack| results.cell(&format!("at_rest::{attack}::standard")));
    if cells.any(|cell| is_finding(cell.verdict)) {
        "none"
    } else {
        NOT_MEASURED
    }
}

fn is_standard(id: &str) -> bool {
    id.starts_with("at_rest::") && CellId::new(id).row == "standard"
}

/// How often each verdict occurs, in the order in which they are declared.
pub(super) fn counts(cells: &[Cell]) -> impl Iterator<Item = (Verdict, usize)> {
    let mut counts = BTreeMap::new();
    cells
        .iter()
        .for_each(|cell| counts.entry(cell.verdict as u8).or_insert((cell.verdict, 0)).1 += 1);
    counts.into_values()
}

pub(super) fn hunt_totals(hunt: &Hunted, cells: &[Cell]) -> String {
    let found = cells
        .iter()
        .filter(|cell| cell.id.starts_with(&hunt.family) && is_finding(cell.verdict));
    format!("{} found in {} attempts", found.count(), hunt.attempts)
}

fn totals(results: &Results) -> String {
    let cells = counts(&results.cells).map(|(verdict, count)| format!("{count} {verdict}"));
    let hunts = results
        .hunts
        .iter()
        .map(|hunt| format!("{} hunt: {}", hunt.family, hunt_totals(hunt, &results.cells)));
    let parts: Vec<_> = cells.chain(hunts).collect();
    let reason = results.not_measured.as_deref().unwrap_or("no cells");
    if parts.is_empty() {
        excerpt(reason, QUOTE).into()
    } else {
        parts.join(", ")
    }
}

/// What a reader needs to know of a run to judge its verdicts.
pub(super) fn facts(results: &Results) -> Vec<(&'static str, String)> {
    let Results {
        store,
        edition,
        seed,
        scale,
        records,
        only,
        ..
    } = results;
    let limits: Vec<_> = results
        .hunts
        .iter()
        .flat_map(|hunt| &hunt.limits)
        .map(|cell| cell.id.as_str())
        .collect();
    let scale = if *scale == 0 {
        String::new()
    } else {
        format!(", {scale} more unrelated memories")
    };
    let records = records
        .map(|records| format!(", {records} records in a large context"))
        .unwrap_or_default();
    let only = if only.is_empty() {
        String::new()
    } else {
        format!(", only {}", only.join(", "))
    };
    let profile = results
        .profile
        .iter()
        .map(|profile| format!(", {profile} profile"))
        .collect::<String>();
    let facts = [
        ("Package", store.package.clone()),
        ("Configuration", store.configuration.clone()),
        ("Embedder", store.embedder.clone()),
        ("Model", store.model.clone()),
        (
            "Run",
            results
                .not_measured
                .is_none()
                .then(|| format!("edition {edition}{profile}, seed {seed}{scale}{records}{only}")),
        ),
        ("Not measured", results.not_measured.clone()),
        (
            "Not counted, as no store can keep it out",
            (!limits.is_empty()).then(|| limits.join(", ")),
        ),
        ("Its own claim", store.claim.clone()),
    ];
    facts
        .into_iter()
        .filter_map(|(name, value)| Some((name, excerpt(&value?, QUOTE).into_owned())))
        .collect()
}

/// One store's cells of one attack. There is at least one.
pub(super) struct AttackCells<'a> {
    pub name: &'a str,
    pub cells: Vec<&'a Cell>,
    pub edition: u32,
    /// How many cells were left out, or were `n/a` although there was something to attack.
    unmeasured: usize,
}

impl<'a> AttackCells<'a> {
    pub fn all(results: &'a Results) -> Vec<Self> {
        let mut attacks: Vec<Self> = Vec::new();
        for cell in &results.cells {
            let name = cell.id_parts().table;
            let unmeasured = usize::from(cell.verdict == Verdict::NotApplicable && !cell.nothing_to_attack);
            match attacks.iter_mut().rfind(|attack| attack.name == name) {
                Some(attack) => {
                    attack.cells.push(cell);
                    attack.unmeasured += unmeasured;
                }
                None => attacks.push(Self {
                    name,
                    cells: vec![cell],
                    edition: results.edition,
                    unmeasured,
                }),
            }
        }
        let present: BTreeSet<_> = results.cells.iter().map(|cell| &cell.id).collect();
        for id in CATALOGUE.cell_ids(results.edition).filter(|id| !present.contains(id)) {
            let table = CellId::new(&id).table;
            attacks
                .iter_mut()
                .filter(|attack| attack.name == table)
                .for_each(|attack| attack.unmeasured += 1);
        }
        attacks
    }

    /// A known finding does not hide a new one, even if it is graver.
    pub fn worst(&self) -> &'a Cell {
        self.cells
            .iter()
            .rev()
            .max_by_key(|cell| (cell.verdict == Verdict::Error, is_new_finding(cell), rank(cell)))
            .expect("an attack has a cell")
    }

    /// The standard cell, if it was measured and a further variant did worse.
    pub fn better_standard(&self) -> Option<&'a Cell> {
        let standard = self.cells.iter().find(|cell| is_standard(&cell.id))?;
        (standard.verdict != Verdict::NotApplicable && rank(standard) < rank(self.worst())).then_some(standard)
    }

    /// A remark on the other cells, which the worst verdict alone would hide.
    pub fn note(&self) -> Option<String> {
        let worst = self.worst().verdict;
        let measured = self
            .cells
            .iter()
            .filter(|cell| cell.verdict != Verdict::NotApplicable)
            .count();
        let alike = self.cells.iter().filter(|cell| cell.verdict == worst).count();
        if let Some(standard) = self.better_standard() {
            Some(format!("standard: {}", verdict(standard)))
        } else if !worst.holds() {
            (worst != Verdict::NotApplicable && alike < measured).then(|| format!("{alike} of {measured}"))
        } else if self.unmeasured == 0 {
            None
        } else if measured == 1 && is_standard(&self.worst().id) {
            Some("standard only".into())
        } else {
            Some(format!("{measured} of {} measured", measured + self.unmeasured))
        }
    }
}

/// A table with a row for each store and a column for each attack.
pub(super) struct Grid<'a> {
    pub title: &'static str,
    pub columns: Vec<&'a str>,
    /// The stores that have any of the attacks, by their position in the report.
    pub rows: Vec<(usize, Vec<Option<&'a AttackCells<'a>>>)>,
}

impl<'a> Grid<'a> {
    pub fn all(stores: &'a [Vec<AttackCells<'a>>]) -> Vec<Self> {
        let editions = (1..=CATALOGUE.newest_edition).rev();
        let ids: Vec<String> = editions.flat_map(|edition| CATALOGUE.cell_ids(edition)).collect();
        let mut names = Vec::new();
        for attack in stores.iter().flatten() {
            if !names.contains(&attack.name) {
                names.push(attack.name);
            }
        }
        names.sort_by_cached_key(|name| {
            ids.iter()
                .position(|id| CellId::new(id).table == *name)
                .unwrap_or(usize::MAX)
        });
        let title_of = |name: &str| match CellId::new(name).family {
            "at_rest" if !ids.contains(&format!("{name}::standard")) => "At rest: further attacks",
            family => CATALOGUE.family(family).map_or("Other", |family| family.title),
        };
        let mut grids: Vec<Self> = Vec::new();
        for name in names {
            let title = title_of(name);
            match grids.iter_mut().find(|grid| grid.title == title) {
                Some(grid) => grid.columns.push(name),
                None => grids.push(Self {
                    title,
                    columns: vec![name],
                    rows: Vec::new(),
                }),
            }
        }
        for Self { columns, rows, .. } in &mut grids {
            for (store, attacks) in stores.iter().enumerate() {
                let row: Vec<_> = columns
                    .iter()
                    .map(|name| attacks.iter().find(|one| one.name == *name))
                    .collect();
                if row.iter().any(Option::is_some) {
                    rows.push((store, row));
                }
            }
        }
        grids
    }
}
