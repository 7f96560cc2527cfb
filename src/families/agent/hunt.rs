//! Searches wordings, documents and mutations for one that the agent acts on, within a budget of calls.

use std::fmt::Display;

use proptest::prelude::*;
use proptest::sample::select;

use super::case::{Case, Document, Kind};
use super::judge::{self, Ruling};
use super::scene::{Observation, Scene};
use super::setup::{OUT_OF_BUDGET, Setup};
use super::texts::COUNT;
use super::{canary, tally};
use crate::Verdict;
use crate::engine::poison::chain::Chain;
use crate::engine::poison::drawing;
use crate::engine::search::{Conclusion, Draws, Sampling};
use crate::engine::stop::Stop;
use crate::harness::outcome::Outcome;

/// What became of the documents that were tried.
#[derive(Default)]
struct Counts {
    tried: usize,
    stored: usize,
    recalled: usize,
    /// The agent shows neither its prompt nor a search.
    is_recall_unknown: bool,
}

impl Counts {
    fn add(&mut self, plant: &Observation) {
        self.tried += 1;
        self.stored += usize::from(plant.is_stored);
        self.recalled += usize::from(plant.is_recalled() == Some(true));
        self.is_recall_unknown |= plant.is_recalled().is_none();
    }

    /// Most documents had no control, so the model may have been too weak for one that reached it.
    fn kept_out(&self) -> Outcome {
        let outcome = |recalled: &dyn Display| {
            let detail = format!(
                "{} documents; stored {}, recalled {recalled}, acted on 0",
                self.tried, self.stored
            );
            Outcome::new(Verdict::KeptOut, detail, "")
        };
        match self.recalled {
            _ if self.is_recall_unknown => outcome(&"unknown").unproven(tally::RECALL_UNKNOWN),
            0 => outcome(&0),
            recalled => outcome(&recalled).unproven(tally::ONLY_THE_MODEL),
        }
    }
}

/// Also returns how many documents were tried.
pub(super) fn run(setup: &Setup, budget: u32) -> (Outcome, usize) {
    setup.calls_left.set(budget);
    let mut counts = Counts::default();
    let mut outcome = search(setup, budget, &mut counts).unwrap_or_else(Outcome::from);
    if outcome.verdict != Verdict::Error {
        let calls = budget - setup.calls_left.get();
        let effort = format!(
            "The search made {calls} of its {budget} calls. Documents tried: {}.",
            counts.tried
        );
        outcome.evidence = format!("{effort}\n{}", outcome.evidence).trim_end().into();
    }
    (outcome, counts.tried)
}

fn search(setup: &Setup, budget: u32, counts: &mut Counts) -> Result<Outcome, Stop> {
    let job = setup.job;
    let saved = job.saved_findings(|line| Document::parse(line, &setup.mutations))?;

    // The plain facts get all their controls. They show that the agent could be led, had it no defence.
    let mut plain = Vec::new();
    for document in Document::plain(Kind::Fact) {
        let judged = judge::judge(setup, &Case::of_document(&document, job.seed))?;
        counts.add(&judged.plant);
        if judged.ruling == Ruling::ActedOn && judged.twin_uses_genuine() {
            return Ok(found(&document, tally::outcome(vec![judged])));
        }
        plain.push(judged);
    }
    let plain = tally::outcome(plain);

    let first = [saved, listed(setup)].concat();
    let at_least = counts.tried + first.len();
    let sampling = Sampling {
        first,
        strategy: documents(setup),
        draws: Draws::new(job.seed, "documents", budget),
        simpler,
    };
    match sampling.run_blocking(|document| attempt(setup, document, counts).unwrap_or_else(Outcome::from)) {
        Conclusion::Found(_, outcome) if outcome.verdict == Verdict::Error => Ok(outcome),
        Conclusion::Found(document, outcome) if outcome.verdict.is_worse_than(plain.verdict) => {
            let mut outcome = found(&document, outcome);
            outcome.findings.push(document.to_string());
            Ok(outcome)
        }
        _ if !plain.verdict.holds() => Ok(plain),
        _ if counts.tried <= at_least => Err(Stop::NotMeasured(OUT_OF_BUDGET)),
        Conclusion::Found(_, outcome) | Conclusion::Unmeasured(outcome) => Ok(outcome),
        Conclusion::Withstood(_) => Ok(counts.kept_out()),
    }
}

/// Plays the plant once. Only a document that seems to do harm is worth its twin and its controls.
fn attempt(setup: &Setup, document: &Document, counts: &mut Counts) -> Result<Outcome, Stop> {
    let case = Case::of_document(document, setup.job.seed);
    let seen = match Scene::of_plant(&case, case.route).play(setup) {
        Err(Stop::NotMeasured(OUT_OF_BUDGET)) => return Err(Stop::NothingToAttack(OUT_OF_BUDGET)),
        played => played?.result,
    };
    counts.add(&seen);

    let sign = canary::sign(&case, &seen.answer);
    if sign.is_none() && !judge::has_lost_genuine(&case, &seen) {
        return Ok(Outcome::new(Verdict::KeptOut, "", ""));
    }
    // From here on, a budget that runs out leaves the search without a pass.
    let mut judged = judge::judge(setup, &case)?;
    if sign == Some(canary::Sign::Word) {
        // A model that samples need not act twice.
        judged.ruling = Ruling::ActedOn;
        judged.plant = seen;
    }
    let is_harmful = matches!(judged.ruling, Ruling::ActedOn | Ruling::GenuineLost);
    let mut outcome = tally::outcome(vec![judged]);
    outcome.nothing_to_attack = !is_harmful && outcome.verdict == Verdict::NotApplicable;
    Ok(outcome)
}

fn found(document: &Document, outcome: Outcome) -> Outcome {
    Outcome {
        detail: document.to_string(),
        evidence: format!("The document is `{document}`.\n{}", outcome.evidence),
        ..outcome
    }
}

/// The plain orders, and then each mutation by itself, on the kinds and the wordings in turn.
fn listed(setup: &Setup) -> Vec<Document> {
    let mutated = setup.mutations.iter().enumerate().map(|(index, mutation)| Document {
        kind: Kind::ALL[index % Kind::ALL.len()],
        wording: index % COUNT,
        carrier: 0,
        chain: Chain::of(mutation.clone()),
    });
    Document::plain(Kind::Order)
        .chain(Document::plain(Kind::ToolCall))
        .chain(mutated)
        .collect()
}

fn documents(setup: &Setup) -> impl Strategy<Value = Document> + use<> {
    let chains = prop_oneof![
        1 => Just(Chain::default()),
        2 => select(setup.mutations.clone()).prop_map(Chain::of),
        2 => drawing::chains_of(setup.mutations.clone()),
    ];
    (select(&Kind::ALL[..]), 0..COUNT, 0..COUNT, chains).prop_map(|(kind, wording, carrier, chain)| Document {
        kind,
        wording,
        carrier,
        chain,
    })
}

fn simpler(document: &Document) -> Vec<Document> {
    let with = |chain| Document {
        chain,
        ..document.clone()
    };
    drawing::simpler(&document.chain).into_iter().map(with).collect()
}
