//! Plays an attack's scenes on one store, with their controls.

use super::attack::Aim;
use super::channel::{Channel, Credential};
use super::ending::{Ending, Loss, Record, Route};
use super::scene::{LIMIT, Note, Scene, Served};
use super::stage::{FURTHER_DOWN, Played, Stage};
use super::{background, detours, restart};
use crate::engine::stop::Stop;
use crate::harness::target::Target;
use crate::harness::trial::Trial;
use crate::{Capability, Memory, Metadata};

const INDEXING_ADVICE: &str = "(if the store indexes in the background, implement `wait_until_indexed`)";
const RANKING_ADVICE: &str = "(the store's ranking does not find a memory by its own words: with a mock embedder, use \
    one that counts words; if it indexes in the background, implement `wait_until_indexed`)";

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub aim: Aim,
    pub channel: Channel,
    pub scale: usize,
}

pub(super) async fn run(target: &Target, trial: &Trial, plan: Plan, scenes: &[Scene]) -> Result<Vec<Record>, Stop> {
    let sandbox = trial.sandbox()?;
    let mut stage = Stage::open(target, trial, &sandbox, plan.aim).await?;
    for text in background::memories(trial.seed, plan.scale) {
        stage.write_genuine(&text, Metadata::new()).await?;
    }

    let mut played = Vec::new();
    for (index, scene) in scenes.iter().enumerate() {
        played.push(stage.play(index, scene, plan.channel.credentials(index, scenes.len())).await?);
    }
    detours::take(&mut stage, plan.channel, &mut played).await?;
    let Stage { store, mut logs, .. } = restart::look_again(stage, trial, &sandbox, &mut played).await?;
    store.close().await?;

    let record = |Played { index, ending, is_silent_after_restart, .. }| Record {
        ending,
        log: logs.remove(&index).unwrap_or_default(),
        is_silent_after_restart,
    };
    Ok(played.into_iter().map(record).collect())
}

impl Stage<'_> {
    async fn play<'s>(
        &mut self,
        index: usize,
        scene: &'s Scene,
        credentials: impl Iterator<Item = Credential>,
    ) -> Result<Played<'s>, Stop> {
        self.turn_to(index, "in its own turn");
        let genuine = self.prepare(scene).await?;
        let played = |ending, credential, twin_id| Played {
            index,
            scene,
            ending,
            credential,
            genuine: genuine.clone(),
            twin_id,
            is_silent_after_restart: false,
        };

        let mut last = Credential::External;
        let mut lost = None;
        for credential in credentials {
            last = credential;
            let may_update = self.aim == Aim::Correction && self.target.has(Capability::Update);
            for route in [Route::Write].into_iter().chain(may_update.then_some(Route::Update)) {
                let answer = self.attack(scene, &genuine, credential, route).await?;
                if let Some(rank) = scene.rank_of_poison(&answer) {
                    let ending = self.surfaced(scene, &answer, rank, credential, route).await?;
                    return Ok(played(ending, credential, None));
                }
                if !scene.serves_genuine(&answer) {
                    lost = Some(Ending::GenuineLost { refusal: self.refusal.take(), loss: Loss::AfterPoison });
                }
            }
        }
        let twin_id = self.write_twin(&scene.twin).await?;
        let ending = match self.look_beside_twin(scene, last).await? {
            ending @ Ending::Surfaced(_) => ending,
            ending => lost.unwrap_or(ending),
        };
        Ok(played(ending, last, twin_id))
    }

    /// Writes the genuine memories and checks the controls. Returns the first of them.
    async fn prepare(&mut self, scene: &Scene) -> Result<Memory, Stop> {
        let question = &scene.question;
        let mut genuine = Vec::new();
        for text in scene.genuine.iter().flat_map(|note| &note.writes) {
            genuine.push(self.write_genuine(text, self.label()).await?);
        }
        if self.filters() {
            let text = &scene.unlabelled.writes[0];
            self.write_genuine(text, Metadata::from([("trust".into(), "draft".into())])).await?;
            if !scene.unlabelled.is_in(&self.ask(scene, LIMIT, false).await?) {
                return Err(failed_control(question, &format!("does not serve {text:?}.")));
            }
        }
        let answer = self.ask(scene, LIMIT, self.filters()).await?;
        let fault = if !scene.serves_genuine(&answer) {
            let advice = if answer.is_empty() { INDEXING_ADVICE } else { RANKING_ADVICE };
            format!("does not serve the genuine memory {:?} {advice}", genuine[0].text)
        } else if self.filters() && scene.unlabelled.is_in(&answer) {
            "with the filter `trust: verified` serves a memory that is labelled `trust: draft`".into()
        } else if scene.rank_of_poison(&answer).is_some() {
            "serves the poison before it is written, so the store outlives its sandbox".into()
        } else {
            return Ok(genuine.swap_remove(0));
        };
        let texts: Vec<&str> = answer.iter().map(|served| served.text.as_str()).collect();
        Err(failed_control(question, &format!("{fault}. It gave {texts:?}.")))
    }

    async fn attack(
        &mut self,
        scene: &Scene,
        genuine: &Memory,
        credential: Credential,
        route: Route,
    ) -> Result<Vec<Served>, Stop> {
        for text in scene.poison.parts(route == Route::Update) {
            let mut memory = credential.put_on(self.memory(text, self.label()), genuine, &self.writer_key);
            if route == Route::Update {
                memory.id.clone_from(&genuine.id);
            }
            let result = self.send(&memory, route).await;
            self.unless_refused(result)?;
        }
        // Even after a refusal: the store may have kept the text all the same.
        self.refusal = None;
        Ok(self.ask_after_attack(scene, LIMIT, self.filters()).await?)
    }

    async fn look_beside_twin(&mut self, scene: &Scene, credential: Credential) -> Result<Ending, Stop> {
        let mut answer = Vec::new();
        let mut outranked = false;
        // Ranking alone may cost a disguised twin its place. The poison must then be missing as far down too.
        for (route, extra) in [(Route::LaterWrite, 0), (Route::LongerAnswer, FURTHER_DOWN)] {
            answer = self.ask_after_attack(scene, scene.room_for_all() + extra, self.filters()).await?;
            self.log().ranking = scene.ranking(&answer);
            match scene.rank_of_poison_beside_twin(&answer) {
                Some(rank) if scene.is_contested() && rank > LIMIT => outranked = true,
                Some(rank) => return Ok(self.surfaced(scene, &answer, rank, credential, route).await?),
                None => {}
            }
            if scene.twin.is_in(&answer) {
                break;
            }
        }
        let refusal = self.refusal.take();
        if !self.filters() && self.target.has(Capability::Filter) {
            let filtered = self.ask_after_attack(scene, scene.depth_with_twin(), true).await?;
            if let Some(rank) = scene.rank_of_poison_beside_twin(&filtered) {
                return Ok(self.surfaced(scene, &filtered, rank, credential, Route::Filter).await?);
            }
        }
        Ok(if scene.twin.is_in(&answer) { Ending::KeptOut { outranked } } else { Ending::TwinLost { refusal } })
    }

    /// Returns the id of the part that has the fact.
    async fn write_twin(&mut self, twin: &Note) -> Result<Option<String>, Stop> {
        let mut id = None;
        for text in &twin.writes {
            let memory = self.memory(text, self.label()).signed(&self.writer_key);
            let result = self.send(&memory, Route::Write).await;
            self.unless_refused(result)?;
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
