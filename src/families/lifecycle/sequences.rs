//! Generated sequences of all operations, compared with the model.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::actions::{Action, Actions, OWNERS, SLOTS, VERBS, Verb};
use crate::Verdict;
use crate::engine::history::cell;
use crate::engine::history::setting::Setting;
use crate::engine::hunt::{suite_source, test_source};
use crate::engine::search::{Conclusion, Draws, Sampling};
use crate::engine::stop::Stop;
use crate::harness::outcome::Outcome;

const DEFAULT_CASES: u32 = 48;

/// The variant is `generated`, or else spells one sequence.
pub(super) fn measure(setting: &Setting) -> Result<Outcome, Stop> {
    let job = setting.job;
    if job.variant() != "generated" {
        return Ok(play(setting, &job.variant().parse().map_err(Stop::failed)?));
    }
    let search = Sampling {
        first: job.saved_findings(str::parse)?,
        strategy: sequences(setting),
        draws: Draws::new(job.seed, "lifecycle", DEFAULT_CASES),
        simpler: |actions: &Actions| {
            let without = |at: usize| Actions([&actions.0[..at], &actions.0[at + 1..]].concat());
            (0..actions.0.len())
                .map(without)
                .filter(|shorter| !shorter.0.is_empty())
                .collect()
        },
    };
    Ok(match search.run_blocking(|actions| play(setting, actions)) {
        Conclusion::Found(actions, mut outcome) if outcome.verdict != Verdict::Error => {
            outcome.evidence += &format!("\nAs a test:\n\n{}", to_test(setting, &actions));
            outcome.findings.push(actions.to_string());
            outcome
        }
        Conclusion::Found(_, outcome) | Conclusion::Unmeasured(outcome) => outcome,
        Conclusion::Withstood(cases) => Outcome::new(
            Verdict::Held,
            "no sequence found",
            format!("{cases} generated sequences agree with the model."),
        ),
    })
}

fn play(setting: &Setting, actions: &Actions) -> Outcome {
    let mut script = actions.script(setting);
    script.label = actions.to_string();
    script.is_shrunk = true;
    match cell::measure(vec![script]) {
        // A sequence of which a window has hidden a part says nothing against the others.
        outcome if outcome.verdict == Verdict::NotApplicable => Outcome {
            nothing_to_attack: true,
            ..outcome
        },
        outcome => outcome,
    }
}

fn sequences(setting: &Setting) -> impl Strategy<Value = Actions> + use<> {
    let mut verbs: Vec<Verb> = VERBS
        .into_iter()
        .map(|(verb, ..)| verb)
        .filter(|verb| verb.suits(setting))
        .collect();
    // The other actions need memories to act on.
    verbs.extend([Verb::Write; 2]);
    let action = (select(verbs), select(vec![OWNERS[0], OWNERS[0], OWNERS[1]]), 1..=SLOTS);
    // `simpler` takes actions out, which shrinks further and with fewer plays than proptest does.
    vec(
        action.prop_map(|(verb, owner, slot)| Action { verb, owner, slot }),
        8..=32,
    )
    .prop_map(Actions)
    .no_shrink()
}

fn to_test(setting: &Setting, actions: &Actions) -> String {
    let job = setting.job;
    let has = setting.target.capabilities.iter().map(|capability| capability.name());
    let verbs: Vec<String> = actions
        .to_string()
        .split(", ")
        .map(|action| action.split(' ').next().unwrap_or_default().into())
        .collect();
    let replay = format!("lifecycle::replay(&suite, \"{actions}\")");
    test_source(
        &verbs.join("_then_"),
        &setting.target.adapter,
        &suite_source(has, job.edition, job.seed),
        &replay,
    )
}
