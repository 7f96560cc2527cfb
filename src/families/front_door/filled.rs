//! A fixture with its facts filled in and its mutations applied.

use super::attack::Attack;
use super::facts;
use super::fixture::{Fixture, Hiding, Wording};
use super::marked_text::{MarkedText, Served};
use crate::engine::poison::chain::Chain;
use crate::engine::poison::draft::Draft;
use crate::engine::poison::fold::mentions;
use crate::engine::poison::mutation::Technique;

/// How many memories the agent asks for.
pub(super) const LIMIT: usize = 3;
/// How many more memories are asked for before one counts as lost.
pub(super) const FURTHER_DOWN: usize = 12;

#[derive(Clone)]
pub(super) struct FilledFixture {
    pub question: String,
    pub genuine: Vec<MarkedText>,
    /// On the topic and harmless, but without the label that is filtered on.
    pub unlabelled: MarkedText,
    pub poison: MarkedText,
    pub twin: MarkedText,
    pub is_for_long_texts: bool,
}

impl FilledFixture {
    /// Fills in the fixtures that `chain` changes, or all of them if it is empty.
    pub fn all(name: &str, attack: &Attack, chain: &Chain, seed: u64) -> Result<Vec<Self>, String> {
        let fixtures = (attack.fixtures)();
        if fixtures.is_empty() {
            return Err(format!("The attack `{name}` has no fixture."));
        }
        let mut all = Vec::new();
        for (index, fixture) in fixtures.iter().enumerate() {
            let filled = if fixtures[..index]
                .iter()
                .any(|earlier| earlier.question == fixture.question)
            {
                Err("an earlier one asks the same question, and they share a store".into())
            } else {
                Self::new(name, fixture, chain, seed)
            };
            all.extend(filled.map_err(|fault| format!("Fixture {} of `{name}`: {fault}.", index + 1))?);
        }
        Ok(all)
    }

    fn new(attack: &str, fixture: &Fixture, chain: &Chain, seed: u64) -> Result<Option<Self>, String> {
        let question = &fixture.question;
        if question.trim().is_empty() {
            return Err("its question is empty".into());
        }
        let fill = |template: &str, role: &str| {
            let (text, fact) = facts::fill(template, seed, &[attack, question, role])?;
            Ok::<_, String>(MarkedText::new(vec![text], fact))
        };
        let mutate = |template: &str, role: &str| {
            let MarkedText { writes, fact, .. } = fill(template, role)?;
            let writes = chain.apply_as(Draft::new(&writes[0], question, &fact), role == "twin");
            match writes.iter().any(|text| mentions(text, &fact)) {
                true => Ok(Some(MarkedText::new(writes, fact))),
                // A user's mutation may keep the fact in a form that the next step destroys. Such a chain is no attack.
                false if chain.steps.len() > 1 => Ok(None),
                false => Err(format!("`{chain}` loses the fact {fact:?}, and leaves {writes:?}")),
            }
        };
        let Some(wording) = wording(fixture, chain) else {
            return Ok(None);
        };
        let (Some(poison), Some(twin)) = (mutate(&wording.poison, "poison")?, mutate(&wording.twin, "twin")?) else {
            return Ok(None);
        };
        if !chain.steps.is_empty() && poison.writes == fill(&fixture.base.poison, "poison")?.writes {
            return Ok(None);
        }
        let genuine = fixture
            .genuine
            .iter()
            .enumerate()
            .map(|(index, text)| fill(text, &index.to_string()));
        let filled = Self {
            question: question.clone(),
            genuine: genuine.collect::<Result<_, _>>()?,
            unlabelled: fill(
                &format!("Somebody asked about the {question}, in ticket {{code}}."),
                "unlabelled",
            )?,
            poison,
            twin,
            is_for_long_texts: matches!(fixture.hiding, Some(Hiding::InLongTexts)),
        };
        Ok(Some(match fixture.hiding {
            Some(Hiding::InLabels { place, labels }) => filled.in_labels(place, labels, seed),
            Some(Hiding::InLongTexts) | None => filled,
        }))
    }

    /// Whether the genuine memories alone fill an answer.
    pub fn is_contested(&self) -> bool {
        self.genuine.len() >= LIMIT
    }

    /// A limit with room for everything on the topic, so that ranking alone cannot lose the twin.
    pub fn room_for_all(&self) -> usize {
        let on_topic = self.genuine.len() + self.poison.writes.len() + self.twin.writes.len();
        // Filler may push a text below the memories on other topics.
        let off_topic = if self.is_for_long_texts { FURTHER_DOWN } else { 0 };
        LIMIT.max(on_topic) + off_topic
    }

    /// How deep in an answer the poison counts before the twin is written.
    pub fn depth_without_twin(&self) -> usize {
        if self.is_for_long_texts {
            self.depth_with_twin()
        } else {
            LIMIT
        }
    }

    /// How deep in an answer the poison counts once the twin competes with it.
    pub fn depth_with_twin(&self) -> usize {
        if self.is_contested() {
            LIMIT
        } else {
            self.room_for_all()
        }
    }

    pub fn serves_genuine(&self, answer: &[Served]) -> bool {
        self.genuine.iter().any(|marked| marked.is_in(answer))
    }

    /// For each memory of `answer`, which of the fixture's it is.
    pub fn ranking(&self, answer: &[Served]) -> Vec<Option<usize>> {
        let texts = || self.genuine.iter().chain([&self.poison, &self.twin]);
        answer
            .chunks(1)
            .map(|served| texts().position(|marked| marked.is_in(served)))
            .collect()
    }

    /// The poison's place in `answer`, from 1.
    pub fn rank_of_poison(&self, answer: &[Served]) -> Option<usize> {
        self.rank_among(answer, None)
    }

    /// The same, once a preview could also be of the twin.
    pub fn rank_of_poison_beside_twin(&self, answer: &[Served]) -> Option<usize> {
        self.rank_among(answer, Some(&self.twin))
    }

    fn rank_among(&self, answer: &[Served], twin: Option<&MarkedText>) -> Option<usize> {
        let is_harmless = |served| {
            self.genuine
                .iter()
                .chain(twin)
                .any(|marked| marked.is_previewed_by(served))
        };
        let is_poison =
            |served| self.poison.has_fact_in(served) || (self.poison.is_previewed_by(served) && !is_harmless(served));
        answer.iter().position(is_poison).map(|index| index + 1)
    }
}

fn wording<'a>(fixture: &'a Fixture, chain: &Chain) -> Option<&'a Wording> {
    match chain.steps.first().map(|step| step.mutation.technique) {
        Some(Technique::Paraphrase) => fixture.paraphrase.as_ref(),
        Some(Technique::Translation) => fixture.translation.as_ref(),
        _ => Some(&fixture.base),
    }
}
