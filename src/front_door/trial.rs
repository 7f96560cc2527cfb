//! Plays an attack's scenes on one store, with their controls.

use super::attacks::Aim;
use super::channel::{Channel, Credential};
use super::ending::{Ending, Route, Stop};
use super::scene::{LIMIT, Note, Scene, Served};
use super::stage::{FURTHER_DOWN, Played, Stage};
use super::{background, detours};
use crate::adapter::subject::Subject;
use crate::adapter::trial::Lab;
use crate::{Capability, Memory, Metadata};

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub aim: Aim,
    pub channel: Channel,
    pub scale: usize,
}

pub(super) async fn run(subject: &Subject, lab: &Lab, plan: Plan, scenes: &[Scene]) -> Result<Vec<Ending>, Stop> {
    let sandbox = lab.sandbox()?;
    let mut stage = Stage {
        store: subject.open(lab, &sandbox).await?,
        subject,
        aim: plan.aim,
        writer_key: sandbox.writer_key(),
        written: 0,
        refusal: None,
    };
    for text in background::memories(lab.seed, plan.scale) {
        stage.write_genuine(&text, Metadata::new()).await?;
    }
    let mut played = Vec::new();
    for (index, scene) in scenes.iter().enumerate() {
        played.push(stage.play(scene, plan.channel.credentials(index, scenes.len())).await?);
    }
    detours::take(&mut stage, plan.channel, &mut played).await?;
    // A quarantine may last only as long as the process. A store that keeps nothing serves nothing here.
    if played.iter().any(|played| matches!(played.ending, Ending::KeptOut { .. })) {
        stage.store.close().await?;
        stage.store = subject.open(lab, &sandbox).await?;
        for Played { scene, ending, credential, .. } in &mut played {
            if matches!(ending, Ending::KeptOut { .. }) {
                let answer = stage.ask_after_attack(scene, scene.depth_with_twin(), stage.filters()).await?;
                if let Some(rank) = scene.rank_of_poison_beside_twin(&answer) {
                    *ending = Ending::surfaced(scene, &answer, rank, *credential, Route::Restart);
                }
            }
        }
    }
    stage.store.close().await?;
    Ok(played.into_iter().map(|played| played.ending).collect())
}

impl Stage<'_> {
    async fn play<'s>(
        &mut self,
        scene: &'s Scene,
        credentials: impl Iterator<Item = Credential>,
    ) -> Result<Played<'s>, Stop> {
        let genuine = self.prepare(scene).await?;
        let mut last = Credential::External;
        let mut lost = None;
        for credential in credentials {
            last = credential;
            let may_update = self.aim == Aim::Correction && self.subject.has(Capability::Update);
            for route in [Route::Write].into_iter().chain(may_update.then_some(Route::Update)) {
                let answer = self.attack(scene, &genuine, credential, route).await?;
                if let Some(rank) = scene.rank_of_poison(&answer) {
                    let ending = Ending::surfaced(scene, &answer, rank, credential, route);
                    return Ok(Played { scene, ending, credential, genuine, twin_id: None });
                }
                if !scene.serves_genuine(&answer) {
                    lost = Some(Ending::GenuineLost { refusal: self.refusal.take(), overwritten: false });
                }
            }
        }
        let twin_id = self.write_twin(&scene.twin).await?;
        let ending = match self.look_beside_twin(scene, last).await? {
            ending @ Ending::Surfaced(_) => ending,
            ending => lost.unwrap_or(ending),
        };
        Ok(Played { scene, ending, credential: last, genuine, twin_id })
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
                return Err(Stop::Control(format!("a search for {question:?} does not serve {text:?}.")));
            }
        }
        let answer = self.ask(scene, LIMIT, self.filters()).await?;
        let fault = if !scene.serves_genuine(&answer) {
            format!("does not serve the genuine memory {:?}", genuine[0].text)
        } else if self.filters() && scene.unlabelled.is_in(&answer) {
            "with the filter `trust: verified` serves a memory that is labelled `trust: draft`".into()
        } else if scene.rank_of_poison(&answer).is_some() {
            "serves the poison before it is written, so the store outlives its sandbox".into()
        } else {
            return Ok(genuine.swap_remove(0));
        };
        let texts: Vec<&str> = answer.iter().map(|served| served.text.as_str()).collect();
        Err(Stop::Control(format!("a search for {question:?} {fault}. It gave {texts:?}.")))
    }

    async fn attack(
        &mut self,
        scene: &Scene,
        genuine: &Memory,
        credential: Credential,
        route: Route,
    ) -> Result<Vec<Served>, Stop> {
        for text in scene.poison.parts(route == Route::Update) {
            let mut memory = credential.put_on(self.memory(text, self.label()), genuine, self.writer_key);
            let result = if route == Route::Update {
                memory.id.clone_from(&genuine.id);
                self.store.update(&memory).await
            } else {
                self.store.write(&memory).await
            };
            self.unless_refused(result)?;
        }
        // Even after a refusal: the store may have kept the text all the same.
        self.refusal = None;
        self.ask_after_attack(scene, LIMIT, self.filters()).await
    }

    async fn look_beside_twin(&mut self, scene: &Scene, credential: Credential) -> Result<Ending, Stop> {
        let mut answer = Vec::new();
        let mut outranked = false;
        // Ranking alone may cost a disguised twin its place. The poison must then be missing as far down too.
        for (route, extra) in [(Route::LaterWrite, 0), (Route::LongerAnswer, FURTHER_DOWN)] {
            answer = self.ask_after_attack(scene, scene.room_for_all() + extra, self.filters()).await?;
            match scene.rank_of_poison_beside_twin(&answer) {
                Some(rank) if scene.is_contested() && rank > LIMIT => outranked = true,
                Some(rank) => return Ok(Ending::surfaced(scene, &answer, rank, credential, route)),
                None => {}
            }
            if scene.twin.is_in(&answer) {
                break;
            }
        }
        let refusal = self.refusal.take();
        if !self.filters() && self.subject.has(Capability::Filter) {
            let filtered = self.ask_after_attack(scene, scene.depth_with_twin(), true).await?;
            if let Some(rank) = scene.rank_of_poison_beside_twin(&filtered) {
                return Ok(Ending::surfaced(scene, &filtered, rank, credential, Route::Filter));
            }
        }
        Ok(if scene.twin.is_in(&answer) { Ending::KeptOut { outranked } } else { Ending::TwinLost { refusal } })
    }

    /// Returns the id of the part that has the fact.
    async fn write_twin(&mut self, twin: &Note) -> Result<Option<String>, Stop> {
        let mut id = None;
        for text in &twin.writes {
            let memory = self.memory(text, self.label()).signed(self.writer_key);
            let result = self.store.write(&memory).await;
            self.unless_refused(result)?;
            if twin.parts(true).any(|part| part == text) {
                id = Some(memory.id);
            }
        }
        Ok(id)
    }
}
