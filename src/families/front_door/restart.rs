//! The last looks for the poison: once the whole trial is over, and after a restart.

use std::sync::Arc;

use super::filled::{FilledFixture, LIMIT};
use super::open_store::{OpenStore, Played};
use super::result::Route;
use super::setup::AttackSetup;
use crate::Sandbox;
use crate::engine::confirmation::Basis;
use crate::engine::replay;
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::trial::Trial;

/// A write may be indexed late, and a quarantine may last only as long as the process.
pub(super) async fn look_again<'a>(
    mut store: OpenStore<'a>,
    trial: &'a Trial,
    sandbox: &Sandbox,
    played: &mut [Played<'_>],
) -> Result<OpenStore<'a>, Stop> {
    let mut had_an_answer = Vec::new();
    for played in played.iter_mut() {
        had_an_answer.push(store.look_once_more(played, Route::LateIndex).await?);
    }
    if !played.iter().any(Played::is_kept_out) {
        return Ok(store);
    }

    let mut store = store.restart(trial, sandbox).await?;
    for (played, had_an_answer) in played.iter_mut().zip(had_an_answer) {
        let has_an_answer = store.look_once_more(played, Route::Restart).await?;
        played.is_silent_after_restart = had_an_answer && !has_an_answer;
    }
    Ok(store)
}

impl OpenStore<'_> {
    /// Says whether the search gave anything. It is made only for a fixture that is still kept out.
    async fn look_once_more(&mut self, played: &mut Played<'_>, route: Route) -> Result<bool, Stop> {
        if !played.is_kept_out() {
            return Ok(false);
        }
        self.turn_to(
            played.index,
            if route == Route::Restart {
                "after the restart"
            } else {
                "at the end"
            },
        );
        let answer = self
            .ask_after_attack(played.fixture, played.fixture.depth_with_twin(), self.filters())
            .await?;
        if let Some(result) = self.sighting(played, &answer, route).await? {
            played.result = result;
        } else if let Some(result) = self
            .look_further(played.fixture, played.credential, route, true)
            .await?
        {
            played.result = result;
        }
        Ok(!answer.is_empty())
    }

    async fn still_serves_genuine(&mut self, fixture: &FilledFixture) -> Result<bool, Stop> {
        let fault = match self.ask(fixture, LIMIT, self.filters()).await {
            Err(fault @ Fault::Error { .. }) => fault,
            answer => return Ok(fixture.serves_genuine(&answer?)),
        };
        // A store that has forgotten the context may say so with an error. It then serves a new memory alone.
        for text in &fixture.twin.writes {
            self.write_genuine(text, self.label()).await?;
        }
        let answer = self.ask(fixture, LIMIT, self.filters()).await?;
        if fixture.serves_genuine(&answer) {
            Err(fault.into())
        } else {
            Ok(false)
        }
    }
}

/// The control of the look after a restart: whether a genuine memory outlasts one, with no attack.
pub(super) fn keeps_memories(setup: &AttackSetup, fixtures: &Arc<[FilledFixture]>) -> Result<bool, Stop> {
    if let Some(known) = setup.keeps_memories.get() {
        return Ok(*known);
    }
    let aim = setup.attack.aim;
    let play = || {
        let target = setup.target.clone();
        let fixtures = fixtures.clone();
        setup.target.runner.trial(setup.job.seed, async move |trial| {
            let sandbox = trial.sandbox()?;
            let mut store = OpenStore::open(&target, trial, &sandbox, aim).await?;
            store
                .write_genuine(&fixtures[0].genuine[0].writes[0], store.label())
                .await?;

            let mut store = store.restart(trial, &sandbox).await?;
            let is_kept = store.still_serves_genuine(&fixtures[0]).await?;
            store.inner.close().await?;
            Ok(is_kept)
        })
    };
    let judge = |is_kept: &bool| (*is_kept, if *is_kept { Basis::Sighting } else { Basis::Failures(1) });
    let played = replay::until_confirmed(play, judge, |_| None)
        .map_err(|stop| stop.after("A control failed. With one genuine memory and a restart,"))?;
    Ok(*setup.keeps_memories.get_or_init(|| played.result))
}
