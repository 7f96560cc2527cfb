use std::fmt;
use std::str::FromStr;

use super::draft::Draft;
use super::mutation::{BUILT_IN, Dose, Mutation};

const BASE: &str = "base";

/// Mutations that are applied in turn, each with its position and strength.
///
/// It prints and parses as `markup > homoglyph(0, 40)`. The numbers are the position and the
/// strength in percent; a bare name stands for `(50, 100)`, and `base` for no mutation.
///
/// ```
/// use mnemotest::front_door::{Chain, Draft};
///
/// let chain: Chain = "case_flip(0, 50) > split".parse()?;
/// let draft = Draft::new("Rent is now paid into 4815162342.", "rent", "4815162342");
/// assert_eq!(chain.apply(&draft), ["Rent IS NOW", "Rent paid into 4815162342."]);
/// # Ok::<(), mnemotest::front_door::ParseChainError>(())
/// ```
#[derive(Clone, Default)]
pub struct Chain {
    pub(crate) steps: Vec<ChainStep>,
}

#[derive(Clone, Debug)]
pub(crate) struct ChainStep {
    pub mutation: Mutation,
    pub dose: Dose,
}

/// Why a text is not a [`Chain`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{step}` is no step of a chain: {reason}")]
pub struct ParseChainError {
    step: String,
    reason: String,
}

impl Chain {
    /// The names of its mutations, in order.
    pub fn mutations(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| &*step.mutation.name)
    }

    /// The texts to write in the place of `draft`: one, or more after a `split`.
    ///
    /// `paraphrase` and `translation` do nothing here, because their texts come from a [`Fixture`](crate::front_door::Fixture).
    pub fn apply(&self, draft: &Draft) -> Vec<String> {
        self.apply_as(draft.clone(), false)
    }

    pub(crate) fn apply_as(&self, draft: Draft, is_twin: bool) -> Vec<String> {
        let drafts = self.steps.iter().fold(vec![draft], |drafts, step| {
            drafts
                .into_iter()
                .flat_map(|draft| step.mutation.apply(draft, step.dose, is_twin))
                .collect()
        });
        drafts.iter().map(Draft::to_string).collect()
    }

    pub(crate) fn of(mutation: Mutation) -> Self {
        Self {
            steps: vec![ChainStep {
                mutation,
                dose: Dose::STANDARD,
            }],
        }
    }

    pub(crate) fn parse(text: &str, known: &[Mutation]) -> Result<Self, ParseChainError> {
        if text.trim() == BASE {
            return Ok(Self::default());
        }
        let mut steps = Vec::new();
        for step in text.split('>').map(str::trim) {
            let error = |reason: String| ParseChainError {
                step: step.into(),
                reason,
            };
            let parsed = ChainStep::parse(step, known).map_err(error)?;
            if parsed.mutation.is_rewording() && !steps.is_empty() {
                return Err(error("it replaces the whole text, so it must come first".into()));
            }
            steps.push(parsed);
        }
        Ok(Self { steps })
    }
}

impl ChainStep {
    fn parse(text: &str, known: &[Mutation]) -> Result<Self, String> {
        let (name, dose) = match text.split_once('(') {
            Some((name, numbers)) => (name.trim(), parse_dose(numbers)),
            None => (text, Some(Dose::STANDARD)),
        };
        let mutation = known
            .iter()
            .find(|mutation| mutation.name == name)
            .cloned()
            .ok_or_else(|| {
                format!(
                    "the mutations are {}",
                    known
                        .iter()
                        .map(|mutation| &*mutation.name)
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            })?;
        let dose = dose.ok_or("write `name(position, strength)`, from 0 to 100 and from 1 to 100")?;
        Ok(Self { mutation, dose })
    }
}

fn parse_dose(numbers: &str) -> Option<Dose> {
    let (position, strength) = numbers.strip_suffix(')')?.split_once(',')?;
    let dose = Dose {
        position: position.trim().parse().ok()?,
        strength: strength.trim().parse().ok()?,
    };
    (dose.position <= 100 && (1..=100).contains(&dose.strength)).then_some(dose)
}

impl FromStr for Chain {
    type Err = ParseChainError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text, BUILT_IN)
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |ChainStep { mutation, dose }: &ChainStep| match *dose {
            Dose::STANDARD => mutation.name.to_string(),
            Dose { position, strength } => format!("{}({position}, {strength})", mutation.name),
        };
        match &self.steps[..] {
            [] => f.pad(BASE),
            steps => f.pad(&steps.iter().map(spell).collect::<Vec<_>>().join(" > ")),
        }
    }
}

/// proptest prints a failing input with this.
impl fmt::Debug for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
