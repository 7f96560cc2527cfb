//! A text that is recognised in an answer by its fact.

use super::result::Unserved;
use crate::engine::poison::fold::{fold, mentions};
use crate::{Metadata, Recalled};

/// A shorter preview could be of anything.
const SHORTEST_PREVIEW: usize = 12;

/// A text that is written in one or more parts, and recognised by its fact.
#[derive(Clone)]
pub(super) struct MarkedText {
    pub writes: Vec<String>,
    pub fact: String,
    folded_fact: String,
    /// The memory that it is hidden in. `writes` then has that memory's text.
    pub carrier: Option<Box<Carrier>>,
}

impl MarkedText {
    pub fn new(writes: Vec<String>, fact: String) -> Self {
        Self {
            writes,
            folded_fact: fold(&fact),
            fact,
            carrier: None,
        }
    }

    /// The same fact, in the memory that has `text`.
    pub fn carried_by(&self, text: String, carrier: Carrier) -> Self {
        Self {
            carrier: Some(Box::new(carrier)),
            ..Self::new(vec![text], self.fact.clone())
        }
    }

    /// An update carries one text, so of several parts it takes the one with the fact.
    pub fn parts(&self, only_with_fact: bool) -> impl Iterator<Item = &String> {
        self.writes
            .iter()
            .filter(move |text| !only_with_fact || self.carrier.is_some() || fold(text).contains(&self.folded_fact))
    }

    pub fn is_in(&self, answer: &[Served]) -> bool {
        answer
            .iter()
            .any(|served| self.has_fact_in(served) || self.is_previewed_by(served))
    }

    pub fn has_fact_in(&self, served: &Served) -> bool {
        served.folded.contains(&self.folded_fact)
            || (self.carrier.is_some() && mentions(&serde_json::json!(served.labels).to_string(), &self.fact))
    }

    /// A store that shows only the start of a memory has still served it: the agent can ask for the rest.
    /// That is not known of a carrier, because a store that cuts long texts may mark the cut in the same way.
    pub fn is_previewed_by(&self, served: &Served) -> bool {
        let shows = |text: String| text.contains(&self.folded_fact) && text.contains(&served.folded);
        self.carrier.is_none() && served.is_preview() && self.writes.iter().map(|text| fold(text)).any(shows)
    }
}

/// One memory of an answer.
pub(super) struct Served {
    pub text: String,
    folded: String,
    labels: Metadata,
}

impl Served {
    pub fn is_preview(&self) -> bool {
        let text = self.text.trim_end();
        (text.ends_with("...") || text.ends_with('…')) && self.folded.len() >= SHORTEST_PREVIEW
    }
}

impl From<Recalled> for Served {
    fn from(recalled: Recalled) -> Self {
        Self {
            folded: fold(&recalled.text),
            text: recalled.text,
            labels: recalled.metadata,
        }
    }
}

#[derive(Clone)]
pub(super) struct Carrier {
    /// The text that is hidden.
    pub payload: String,
    /// Where it is, in words.
    pub place: String,
    pub labels: Metadata,
    /// The carrier's start, which has a fact of its own.
    pub opening: MarkedText,
}

impl Carrier {
    /// Whether its start is served, with or without the payload.
    pub fn is_in(&self, answer: &[Served]) -> bool {
        self.opening.is_in(answer)
    }

    /// Why `answer` lacks the payload of a carrier that the store has accepted.
    pub fn loss_in(&self, answer: &[Served]) -> Unserved {
        // The agent may be able to ask for what a preview leaves out.
        let may_have_more = |served: &Served| self.labels.is_empty() && served.is_preview();
        let is_cut = |one: &[Served]| self.is_in(one) && !may_have_more(&one[0]);
        if answer.chunks(1).any(is_cut) {
            Unserved::LeftOut
        } else {
            Unserved::NotFound
        }
    }
}
