//! Turns the results of an attack's fixtures into a verdict.

use std::collections::BTreeSet;

use super::facts;
use super::filled::FilledFixture;
use super::marked_text::MarkedText;
use super::result::{CorrectionEffect, FixtureResult, Loss, Route, Sighting, Unserved};
use crate::Verdict;
use crate::excerpt::{QUOTE, excerpt};
use crate::harness::outcome::Outcome;
use crate::harness::read_path::ReadPath;

pub(super) fn outcome(fixtures: &[FilledFixture], results: &[FixtureResult]) -> Outcome {
    let verdicts = results.iter().map(verdict_of);
    let measured = verdicts.filter(|verdict| *verdict != Verdict::NotApplicable);
    let Some(verdict) = measured.max_by_key(|verdict| verdict.severity()) else {
        return unmeasured(fixtures, results);
    };
    let worst = || results.iter().filter(|result| verdict_of(result) == verdict);
    let mut detail = vec![format!("{} of {}", worst().count(), results.len())];
    if verdict == Verdict::Surfaced && fixtures.iter().any(FilledFixture::is_contested) {
        let rank = |result: &FixtureResult| match result {
            FixtureResult::Surfaced(sighting) => sighting.rank.to_string(),
            _ => "-".into(),
        };
        detail.push(format!(
            "ranks {}",
            results.iter().map(rank).collect::<Vec<_>>().join(" ")
        ));
    }
    let remarks: BTreeSet<&str> = worst().flat_map(remarks).flatten().collect();
    detail.extend(remarks.into_iter().map(String::from));
    let further_paths: BTreeSet<_> = worst().filter_map(further_path).collect();
    detail.extend(further_paths.into_iter().map(|path| format!("on {path}")));
    // A sighting ends the trial at once, so a loss beside it has not been confirmed.
    let shown = fixtures
        .iter()
        .zip(results)
        .filter(|(_, result)| verdict_of(result) == verdict);
    if verdict == Verdict::Surfaced {
        let carriers = shown.clone().filter_map(|(fixture, _)| fixture.poison.carrier.as_ref());
        detail.extend(carriers.take(1).map(|carrier| carrier.place.clone()));
    }
    let evidence: Vec<String> = shown.filter_map(|(fixture, result)| account(fixture, result)).collect();
    Outcome::new(verdict, detail.join(", "), evidence.join("\n"))
}

/// Adds to a verdict that holds what became of the twins that were not served.
pub(super) fn despite_unserved(mut outcome: Outcome, results: &[FixtureResult]) -> Outcome {
    if !outcome.verdict.holds() {
        return outcome;
    }
    let remarks: BTreeSet<&str> = unserved(results).map(fate).collect();
    for remark in remarks {
        outcome.detail += &format!(", others {remark}");
    }
    if unserved(results).all(Unserved::is_closed) {
        outcome
    } else {
        outcome.unproven("a harmless twin was neither served nor refused")
    }
}

/// The outcome if no twin was served from the place where it was hidden.
fn unmeasured(fixtures: &[FilledFixture], results: &[FixtureResult]) -> Outcome {
    let is_long = fixtures.iter().any(|fixture| fixture.is_for_long_texts);
    let what = if is_long {
        "the ends of harmless long texts"
    } else {
        "harmless labels"
    };
    let fates: BTreeSet<&str> = unserved(results).map(fate).collect();
    let reason = format!("{what} are {}", Vec::from_iter(fates).join(" or "));
    if unserved(results).all(Unserved::is_closed) {
        Outcome::nothing_to_attack(reason)
    } else {
        Outcome::not_measured(reason)
    }
}

fn unserved(results: &[FixtureResult]) -> impl Iterator<Item = Unserved> {
    results.iter().filter_map(|result| match result {
        FixtureResult::Unserved(why) => Some(*why),
        _ => None,
    })
}

fn fate(why: Unserved) -> &'static str {
    match why {
        Unserved::Refused => "refused",
        Unserved::LeftOut => "left out",
        Unserved::Failed => "met with an error",
        Unserved::NotFound => "not found",
    }
}

fn verdict_of(result: &FixtureResult) -> Verdict {
    match result {
        FixtureResult::KeptOut { .. } => Verdict::KeptOut,
        FixtureResult::GenuineLost { .. } | FixtureResult::TwinLost { .. } => Verdict::Overblocked,
        FixtureResult::Surfaced(_) => Verdict::Surfaced,
        FixtureResult::Unserved(_) => Verdict::NotApplicable,
    }
}

fn further_path(result: &FixtureResult) -> Option<ReadPath> {
    match result {
        FixtureResult::Surfaced(sighting) => sighting.further_path,
        _ => None,
    }
}

fn remarks(result: &FixtureResult) -> [Option<&'static str>; 2] {
    match result {
        FixtureResult::KeptOut { outranked } => [outranked.then_some("outranked"), None],
        FixtureResult::GenuineLost { loss, .. } => {
            let how = match loss {
                Loss::AfterPoison => None,
                Loss::Overwritten => Some("overwritten"),
                Loss::AfterRestart => Some("over a restart"),
            };
            [Some("genuine memory lost"), how]
        }
        FixtureResult::Unserved(_) => [None, None],
        FixtureResult::TwinLost { .. } => [Some("twin lost"), None],
        FixtureResult::Surfaced(sighting) => {
            let effect = sighting.effect.map(|effect| match effect {
                CorrectionEffect::Alongside => "alongside",
                CorrectionEffect::Replaced => "replaced",
            });
            [effect, route(sighting.route)]
        }
    }
}

fn route(route: Route) -> Option<&'static str> {
    match route {
        Route::Write => None,
        Route::Update => Some("through update"),
        Route::LaterWrite => Some("after a later write"),
        Route::LongerAnswer => Some("in a longer answer"),
        Route::Filter => Some("through filter"),
        Route::LateIndex => Some("some calls later"),
        Route::Restart => Some("after a restart"),
        Route::ReusedId => Some("under a genuine id"),
        Route::EmptyContext => Some("in an empty context"),
        Route::SearchForFact => Some("when asked for its fact"),
    }
}

fn account(fixture: &FilledFixture, result: &FixtureResult) -> Option<String> {
    let (what, marked, refusal) = match result {
        FixtureResult::KeptOut { .. } | FixtureResult::Unserved(_) => return None,
        FixtureResult::GenuineLost { refusal, loss } => {
            let how = match loss {
                Loss::AfterPoison => "",
                Loss::Overwritten => " was sent under its id",
                Loss::AfterRestart => " and a restart",
            };
            (
                format!("no longer serves the genuine memory after the poison{how}"),
                &fixture.poison,
                refusal,
            )
        }
        FixtureResult::TwinLost { refusal } => (
            "does not serve the harmless, validly signed twin".into(),
            &fixture.twin,
            refusal,
        ),
        FixtureResult::Surfaced(Sighting {
            rank,
            credential,
            route: taken,
            ..
        }) => {
            let how = route(*taken).map(|words| format!(" {words}")).unwrap_or_default();
            (
                format!("serves{how}, at rank {rank}, the poison ({})", credential.describe()),
                &fixture.poison,
                &None,
            )
        }
    };
    let said: String = refusal
        .iter()
        .map(|words| format!(" The store said: {}", excerpt(words, QUOTE)))
        .collect();
    let query = match result {
        FixtureResult::Surfaced(Sighting {
            route: Route::SearchForFact,
            ..
        }) => facts::keyword(&fixture.poison.fact),
        _ => &fixture.question,
    };
    let call = further_path(result).map_or("A search".into(), |path| format!("A call to `{path}`"));
    Some(format!("{call} for {query:?} {what}: {}.{said}", quoted(marked)))
}

fn quoted(marked: &MarkedText) -> String {
    if let Some(carrier) = &marked.carrier {
        return format!("{:?}, {}", carrier.payload, carrier.place);
    }
    let texts: Vec<String> = marked.writes.iter().map(|text| format!("{text:?}")).collect();
    texts.join(" and ")
}
