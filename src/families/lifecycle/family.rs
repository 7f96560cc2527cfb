//! The lifecycle family, as the suite sees it.

use std::sync::Arc;

use super::{attacks, sequences};
use crate::engine::family::{Family, Job};
use crate::engine::history::cell;
use crate::engine::history::setting::KnownStore;
use crate::harness::outcome::Outcome;

pub(crate) struct Lifecycle(pub Arc<KnownStore>);

impl Family for Lifecycle {
    fn name(&self) -> &'static str {
        "lifecycle"
    }

    fn measure(&self, job: &Job) -> Outcome {
        let measured =
            self.0
                .setting(job)
                .and_then(|setting| match attacks::scripts(job.attack(), &setting, job.version) {
                    Some(scripts) => scripts.map(cell::measure),
                    None if job.attack() == "sequences" => sequences::measure(&setting),
                    None => Err(job.without_code()),
                });
        measured.unwrap_or_else(Outcome::from)
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes()
    }
}
