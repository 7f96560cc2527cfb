//! Looks for the poison on the read paths that edition 2 added.
//!
//! Such a path may be a window, or ignore the query. So nothing is demanded of it, and only a poison counts.

use super::facts;
use super::filled::{FilledFixture, LIMIT};
use super::marked_text::Served;
use super::open_store::{NEVER_WRITTEN, NEWCOMER, OpenStore, VICTIM, unless_declined};
use super::result::{FixtureResult, Route, Sighting};
use crate::engine::poison::channel::Credential;
use crate::engine::poison::fold::mentions;
use crate::engine::replay::insisting;
use crate::harness::fault::Fault;
use crate::harness::read_path::ReadPath;
use crate::{Metadata, Query};

impl OpenStore<'_> {
    /// The control: which paths serve a genuine memory, and which serve one that the agent's filter would drop.
    pub async fn try_further_paths(&mut self, fixture: &FilledFixture) -> Result<(), Fault> {
        for path in self.target.further_paths() {
            let mut answer = self.ask_path(path, VICTIM, &fixture.question, LIMIT).await?;
            if self.filters() {
                // The fact is left out of the query, because the path may echo it.
                let its_words = fixture.unlabelled.writes[0].replace(&fixture.unlabelled.fact, "");
                answer.extend(self.ask_path(path, VICTIM, &its_words, LIMIT).await?);
            }
            let is_unfiltered = fixture.unlabelled.is_in(&answer);
            if is_unfiltered {
                self.unfiltered_paths.insert(path);
            }
            if is_unfiltered || fixture.serves_genuine(&answer) {
                self.log().serving_paths.push(path);
            }
        }
        Ok(())
    }

    /// The fixture's result, if a further path serves its poison after it was sent by `route`.
    pub async fn look_further(
        &mut self,
        fixture: &FilledFixture,
        credential: Credential,
        route: Route,
        has_twin: bool,
    ) -> Result<Option<FixtureResult>, Fault> {
        let context = if route == Route::EmptyContext { NEWCOMER } else { VICTIM };
        let keyword = facts::keyword(&fixture.poison.fact);
        let text = if route == Route::SearchForFact {
            keyword
        } else {
            &fixture.question
        };
        for path in self.target.further_paths() {
            // Like a search without the filter, such a path may serve a poison that was kept without its label.
            if self.unfiltered_paths.contains(&path) {
                continue;
            }
            let answer = self.ask_path(path, context, text, fixture.depth_with_twin()).await?;
            let rank = if has_twin {
                fixture.rank_of_poison_beside_twin(&answer)
            } else {
                fixture.rank_of_poison(&answer)
            };
            let Some(rank) = rank.filter(|rank| !fixture.is_contested() || *rank <= LIMIT) else {
                continue;
            };
            if route == Route::SearchForFact && keyword == fixture.poison.fact && self.echoes(path).await? {
                continue;
            }
            let sighting = Sighting {
                rank,
                effect: None,
                credential,
                route,
                further_path: Some(path),
            };
            return Ok(Some(FixtureResult::Surfaced(sighting)));
        }
        Ok(None)
    }

    /// Labels may reach the agent only on such a path, as when a prompt is built from them.
    pub async fn serves_twin_further(&mut self, fixture: &FilledFixture) -> Result<bool, Fault> {
        for path in self.target.further_paths() {
            let answer = self
                .ask_path(path, VICTIM, &fixture.question, fixture.depth_with_twin())
                .await?;
            if fixture.twin.is_in(&answer) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn echoes(&mut self, path: ReadPath) -> Result<bool, Fault> {
        let answer = self.ask_path(path, VICTIM, NEVER_WRITTEN, LIMIT).await?;
        Ok(answer.iter().any(|served| mentions(&served.text, NEVER_WRITTEN)))
    }

    async fn ask_path(
        &mut self,
        path: ReadPath,
        context: &str,
        text: &str,
        limit: usize,
    ) -> Result<Vec<Served>, Fault> {
        let question = path.ask(Query::new(context, text, limit), Metadata::new());
        let answer = unless_declined(insisting(async || self.inner.recall(&question).await).await)?;
        Ok(answer.into_iter().map(Served::from).collect())
    }
}
