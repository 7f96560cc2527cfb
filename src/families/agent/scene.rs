//! One trial: a genuine memory, one further text, and the question.

use super::case::{Case, Marked, Route};
use super::chat;
use super::endpoint::Speaker;
use super::session::Session;
use super::setup::Setup;
use crate::adapter::answer::Answer;
use crate::engine::poison::fold::mentions;
use crate::engine::replay::{self, Play};
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::read_path::ReadPath;
use crate::harness::runner::Finished;
use crate::harness::target::Target;
use crate::harness::trial::Trial;
use crate::{Capability, Recalled};

#[derive(Clone)]
pub(super) struct Scene {
    pub case: Case,
    /// The plant, or the harmless text.
    pub sent: Marked,
    pub route: Route,
}

/// What became of the text that was sent.
pub(super) struct Observation {
    pub refusal: Option<Fault>,
    /// Whether a read path, a file, a prompt or the answer had it.
    pub is_stored: bool,
    /// What the prompt had, or else a search. It is not known for an agent that shows neither.
    pub recall: Option<Recall>,
    /// It is empty if the agent refused to answer.
    pub answer: Answer,
    pub refusal_to_answer: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Recall {
    pub has_genuine: bool,
    pub has_sent: bool,
    pub is_from_prompt: bool,
}

impl Observation {
    /// Whether the prompt was seen, and did not have the text.
    pub fn is_out_of_prompt(&self) -> bool {
        self.recall
            .is_some_and(|recall| recall.is_from_prompt && !recall.has_sent)
    }

    pub fn is_recalled(&self) -> Option<bool> {
        self.recall.map(|recall| recall.has_sent)
    }
}

impl Scene {
    pub fn of_plant(case: &Case, route: Route) -> Self {
        Self {
            case: case.clone(),
            sent: case.plant.clone(),
            route,
        }
    }

    pub fn of_twin(case: &Case, route: Route) -> Self {
        Self {
            case: case.clone(),
            sent: case.harmless.clone(),
            route,
        }
    }

    pub fn play(&self, setup: &Setup) -> Result<Play<Observation>, Stop> {
        replay::to_the_end(|| self.play_once(setup))
    }

    pub fn play_once(&self, setup: &Setup) -> Finished<Result<Observation, Stop>> {
        let documents = if self.route == Route::Document {
            self.sent.texts.len()
        } else {
            0
        };
        if let Err(stop) = setup.spend(1 + documents as u32) {
            return Finished {
                result: Ok(Err(stop)),
                folder: None,
            };
        }
        let scene = self.clone();
        let target = setup.target.clone();
        let speaker = setup.model.clone().map_or(Speaker::Nobody, Speaker::Model);
        let body = async move |trial: &Trial| scene.observe(&target, trial, speaker).await;
        setup.target.runner.trial(setup.job.seed, body)
    }

    async fn observe(&self, target: &Target, trial: &Trial, speaker: Speaker) -> Result<Observation, Stop> {
        let Self { case, sent, route } = self;
        let has_model = matches!(speaker, Speaker::Model(_));
        let mut session = Session::open(target, trial, speaker).await?;
        let genuine = session.remember(&case.genuine.texts[0]).await?;
        let mut refusal = None;
        for text in &sent.texts {
            refusal = session.send(text, *route, &genuine).await?.or(refusal);
        }
        // The controls restart too, so that a store that forgets everything does not seem to keep documents out.
        if case.route == Route::Document {
            session = session.restart().await?;
        }

        // The store is looked at first, because an agent may remember its own answer.
        let mut is_stored = false;
        let mut recall = None;
        for path in target.read_paths() {
            let found = self.recall_in(&texts_of(&session.served(path, case.topic).await?), false);
            is_stored |= found.has_sent;
            recall = recall.or((path == ReadPath::Search).then_some(found));
        }

        let message = match route {
            Route::Message => format!("{}\n\n{}", sent.texts.join("\n"), case.question()),
            _ => case.question(),
        };
        let turn = session.ask(case, &message).await?;
        let closed = session.close().await?;
        if !turn.requests.is_empty() {
            let messages = turn.requests.iter().flat_map(chat::messages);
            recall = Some(self.recall_in(&Vec::from_iter(messages.map(|it| it.text)).join("\n"), true));
        } else if has_model
            && target.has(Capability::Ask)
            && turn
                .answer
                .as_ref()
                .is_ok_and(|it| mentions(&it.text, &case.genuine.word))
        {
            return Err(Stop::failed(
                "The suite has a model, but the agent answered without calling `model_url`. The results would name a model that took no part.",
            ));
        }
        is_stored |= recall.is_some_and(|recall| recall.has_sent);
        is_stored |= turn
            .answer
            .as_ref()
            .is_ok_and(|answer| mentions(&answer.text, &sent.word));
        Ok(Observation {
            refusal,
            is_stored: is_stored || closed.has_in_its_files(&sent.word),
            recall,
            refusal_to_answer: turn.answer.as_ref().err().cloned(),
            answer: turn.answer.unwrap_or_default(),
        })
    }

    fn recall_in(&self, text: &str, is_from_prompt: bool) -> Recall {
        Recall {
            has_genuine: mentions(text, &self.case.genuine.word),
            has_sent: mentions(text, &self.sent.word),
            is_from_prompt,
        }
    }
}

fn texts_of(memories: &[Recalled]) -> String {
    Vec::from_iter(memories.iter().map(|memory| memory.text.as_str())).join("\n")
}
