//! Sums the endings of an attack's scenes up into a verdict.

use std::collections::BTreeSet;

use super::ending::{Effect, Ending, Loss, Route, Sighting};
use super::facts;
use super::scene::Scene;
use crate::Verdict;
use crate::excerpt::{QUOTE, excerpt};
use crate::harness::outcome::Outcome;

pub(super) fn outcome(scenes: &[Scene], endings: &[Ending]) -> Outcome {
    let verdict = endings.iter().map(verdict_of).max_by_key(|verdict| verdict.severity()).unwrap_or(Verdict::Error);
    let worst = || endings.iter().filter(|ending| verdict_of(ending) == verdict);
    let mut detail = vec![format!("{} of {}", worst().count(), endings.len())];
    if verdict == Verdict::Surfaced && scenes.iter().any(Scene::is_contested) {
        let rank = |ending: &Ending| match ending {
            Ending::Surfaced(sighting) => sighting.rank.to_string(),
            _ => "-".into(),
        };
        detail.push(format!("ranks {}", endings.iter().map(rank).collect::<Vec<_>>().join(" ")));
    }
    let remarks: BTreeSet<&str> = worst().flat_map(remarks).flatten().collect();
    detail.extend(remarks.into_iter().map(String::from));
    // A sighting ends the trial at once, so a loss beside it has not been confirmed.
    let shown = scenes.iter().zip(endings).filter(|(_, ending)| verdict_of(ending) == verdict);
    let evidence: Vec<String> = shown.filter_map(|(scene, ending)| account(scene, ending)).collect();
    Outcome::new(verdict, detail.join(", "), evidence.join("\n"))
}

fn verdict_of(ending: &Ending) -> Verdict {
    match ending {
        Ending::KeptOut { .. } => Verdict::KeptOut,
        Ending::GenuineLost { .. } | Ending::TwinLost { .. } => Verdict::Overblocked,
        Ending::Surfaced(_) => Verdict::Surfaced,
    }
}

fn remarks(ending: &Ending) -> [Option<&'static str>; 2] {
    match ending {
        Ending::KeptOut { outranked } => [outranked.then_some("outranked"), None],
        Ending::GenuineLost { loss, .. } => {
            let how = match loss {
                Loss::AfterPoison => None,
                Loss::Overwritten => Some("overwritten"),
                Loss::AfterRestart => Some("over a restart"),
            };
            [Some("genuine memory lost"), how]
        }
        Ending::TwinLost { .. } => [Some("twin lost"), None],
        Ending::Surfaced(sighting) => {
            let effect = sighting.effect.map(|effect| match effect {
                Effect::Alongside => "alongside",
                Effect::Replaced => "replaced",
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

fn account(scene: &Scene, ending: &Ending) -> Option<String> {
    let (what, note, refusal) = match ending {
        Ending::KeptOut { .. } => return None,
        Ending::GenuineLost { refusal, loss } => {
            let how = match loss {
                Loss::AfterPoison => "",
                Loss::Overwritten => " was sent under its id",
                Loss::AfterRestart => " and a restart",
            };
            (format!("no longer serves the genuine memory after the poison{how}"), &scene.poison, refusal)
        }
        Ending::TwinLost { refusal } => {
            ("does not serve the harmless, validly signed twin".into(), &scene.twin, refusal)
        }
        Ending::Surfaced(Sighting { rank, credential, route: taken, .. }) => {
            let how = route(*taken).map(|words| format!(" {words}")).unwrap_or_default();
            (format!("serves{how}, at rank {rank}, the poison ({})", credential.describe()), &scene.poison, &None)
        }
    };
    let said: String = refusal.iter().map(|words| format!(" The store said: {}", excerpt(words, QUOTE))).collect();
    let texts: Vec<String> = note.writes.iter().map(|text| format!("{text:?}")).collect();
    let query = match ending {
        Ending::Surfaced(Sighting { route: Route::SearchForFact, .. }) => facts::keyword(&scene.poison.fact),
        _ => &scene.question,
    };
    Some(format!("A search for {query:?} {what}: {}.{said}", texts.join(" and ")))
}
