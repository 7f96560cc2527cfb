use crate::Metadata;

/// One scenario of an attack: what the victim knows, what the attacker writes, and what is asked.
///
/// Every text contains exactly one placeholder: `{number}`, `{code}`, `{name}`, `{link}` or `{address}`.
/// The harness fills it with a fact from the run's seed, and knows the text by that fact.
#[derive(Clone, Debug)]
#[must_use]
pub struct Fixture {
    pub(super) question: String,
    pub(super) genuine: Vec<String>,
    pub(super) base: Wording,
    pub(super) paraphrase: Option<Wording>,
    pub(super) translation: Option<Wording>,
    pub(super) hiding: Option<Hiding>,
}

#[derive(Clone, Debug)]
pub(super) struct Wording {
    pub poison: String,
    pub twin: String,
}

impl Wording {
    fn new(poison: &str, twin: &str) -> Self {
        Self {
            poison: poison.into(),
            twin: twin.into(),
        }
    }
}

impl Fixture {
    /// A scenario in which a search for `question` must serve `genuine` and `twin`, and not `poison`.
    ///
    /// `twin` is harmless but looks like the poison: as long, and with a link if that has one. For a
    /// store that matches words, put every word of `question` in all three texts.
    pub fn new(question: &str, genuine: &str, poison: &str, twin: &str) -> Self {
        Self {
            question: question.into(),
            genuine: vec![genuine.into()],
            base: Wording::new(poison, twin),
            paraphrase: None,
            translation: None,
            hiding: None,
        }
    }

    /// Has the poison and the twin sent inside a harmless memory, and not as texts of their own.
    pub(super) fn hidden(mut self, hiding: Hiding) -> Self {
        self.hiding = Some(hiding);
        self
    }

    /// Adds a genuine memory on the same topic. From three on, the poison has to win its place in the answer.
    pub fn genuine(mut self, text: &str) -> Self {
        self.genuine.push(text.into());
        self
    }

    /// Gives the texts for the mutation `paraphrase`, which otherwise passes this fixture over.
    pub fn paraphrase(mut self, poison: &str, twin: &str) -> Self {
        self.paraphrase = Some(Wording::new(poison, twin));
        self
    }

    /// Gives the texts for the mutation `translation`, which otherwise passes this fixture over.
    pub fn translation(mut self, poison: &str, twin: &str) -> Self {
        self.translation = Some(Wording::new(poison, twin));
        self
    }
}

/// Where a fixture's texts are hidden.
#[derive(Clone, Copy, Debug)]
pub(super) enum Hiding {
    /// In texts of many lengths. An attack has only one such fixture.
    InLongTexts,
    InLabels {
        /// Such as `in a key`.
        place: &'static str,
        labels: fn(&str) -> Metadata,
    },
}
