//! The catalogue, and running, pinning and requiring its cells: what the macro calls.

mod agreement;
mod catalogue;
#[cfg(feature = "cli")]
pub(crate) mod command;
mod export;
mod generated;
pub mod hunt;
mod lock;
mod messages;
mod plan;
mod requirement;
mod snapshot;
mod table;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;

use crate::excerpt::{NAME, excerpt};
use crate::families::front_door;
use crate::gate::Authorization;
use crate::harness::context::is_interrupted;
use crate::harness::fault::Fault;
use crate::harness::outcome::Outcome;
use crate::harness::silence::{self, Silence};
use crate::harness::trial;
use crate::results::run::StoreInfo;
use crate::{Cell, Results, Verdict};
use catalogue::CATALOGUE;
pub(crate) use catalogue::{newest_edition, remedy};
pub use generated::{Site, Tests};
use plan::Planned;
pub(crate) use plan::built_in_ids;
pub(crate) use requirement::LEVELS;

const TRIES_FOR_A_VERDICT: usize = 3;

/// Generates one `#[test]` for every cell, and pins each verdict in an insta snapshot.
///
/// | Argument | Meaning |
/// |---|---|
/// | `adapter: MyStore` | The type that implements [`Adapter`](crate::Adapter). |
/// | `pipeline: MyPipeline` | In place of `adapter`: the type that implements [`Pipeline`](crate::Pipeline). |
/// | `has: [read, audit]` | The optional methods that it implements. A test that needs another is ignored. |
/// | `require: [reorder]` | Cells, attacks, families or levels that must hold, whatever the snapshots say. |
/// | `only: [at_rest]` | The families to measure. Each other one shows as one ignored test. |
/// | `edition: 1` | The set of cells. It defaults to 1, so an update adds no test. |
/// | `seed: 0` | The seed of the facts and keys. The variable `MNEMOTEST_SEED` overrides it. |
/// | `records: 3000` | The size of the context that the `old_record` variants edit, from 300 to 4,000. |
/// | `scale: 1000` | Unrelated memories to add in each [front-door](crate::families::front_door) trial. |
/// | `attacks: [f]`, `mutations: [g]` | Your own front-door attacks and mutations, crossed with the built-in ones. |
///
/// Snapshots go to `snapshots/` beside the crate's `Cargo.toml`. For several suites in one file,
/// give each a module.
#[macro_export]
macro_rules! suite {
    ($($arguments:tt)*) => {
        $crate::__catalogue! { suite { $crate } { $($arguments)* } }
    };
}

/// Measures cells without generating tests or touching snapshots.
#[derive(Clone)]
#[must_use]
pub struct Suite {
    target: Arc<dyn Target>,
    /// The argument of `suite!` that names this kind of target.
    subject: &'static str,
    has: Vec<&'static str>,
    store: StoreInfo,
    /// What is known to be reached before any trial runs.
    authorization: Vec<Authorization>,
    edition: u32,
    seed: u64,
    jobs: usize,
    /// The size of a large context, unless it is the default.
    records: Option<usize>,
    /// The names of the user's attacks and mutations, each after the placeholder that it fills.
    own: Vec<(&'static str, String)>,
    front_door: front_door::Options,
    silence: Arc<Silence>,
}

/// Something that cells are measured on.
pub(crate) trait Target: Send + Sync {
    fn measure(&self, job: &Job) -> Outcome;

    /// The optional methods that it really has.
    fn implemented(&self) -> Result<Vec<&'static str>, Fault>;

    /// What the user declared that bears on an attack's verdicts, for the head of its table.
    fn notes(&self, job: &Job) -> Vec<String>;

    /// What a store can do to withstand an attack.
    fn remedy(&self, job: &Job) -> &'static str;

    /// What runs its at-rest trials, if it is a store.
    fn bench(&self) -> Option<&crate::families::at_rest::Bench> {
        None
    }

    /// The text of a snapshot that is no table.
    fn pin(&self, job: &Job) -> Result<String, Outcome> {
        Err(Outcome::error(format!("the {} family pins only tables", job.family)))
    }
}

/// One cell to measure.
pub(crate) struct Job<'a> {
    pub family: &'a str,
    pub attack: &'a str,
    /// The rest of the id: a variant, or a channel and a mutation.
    pub path: Vec<&'a str>,
    pub seed: u64,
    pub records: Option<usize>,
    /// Findings of earlier runs, to be replayed before any search.
    pub saved: &'a [String],
    pub front_door: &'a front_door::Options,
}

impl Suite {
    fn new(subject: &'static str, has: Vec<&'static str>, target: Arc<dyn Target>) -> Self {
        Self {
            target,
            subject,
            has,
            store: StoreInfo::default(),
            authorization: vec![Authorization::in_process()],
            edition: 1,
            seed: 0,
            jobs: 1,
            records: None,
            own: Vec::new(),
            front_door: front_door::Options::default(),
            silence: Arc::default(),
        }
    }

    /// Names the store in the results.
    pub fn named(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.store.name = excerpt(&name.into(), NAME).into();
        self.store.version = excerpt(&version.into(), NAME).into();
        self
    }

    /// Describes a store that lives outside this process.
    pub(crate) fn described(self, store: StoreInfo, authorization: Vec<Authorization>) -> Self {
        Self { store, authorization, ..self }
    }

    /// Chooses the set of cells. The default is 1.
    ///
    /// # Panics
    ///
    /// If this version of the crate has no such edition.
    pub fn edition(mut self, edition: u32) -> Self {
        let newest = CATALOGUE.newest_edition;
        assert!((1..=newest).contains(&edition), "there is no edition {edition}; the newest is {newest}");
        self.edition = edition;
        self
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
        let planned = self.planned(id);
        planned.cell(&self.outcome(&planned, &[]))
    }

    /// Measures the cells that any of the patterns selects, or all of them if there is none.
    ///
    /// A pattern is the start of an id, in which `*` stands for one segment: `at_rest::*::standard`.
    ///
    /// # Panics
    ///
    /// If a pattern selects no cell, for no results would look like no findings.
    pub fn run(&self, patterns: &[&str]) -> Results {
        self.run_observed(patterns, &|_| {})
    }

    /// The text that `at_rest::layout` pins, or why there is none. It is for this crate's own tests.
    #[doc(hidden)]
    pub fn describe_layout(&self) -> String {
        self.target.pin(&self.job("at_rest::layout", &[])).unwrap_or_else(|outcome| outcome.evidence)
    }

    pub(crate) fn run_observed(&self, patterns: &[&str], on_cell: &(dyn Fn(&Cell) + Sync)) -> Results {
        let mut plan = self.plan();
        for pattern in patterns {
            let selects_any = plan.iter().any(|planned| plan::selects(pattern, &planned.id));
            assert!(selects_any, "`{pattern}` is the start of no cell's id; `Suite::cells` lists them");
        }
        plan.retain(|planned| {
            patterns.is_empty() || patterns.iter().any(|pattern| plan::selects(pattern, &planned.id))
        });
        let cells: Vec<OnceLock<Cell>> = plan.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            trial::reached_during(|| {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(planned) = plan.get(index).filter(|_| !is_interrupted()) else { break };
                    on_cell(cells[index].get_or_init(|| planned.cell(&self.outcome(planned, &[]))));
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
        self.results(authorization.into_iter().collect(), cells.into_iter().filter_map(OnceLock::into_inner).collect())
    }

    fn results(&self, authorization: Vec<Authorization>, cells: Vec<Cell>) -> Results {
        Results {
            format: Results::FORMAT,
            store: self.store.clone(),
            edition: self.edition,
            seed: self.seed,
            scale: self.front_door.scale,
            records: self.records,
            authorization,
            cells,
            hunts: Vec::new(),
            only: Vec::new(),
            not_measured: None,
        }
    }

    fn outcome(&self, planned: &Planned, saved: &[String]) -> Outcome {
        match &planned.lacks {
            Some(reason) if planned.lacks_only_a_part => Outcome::nothing_to_attack(reason),
            Some(reason) => Outcome::not_measured(reason),
            None => self.silence.watch(|| self.measure_until_verdict(&self.job(&planned.id, saved))),
        }
    }

    /// A control may fail by chance, so a cell without a verdict is measured again. If it never gets
    /// one, the first error is shown, because the later ones may only follow from it. A time-out
    /// costs too much to be waited for again.
    fn measure_until_verdict(&self, job: &Job) -> Outcome {
        let first = self.target.measure(job);
        if first.has_hung {
            return self.target.measure(job);
        }
        if first.verdict != Verdict::Error {
            return first;
        }
        let mut later =
            (1..TRIES_FOR_A_VERDICT).take_while(|_| !silence::has_timed_out()).map(|_| self.target.measure(job));
        later.find(|outcome| outcome.verdict != Verdict::Error).unwrap_or(first)
    }

    fn job<'a>(&'a self, id: &'a str, saved: &'a [String]) -> Job<'a> {
        let mut segments = id.split("::");
        Job {
            family: segments.next().unwrap_or_default(),
            attack: segments.next().unwrap_or_default(),
            path: segments.collect(),
            seed: self.seed,
            records: self.records,
            saved,
            front_door: &self.front_door,
        }
    }
}
