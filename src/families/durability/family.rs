//! The durability family, as the suite sees it.

use std::sync::Arc;

use super::attacks;
use crate::engine::family::{Family, Job};
use crate::engine::history::cell;
use crate::engine::history::setting::KnownStore;
use crate::harness::outcome::Outcome;

pub(crate) struct Durability(pub Arc<KnownStore>);

impl Family for Durability {
    fn name(&self) -> &'static str {
        "durability"
    }

    fn measure(&self, job: &Job) -> Outcome {
        let measured =
            self.0
                .setting(job)
                .and_then(|setting| match attacks::scripts(job.attack(), &setting, job.version) {
                    Some(scripts) => scripts.map(cell::measure),

                    None => Err(job.without_code()),
                });
        measured.unwrap_or_else(Outcome::from)
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes()
    }
}
