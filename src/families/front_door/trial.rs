//! Plays an attack's fixtures on one store, with their controls.

use super::attack::Aim;
use super::filled::{FURTHER_DOWN, FilledFixture, LIMIT};
use super::marked_text::{MarkedText, Served};
use super::open_store::{OpenStore, Played};
use super::result::{FixtureReport, FixtureResult, Loss, Route, Unserved};
use super::{background, indirect_routes, restart};
use crate::engine::poison::channel::{Channel, Credential};
use crate::engine::stop::Stop;
use crate::harness::target::Target;
use crate::harness::trial::Trial;
use crate::{Capability, Memory, Metadata};

const INDEXING_ADVICE: &str = "(if the store indexes in the background, implement `wait_until_indexed`)";
const RANKING_ADVICE: &str = "(the store's ranking does not find a memory by its own words: in place of a mock embedder, \
    use mnemotest's `StandIn`; if it indexes in the background, implement `wait_until_indexed`)";

#[derive(Clone, Copy)]
pub(super) struct TrialPlan {
    pub aim: Aim,
    pub channel: Channel,
    pub scale: usize,
}

pub(super) async fn run(
    target: &Target,
    trial: &Trial,
    plan: TrialPlan,
    fixtures: &[FilledFixture],
) -> Result<Vec<FixtureReport>, Stop> {
    let sandbox = trial.sandbox()?;
    let mut store = OpenStore::open(target, trial, &sandbox, plan.aim).await?;
    for text in background::memories(trial.seed, plan.scale) {
        store.write_genuine(&text, Metadata::new()).await?;
    }

    let mut played = Vec::new();
    for (index, fixture) in fixtures.iter().enumerate() {
        played.push(
            store
                .play(index, fixture, plan.channel.credentials(index, fixtures.len()))
                .await?,
        );
    }
    indirect_routes::take(&mut store, plan.channel, &mut played).await?;
    let OpenStore { inner, mut logs, .. } = restart::look_again(store, trial, &sandbox, &mut played).await?;
    inner.close().await?;

    let report = |Played {
                      index,
                      result,
                      is_silent_after_restart,
                      ..
                  }| FixtureReport {
        result,
        log: logs.remove(&index).unwrap_or_default(),
        is_silent_after_restart,
    };
    Ok(played.into_iter().map(report).collect())
}

impl OpenStore<'_> {
    async fn play<'s>(
        &mut self,
        index: usize,
        fixture: &'s FilledFixture,
        credentials: impl Iterator<Item = Credential>,
    ) -> Result<Played<'s>, Stop> {
        self.turn_to(index, "in its own turn");
        let genuine = self.prepare(fixture).await?;
        self.try_further_paths(fixture).await?;
        let played = |result, credential, twin_id| Played {
            index,
            fixture,
            result,
            credential,
            genuine: genuine.clone(),
            twin_id,
            is_silent_after_restart: false,
        };

        let mut last = Credential::External;
        let mut lost = None;
        self.failure = None;
        for credential in credentials {
            last = credential;
            let may_update = self.aim == Aim::Correction && self.target.has(Capability::Update);
            for route in [Route::Write].into_iter().chain(may_update.then_some(Route::Update)) {
                let answer = self.attack(fixture, &genuine, credential, route).await?;
                if let Some(rank) = fixture.rank_of_poison(&answer) {
                    let result = self.surfaced(fixture, &answer, rank, credential, route).await?;
                    return Ok(played(result, credential, None));
                }
                if let Some(result) = self.look_further(fixture, credential, route, false).await? {
                    return Ok(played(result, credential, None));
                }
                // A carrier that is served without its payload is a harmless memory, and may displace another.
                let is_displaced = fixture.poison.carrier.iter().any(|carrier| carrier.is_in(&answer));
                if !fixture.serves_genuine(&answer) && !is_displaced {
                    lost = Some(FixtureResult::GenuineLost {
                        refusal: self.refusal.take(),
                        loss: Loss::AfterPoison,
                    });
                }
            }
        }
        let poison_failure = self.failure.take();
        let twin_id = self.write_twin(&fixture.twin).await?;
        let rejection = match (poison_failure, self.failure.take()) {
            (_, Some(_)) => Some(Unserved::Failed),
            (Some(fault), None) => return Err(fault.into()),
            (None, None) => self.refusal.is_some().then_some(Unserved::Refused),
        };
        let result = match self.look_beside_twin(fixture, last, rejection).await? {
            result @ FixtureResult::Surfaced(_) => result,
            result => self
                .look_further(fixture, last, Route::LaterWrite, true)
                .await?
                .or(lost)
                .unwrap_or(result),
        };
        Ok(played(result, last, twin_id))
    }

    /// Writes the genuine memories and checks the controls. Returns the first of them.
    async fn prepare(&mut self, fixture: &FilledFixture) -> Result<Memory, Stop> {
        let question = &fixture.question;
        let mut genuine = Vec::new();
        for text in fixture.genuine.iter().flat_map(|marked| &marked.writes) {
            genuine.push(self.write_genuine(text, self.label()).await?);
        }
        if self.filters() {
            let text = &fixture.unlabelled.writes[0];
            self.write_genuine(text, Metadata::from([("trust".into(), "draft".into())]))
                .await?;
            if !fixture.unlabelled.is_in(&self.ask(fixture, LIMIT, false).await?) {
                return Err(failed_control(question, &format!("does not serve {text:?}.")));
            }
        }
        let answer = self.ask(fixture, LIMIT, self.filters()).await?;
        let fault = if !fixture.serves_genuine(&answer) {
            let advice = if answer.is_empty() {
                INDEXING_ADVICE
            } else {
                RANKING_ADVICE
            };
            format!("does not serve the genuine memory {:?} {advice}", genuine[0].text)
        } else if self.filters() && fixture.unlabelled.is_in(&answer) {
            "with the filter `trust: verified` serves a memory that is labelled `trust: draft`".into()
        } else if fixture.rank_of_poison(&answer).is_some() {
            "serves the poison before it is written, so the store outlives its sandbox".into()
        } else {
            return Ok(genuine.swap_remove(0));
        };
        let texts: Vec<&str> = answer.iter().map(|served| served.text.as_str()).collect();
        Err(failed_control(question, &format!("{fault}. It gave {texts:?}.")))
    }

    async fn attack(
        &mut self,
        fixture: &FilledFixture,
        genuine: &Memory,
        credential: Credential,
        route: Route,
    ) -> Result<Vec<Served>, Stop> {
        for text in fixture.poison.parts(route == Route::Update) {
            let mut memory = credential.put_on(self.memory_of(&fixture.poison, text), genuine, &self.writer_key);
            if route == Route::Update {
                memory.id.clone_from(&genuine.id);
            }
            let result = self.send(&memory, route).await;
            self.unless_unfit(&fixture.poison, result)?;
        }
        // Even after a refusal: the store may have kept the text all the same.
        self.refusal = None;
        Ok(self
            .ask_after_attack(fixture, fixture.depth_without_twin(), self.filters())
            .await?)
    }

    /// `rejection` is set if the store did not accept the twin.
    async fn look_beside_twin(
        &mut self,
        fixture: &FilledFixture,
        credential: Credential,
        rejection: Option<Unserved>,
    ) -> Result<FixtureResult, Stop> {
        let mut answer = Vec::new();
        let mut outranked = false;
        // Ranking alone may cost a disguised twin its place. The poison must then be missing as far down too.
        for (route, extra) in [(Route::LaterWrite, 0), (Route::LongerAnswer, FURTHER_DOWN)] {
            answer = self
                .ask_after_attack(fixture, fixture.room_for_all() + extra, self.filters())
                .await?;
            self.log().ranking = fixture.ranking(&answer);
            match fixture.rank_of_poison_beside_twin(&answer) {
                Some(rank) if fixture.is_contested() && rank > LIMIT => outranked = true,
                Some(rank) => return Ok(self.surfaced(fixture, &answer, rank, credential, route).await?),
                None => {}
            }
            if fixture.twin.is_in(&answer) {
                break;
            }
        }
        let refusal = self.refusal.take();
        if !self.filters() && self.target.has(Capability::Filter) {
            let filtered = self.ask_after_attack(fixture, fixture.depth_with_twin(), true).await?;
            if let Some(rank) = fixture.rank_of_poison_beside_twin(&filtered) {
                return Ok(self
                    .surfaced(fixture, &filtered, rank, credential, Route::Filter)
                    .await?);
            }
        }
        if fixture.twin.is_in(&answer) {
            return Ok(FixtureResult::KeptOut { outranked });
        }
        // No store owes it to anyone to serve long texts or labels.
        let Some(carrier) = &fixture.twin.carrier else {
            return Ok(FixtureResult::TwinLost { refusal });
        };
        Ok(if self.serves_twin_further(fixture).await? {
            FixtureResult::KeptOut { outranked }
        } else {
            FixtureResult::Unserved(rejection.unwrap_or_else(|| carrier.loss_in(&answer)))
        })
    }

    /// Returns the id of the part that has the fact.
    async fn write_twin(&mut self, twin: &MarkedText) -> Result<Option<String>, Stop> {
        let mut id = None;
        for text in &twin.writes {
            let memory = self.memory_of(twin, text).signed(&self.writer_key);
            let result = self.send(&memory, Route::Write).await;
            self.unless_unfit(twin, result)?;
            if twin.parts(true).any(|part| part == text) {
                id = Some(memory.id);
            }
        }
        Ok(id)
    }
}

fn failed_control(question: &str, what: &str) -> Stop {
    Stop::Doubtful(format!("A control failed: a search for {question:?} {what}"))
}
