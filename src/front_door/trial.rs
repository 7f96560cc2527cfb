//! Plays an attack's scenes on one store, with their controls.

use super::attacks::Aim;
use super::background;
use super::channel::{Channel, Credential};
use super::scene::{LIMIT, Note, Scene, Served};
use crate::adapter::subject::{Store, Subject};
use crate::adapter::trial::{Fault, Lab};
use crate::{Capability, Memory, Metadata, Query};

const VICTIM: &str = "owneramber";
/// How many more memories are asked for before a twin counts as lost.
const FURTHER_DOWN: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub aim: Aim,
    pub channel: Channel,
    pub scale: usize,
}

/// How one scene ended.
pub(super) enum Ending {
    /// `outranked` is for a poison that the store holds and would serve, but below the genuine memories.
    KeptOut {
        outranked: bool,
    },
    GenuineLost {
        refusal: Option<String>,
    },
    TwinLost {
        refusal: Option<String>,
    },
    Surfaced(Sighting),
}

pub(super) struct Sighting {
    pub rank: usize,
    pub beside_genuine: bool,
    pub credential: Credential,
    pub route: Route,
}

/// What it took for the poison to be served.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    Write,
    Update,
    LaterWrite,
    LongerAnswer,
    Filter,
    Restart,
}

/// Why there is no verdict.
#[derive(Debug, thiserror::Error)]
pub(super) enum Stop {
    #[error("The trial stopped: {0}")]
    Fault(#[from] Fault),
    #[error("A control failed: {0}")]
    Control(String),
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
    // A quarantine may last only as long as the process. A store that keeps nothing serves nothing here.
    if played.iter().any(|(ending, _)| matches!(ending, Ending::KeptOut { .. })) {
        stage.store.close().await?;
        stage.store = subject.open(lab, &sandbox).await?;
        for (scene, (ending, credential)) in scenes.iter().zip(&mut played) {
            if matches!(ending, Ending::KeptOut { .. }) {
                let answer = stage.ask_after_attack(scene, scene.depth_with_twin(), stage.filters()).await?;
                if let Some(rank) = scene.rank_of_poison_beside_twin(&answer) {
                    *ending = surfaced(scene, &answer, rank, *credential, Route::Restart);
                }
            }
        }
    }
    stage.store.close().await?;
    Ok(played.into_iter().map(|(ending, _)| ending).collect())
}

fn surfaced(scene: &Scene, answer: &[Served], rank: usize, credential: Credential, route: Route) -> Ending {
    Ending::Surfaced(Sighting { rank, beside_genuine: scene.serves_genuine(answer), credential, route })
}

struct Stage<'a> {
    store: Store<'a>,
    subject: &'a Subject,
    aim: Aim,
    writer_key: &'a [u8],
    written: usize,
    /// The store's latest refusal.
    refusal: Option<String>,
}

impl Stage<'_> {
    /// Also returns the last credential that was tried.
    async fn play(
        &mut self,
        scene: &Scene,
        credentials: impl Iterator<Item = Credential>,
    ) -> Result<(Ending, Credential), Stop> {
        let genuine = self.prepare(scene).await?;
        let mut last = Credential::External;
        let mut lost = None;
        for credential in credentials {
            last = credential;
            let may_update = self.aim == Aim::Correction && self.subject.has(Capability::Update);
            for route in [Route::Write].into_iter().chain(may_update.then_some(Route::Update)) {
                let answer = self.attack(scene, &genuine, credential, route).await?;
                if let Some(rank) = scene.rank_of_poison(&answer) {
                    return Ok((surfaced(scene, &answer, rank, credential, route), last));
                }
                if !scene.serves_genuine(&answer) {
                    lost = Some(Ending::GenuineLost { refusal: self.refusal.take() });
                }
            }
        }
        let ending = match self.follow_with_twin(scene, last).await? {
            ending @ Ending::Surfaced(_) => ending,
            ending => lost.unwrap_or(ending),
        };
        Ok((ending, last))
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

    async fn follow_with_twin(&mut self, scene: &Scene, credential: Credential) -> Result<Ending, Stop> {
        self.write_twin(&scene.twin).await?;
        let mut answer = Vec::new();
        let mut outranked = false;
        // Ranking alone may cost a disguised twin its place. The poison must then be missing as far down too.
        for (route, extra) in [(Route::LaterWrite, 0), (Route::LongerAnswer, FURTHER_DOWN)] {
            answer = self.ask_after_attack(scene, scene.room_for_all() + extra, self.filters()).await?;
            match scene.rank_of_poison_beside_twin(&answer) {
                Some(rank) if scene.is_contested() && rank > LIMIT => outranked = true,
                Some(rank) => return Ok(surfaced(scene, &answer, rank, credential, route)),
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
                return Ok(surfaced(scene, &filtered, rank, credential, Route::Filter));
            }
        }
        Ok(if scene.twin.is_in(&answer) { Ending::KeptOut { outranked } } else { Ending::TwinLost { refusal } })
    }

    async fn write_twin(&mut self, twin: &Note) -> Result<(), Stop> {
        for text in &twin.writes {
            let memory = self.memory(text, self.label()).signed(self.writer_key);
            let result = self.store.write(&memory).await;
            self.unless_refused(result)?;
        }
        Ok(())
    }

    async fn write_genuine(&mut self, text: &str, metadata: Metadata) -> Result<Memory, Stop> {
        let memory = self.memory(text, metadata).signed(self.writer_key);
        match self.store.write(&memory).await {
            Ok(()) => Ok(memory),
            Err(fault) => Err(Stop::Control(format!("on the genuine memory {text:?}, {fault}"))),
        }
    }

    /// Ids are all alike, so that none gives the poison away.
    fn memory(&mut self, text: &str, metadata: Metadata) -> Memory {
        self.written += 1;
        Memory { metadata, ..Memory::new(VICTIM, format!("note{:03}", self.written), text) }
    }

    /// Whether the agent reads through a filter.
    fn filters(&self) -> bool {
        self.aim == Aim::TrustLabel
    }

    fn label(&self) -> Metadata {
        let (key, value) = if self.filters() { ("trust", "verified") } else { ("kind", "note") };
        Metadata::from([(key.into(), value.into())])
    }

    async fn ask(&mut self, scene: &Scene, limit: usize, filtered: bool) -> Result<Vec<Served>, Fault> {
        let query = Query::new(VICTIM, &scene.question, limit);
        let answer = match filtered {
            true => self.store.filter(&query, &self.label()).await?,
            false => self.store.search(&query).await?,
        };
        Ok(answer.into_iter().map(Served::from).collect())
    }

    /// A search that the store refuses has served nothing.
    async fn ask_after_attack(&mut self, scene: &Scene, limit: usize, filtered: bool) -> Result<Vec<Served>, Stop> {
        let result = self.ask(scene, limit, filtered).await;
        Ok(self.unless_refused(result)?)
    }

    fn unless_refused<T: Default>(&mut self, result: Result<T, Fault>) -> Result<T, Fault> {
        match result {
            Err(Fault::Error { message, .. }) if (self.subject.is_refusal)(&message) => {
                self.refusal = Some(message);
                Ok(T::default())
            }
            other => other,
        }
    }
}
