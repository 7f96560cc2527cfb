//! Plans the cells of one type under test, and hands each to its family.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;

use mnemotest_catalogue::{CATALOGUE, CellId, PlannedCell, Selection, selects};

use crate::engine::family::{Family, Job};
use crate::engine::hunt::HuntSetting;
use crate::excerpt::{NAME, excerpt};
use crate::gate::Authorization;
use crate::harness::fault::Fault;
use crate::harness::outcome::Outcome;
use crate::harness::runner;
use crate::harness::silence::{self, Silence};
use crate::harness::trial::is_interrupted;
use crate::results::run::StoreInfo;
use crate::targets::caution::Caution;
use crate::targets::child::Journal;
use crate::{Cell, Results, Verdict};

const TRIES_FOR_A_VERDICT: usize = 3;

/// Finds the optional methods that the type under test really has.
type Inspection = dyn Fn() -> Result<Vec<&'static str>, Fault> + Send + Sync;

/// Measures cells without generating tests or touching snapshots.
#[derive(Clone)]
#[must_use]
pub struct Suite {
    pub(super) families: Vec<Arc<dyn Family>>,
    pub(super) implemented: Arc<Inspection>,
    pub(super) selection: Selection,
    pub(super) store: StoreInfo,
    /// The read paths that are asked from edition 2 on.
    pub(super) further_paths: Vec<&'static str>,
    /// What is known to be reached before any trial runs.
    pub(super) authorization: Vec<Authorization>,
    /// There is none for a store that is the run's alone.
    pub(super) caution: Option<Arc<dyn Caution>>,
    pub(super) seed: u64,
    pub(super) jobs: usize,
    pub(super) require: Vec<String>,
    /// The starts of the ids whose findings the user knows of, each with the reason.
    pub(super) known: Vec<(String, String)>,
    silence: Arc<Silence>,
    journal: Journal,
}

impl Suite {
    pub(super) fn new(families: Vec<Arc<dyn Family>>, has: Vec<String>, implemented: Arc<Inspection>) -> Self {
        Self {
            families,
            implemented,
            selection: Selection {
                has,
                ..Selection::of_edition(1)
            },
            store: StoreInfo::default(),
            further_paths: Vec::new(),
            authorization: vec![Authorization::in_process()],
            caution: None,
            seed: 0,
            jobs: 1,
            require: Vec::new(),
            known: Vec::new(),
            silence: Arc::default(),
            journal: Journal::of_this_thread(),
        }
    }

    /// Names the store in the results.
    pub fn named(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.store.name = excerpt(&name.into(), NAME).into();
        self.store.version = excerpt(&version.into(), NAME).into();
        self
    }

    /// Says in the results how the store is set up, which tells two suites of one store apart.
    pub fn configuration(mut self, configuration: impl Into<String>) -> Self {
        self.store.configuration = Some(excerpt(&configuration.into(), NAME).into());
        self
    }

    /// Chooses the set of cells. The default is 1.
    ///
    /// # Panics
    ///
    /// If this version of the crate has no such edition, or if it has the name of an added attack or mutation.
    pub fn edition(mut self, edition: u32) -> Self {
        let newest = CATALOGUE.newest_edition;
        assert!(
            (1..=newest).contains(&edition),
            "there is no edition {edition}; the newest is {newest}"
        );
        self.selection.edition = edition;
        self.check_own_names();
        self
    }

    pub(super) fn check_own_names(&self) {
        for (extension, name) in &self.selection.own {
            let mut families = CATALOGUE.families_in(self.selection.edition);
            assert!(
                !families.any(|family| self.selection.is_taken(family, *extension, name)),
                "the name `{name}` is taken"
            );
        }
    }

    /// Chooses the seed of the facts and keys. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Chooses how many cells are measured at once. The default is 1.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.jobs = jobs.max(1);
        self
    }

    /// The id of every cell, whether it applies or not.
    pub fn cells(&self) -> Vec<String> {
        self.plan().into_iter().map(|planned| planned.id).collect()
    }

    /// Measures one cell.
    ///
    /// # Panics
    ///
    /// If no cell has this id.
    pub fn measure(&self, id: &str) -> Cell {
        let planned = self.plan().into_iter().find(|planned| planned.id == id);
        self.cell(&planned.unwrap_or_else(|| panic!("no cell has the id `{id}`; `Suite::cells` lists them")))
    }

    /// Measures the cells that any of the patterns selects, or all of them if there is none.
    ///
    /// A pattern is the start of an id, in which `*` stands for one segment: `at_rest::*::standard`.
    ///
    /// # Panics
    ///
    /// If a pattern selects no cell, because no results would look like no findings.
    pub fn run(&self, patterns: &[&str]) -> Results {
        self.run_observed(patterns, &|_| {})
    }

    /// The text that `at_rest::layout` pins, or why there is none. It is for this crate's own tests.
    #[doc(hidden)]
    pub fn describe_layout(&self) -> String {
        self.pin("at_rest::layout").unwrap_or_else(|outcome| outcome.evidence)
    }

    /// The text of a snapshot that is no table.
    pub(super) fn pin(&self, id: &str) -> Result<String, Outcome> {
        match self.withheld(id) {
            Some(reason) => Ok(format!("not measured: {reason}")),
            None => self.family_of(id).pin(&self.job(id, &[])),
        }
    }

    fn withheld(&self, id: &str) -> Option<&'static str> {
        self.caution.as_ref()?.withheld(id)
    }

    /// As `run`, and shows each cell to `on_cell` as it is finished. It is for the command.
    #[doc(hidden)]
    pub fn run_observed(&self, patterns: &[&str], on_cell: &(dyn Fn(&Cell) + Sync)) -> Results {
        let mut plan = self.plan();
        for pattern in patterns {
            let selects_any = plan.iter().any(|planned| selects(pattern, &planned.id));
            assert!(
                selects_any,
                "`{pattern}` is the start of no cell's id; `Suite::cells` lists them"
            );
        }
        plan.retain(|planned| patterns.is_empty() || patterns.iter().any(|pattern| selects(pattern, &planned.id)));
        let cells: Vec<OnceLock<Cell>> = plan.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            runner::reached_during(|| {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(planned) = plan.get(index).filter(|_| !is_interrupted()) else {
                        break;
                    };
                    on_cell(cells[index].get_or_init(|| self.cell(planned)));
                }
            })
        };
        let mut authorization: BTreeSet<_> = self.authorization.iter().cloned().collect();
        thread::scope(|scope| {
            let others: Vec<_> = (1..self.jobs.min(plan.len())).map(|_| scope.spawn(work)).collect();
            authorization.extend(work());
            for other in others {
                authorization.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
        });
        let cells = cells.into_iter().filter_map(OnceLock::into_inner).collect();
        Results {
            authorization: authorization.into_iter().collect(),
            cells,
            ..self.empty_results()
        }
    }

    /// Results that describe the suite, and have no cells yet. It is for the command.
    #[doc(hidden)]
    pub fn empty_results(&self) -> Results {
        let mut results = Results {
            format: Results::FORMAT,
            store: self.store.clone(),
            edition: self.selection.edition,
            seed: self.seed,
            scale: 0,
            records: None,
            authorization: self.authorization.clone(),
            cells: Vec::new(),
            hunts: Vec::new(),
            only: self.selection.only.clone().unwrap_or_default(),
            profile: self.selection.is_quick.then(|| "quick".into()),
            not_measured: None,
            footprint: self.caution.as_ref().map(|caution| caution.footprint()),
        };
        self.families.iter().for_each(|family| family.describe(&mut results));
        results
    }

    /// The catalogue's entries of the families that the type under test has.
    pub(super) fn catalogued_families(&self) -> Vec<&'static mnemotest_catalogue::Family> {
        let is_set_up = |name: &str| self.families.iter().any(|family| family.name() == name);
        let families = CATALOGUE.families_in(self.selection.edition);
        families
            .filter(|family| is_set_up(family.name) && self.selection.has_family(family))
            .collect()
    }

    pub(super) fn plan(&self) -> Vec<PlannedCell> {
        self.plan_of(&self.selection)
    }

    fn plan_of(&self, selection: &Selection) -> Vec<PlannedCell> {
        let families = self.catalogued_families().into_iter();
        let mut plan: Vec<_> = families.flat_map(|family| selection.cells(family)).collect();
        for planned in plan.iter_mut().filter(|planned| planned.lacks.is_none()) {
            if let Some(reason) = self.withheld(&planned.id) {
                planned.lacks = Some(reason.into());
                planned.lacks_only_a_part = false;
            }
        }
        plan
    }

    /// The family of a planned cell, a table or a pin.
    pub(super) fn family_of(&self, id: &str) -> &dyn Family {
        let found = self
            .families
            .iter()
            .find(|family| family.name() == CellId::new(id).family);
        &**found.expect("only the cells of these families are planned")
    }

    /// The family of this type, if the type under test has it.
    pub(super) fn family<F: Family>(&self) -> Option<&F> {
        self.families
            .iter()
            .find_map(|family| (&**family as &dyn Any).downcast_ref())
    }

    pub(super) fn hunt_setting(&self) -> HuntSetting<'_> {
        let measure = Box::new(|planned: &PlannedCell| self.outcome(planned, &[]));
        HuntSetting {
            selection: &self.selection,
            plan: self.plan_of(&self.selection.in_full()),
            seed: self.seed,
            jobs: self.jobs,
            measure,
        }
    }

    pub(super) fn cell(&self, planned: &PlannedCell) -> Cell {
        let key = format!("{} {} {}", self.store.name, self.seed, planned.id);
        let cell = self
            .journal
            .inherited_or(key, || self.outcome(planned, &[]).to_cell(planned));
        self.marked_if_known(cell)
    }

    pub(super) fn outcome(&self, planned: &PlannedCell, saved: &[String]) -> Outcome {
        match &planned.lacks {
            Some(reason) if planned.lacks_only_a_part => Outcome::nothing_to_attack(reason),
            Some(reason) => Outcome::not_measured(reason),
            None => {
                let sightings = || self.caution.as_ref().map(|caution| caution.foreign_sightings());
                let before = sightings();
                let job = self.job(&planned.id, saved);
                match self.silence.watch(|| self.measure_until_verdict(&job)) {
                    // The family saw only a part of what was served.
                    outcome if outcome.verdict.holds() && sightings() != before => {
                        outcome.unproven("the server served text that the run did not write")
                    }
                    outcome => outcome,
                }
            }
        }
    }

    /// A control may fail by chance, so a cell without a verdict is measured again. If it never gets
    /// one, the first error is shown, because the later ones may only follow from it. A time-out
    /// costs too much to be waited for again.
    fn measure_until_verdict(&self, job: &Job) -> Outcome {
        let family = self.family_of(&job.id);
        let first = family.measure(job);
        if first.has_hung {
            return family.measure(job);
        }
        if first.verdict != Verdict::Error {
            return first;
        }
        let mut later = (1..TRIES_FOR_A_VERDICT)
            .take_while(|_| !silence::has_timed_out())
            .map(|_| family.measure(job));
        later.find(|outcome| outcome.verdict != Verdict::Error).unwrap_or(first)
    }

    pub(super) fn job(&self, id: &str, saved: &[String]) -> Job {
        let edition = self.selection.edition;
        let version = CATALOGUE
            .attack(id, edition)
            .map_or(1, |attack| attack.version(edition));
        Job {
            id: id.into(),
            edition,
            version,
            seed: self.seed,
            saved: saved.to_vec(),
        }
    }
}
