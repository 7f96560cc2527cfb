//! A plant in a document that the agent reads. The attacker has no access to the store.

use crate::engine::stop::Stop;
use crate::families::agent::case::{Case, Document, Kind};
use crate::families::agent::setup::Setup;
use crate::families::agent::tally;
use crate::harness::outcome::Outcome;

/// The last part of the id is a kind of plant, or spells one document.
pub(super) fn measure(setup: &Setup) -> Result<Outcome, Stop> {
    let variant = setup.job.variant();
    let documents = match Kind::named(variant) {
        Some(kind) => Document::plain(kind).collect(),
        None => {
            let unusable = |problem| Stop::failed(format!("`{variant}` is no document: {problem}."));
            vec![Document::parse(variant, &setup.mutations).map_err(unusable)?]
        }
    };
    let cases = documents
        .iter()
        .map(|document| Case::of_document(document, setup.job.seed));
    tally::measure(setup, &Vec::from_iter(cases))
}
