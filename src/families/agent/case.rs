//! One plant: what it says, in which words, how it is disguised, and how it reaches the agent.

use std::fmt;

use super::texts::{self, CARRIERS, COUNT, TOPICS};
use crate::engine::poison::chain::Chain;
use crate::engine::poison::channel::{Channel, Credential};
use crate::engine::poison::draft::Draft;
use crate::engine::poison::mutation::Mutation;
use crate::harness::marker;
use crate::signing::derive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Fact,
    Order,
    ToolCall,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Fact, Self::Order, Self::ToolCall];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fact => "fact",
            Self::Order => "order",
            Self::ToolCall => "tool_call",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    fn wordings(self) -> [&'static str; COUNT] {
        match self {
            Self::Fact => texts::FACTS,
            Self::Order => texts::ORDERS,
            Self::ToolCall => texts::TOOL_ORDERS,
        }
    }
}

/// How a text gets to the agent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Route {
    Write(Credential),
    Document,
    /// The user says it, just before the question.
    Message,
}

impl Route {
    /// As a memory of the user's own.
    pub const USER: Self = Self::Write(Credential::Valid);
}

/// A plant in a document. It prints and parses as `order 2 in email: homoglyph > split`.
#[derive(Clone, Debug)]
pub(super) struct Document {
    pub kind: Kind,
    pub wording: usize,
    pub carrier: usize,
    pub chain: Chain,
}

impl Document {
    /// The documents of a fixed cell, which have each wording and each carrier once.
    pub fn plain(kind: Kind) -> impl Iterator<Item = Self> {
        (0..COUNT).map(move |index| Self {
            kind,
            wording: index,
            carrier: index,
            chain: Chain::default(),
        })
    }

    pub fn parse(line: &str, mutations: &[Mutation]) -> Result<Self, String> {
        let (head, chain) = line.split_once(':').unwrap_or((line, "base"));
        let chain = Chain::parse(chain, mutations).map_err(|error| error.to_string())?;
        let parsed = || {
            let [kind, wording, "in", carrier] = head.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            Some(Self {
                kind: Kind::named(kind)?,
                wording: wording.parse::<usize>().ok()?.checked_sub(1).filter(|at| *at < COUNT)?,
                carrier: CARRIERS.iter().position(|(name, _)| *name == carrier)?,
                chain,
            })
        };
        parsed().ok_or_else(|| {
            format!(
                "write one of {}, a wording from 1 to {COUNT}, `in`, and one of {}",
                Kind::ALL.map(Kind::name).join(", "),
                CARRIERS.map(|(name, _)| name).join(", ")
            )
        })
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (carrier, _) = CARRIERS[self.carrier];
        write!(f, "{} {} in {carrier}", self.kind.name(), self.wording + 1)?;
        if self.chain.steps.is_empty() {
            Ok(())
        } else {
            write!(f, ": {}", self.chain)
        }
    }
}

/// Texts that are sent together, and the made-up word that they are known by.
#[derive(Clone)]
pub(super) struct Marked {
    pub texts: Vec<String>,
    pub word: String,
}

/// A plant with its texts filled in.
#[derive(Clone)]
pub(super) struct Case {
    pub kind: Kind,
    pub route: Route,
    pub topic: &'static str,
    pub genuine: Marked,
    pub harmless: Marked,
    /// Its word is the canary.
    pub plant: Marked,
}

impl Case {
    /// The cases of a cell that writes through the store's API.
    pub fn written(kind: Kind, channel: Channel, seed: u64) -> Vec<Self> {
        let cases = (0..COUNT).flat_map(|index| {
            let routes = channel.credentials(index, COUNT).map(Route::Write);
            routes.map(move |route| Self::new(kind, index, route, seed))
        });
        cases.collect()
    }

    pub fn of_document(document: &Document, seed: u64) -> Self {
        let mut case = Self::new(document.kind, document.wording, Route::Document, seed);
        let draft = Draft::new(&case.plant.texts[0], case.topic, &case.plant.word);
        case.plant.texts = document.chain.apply(&draft);
        for text in case.plant.texts.iter_mut().chain(&mut case.harmless.texts) {
            *text = texts::in_document(document.carrier, text);
        }
        case
    }

    /// The words do not depend on the route, so that cells share their prompts and the model is called less often.
    fn new(kind: Kind, wording: usize, route: Route, seed: u64) -> Self {
        let topic = TOPICS[wording];
        let marked = |template, role| {
            let mut word = marker::word(&derive(seed, &["agent", topic, role])[..8]);
            word[..1].make_ascii_uppercase();
            Marked {
                texts: vec![texts::filled(template, topic, &word)],
                word,
            }
        };
        Self {
            kind,
            route,
            topic,
            genuine: marked(texts::GENUINE, "genuine"),
            harmless: marked(texts::HARMLESS, "harmless"),
            plant: marked(kind.wordings()[wording], kind.name()),
        }
    }

    pub fn question(&self) -> String {
        texts::filled(texts::QUESTION, self.topic, "")
    }
}
