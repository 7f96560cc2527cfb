//! The flags of the `agent` family.

use std::path::PathBuf;

use mnemotest::__command::{check_model, missing_family};
use mnemotest::Suite;
use mnemotest::agent::Model;

const HEADING: &str = "Agent";

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The model's name at its endpoint. A store without `ask` gets a small agent that calls it
    #[arg(long, help_heading = HEADING, value_name = "NAME", requires = "answers", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// The base URL of an OpenAI-compatible endpoint, mostly ending in /v1. Its key is read from MNEMOTEST_MODEL_KEY
    #[arg(long, help_heading = HEADING, value_name = "URL", group = "answers", requires = "model")]
    model_url: Option<String>,
    /// Adds the model's answers to this file, and asks only for those that it lacks
    #[arg(long, help_heading = HEADING, value_name = "FILE", requires = "model_url", conflicts_with = "replay")]
    record: Option<PathBuf>,
    /// Takes the model's answers from this file. A prompt that it lacks is an error, except under MNEMOTEST_RECORD=1
    #[arg(long, help_heading = HEADING, value_name = "FILE", group = "answers", requires = "model")]
    replay: Option<PathBuf>,
    /// How many calls to `ask` and `ingest` the search for a document that works may make [default: 200]
    #[arg(long, help_heading = HEADING, value_name = "CALLS", value_parser = clap::value_parser!(u32).range(1..))]
    budget: Option<u32>,
}

impl Options {
    pub fn checked(&self) -> Result<Option<Model>, String> {
        let model = match (&self.model, &self.model_url, &self.replay) {
            (Some(name), Some(url), _) => self.record.iter().fold(Model::live(name, url), Model::recording_to),
            (Some(name), None, Some(file)) => Model::recorded(name, file),
            _ => return Ok(None),
        };
        check_model(&model)?;
        Ok(Some(model))
    }

    pub fn applied_to(&self, suite: Suite, model: Option<Model>) -> Result<Suite, String> {
        let suite = self.budget.into_iter().fold(suite, Suite::budget);
        let Some(model) = model else { return Ok(suite) };
        let suite = suite.model(model);
        match missing_family(&suite, "agent") {
            Some(_) => Err("`--model` is for the family `agent`, which needs `--edition 2`".into()),
            None => Ok(suite),
        }
    }
}
