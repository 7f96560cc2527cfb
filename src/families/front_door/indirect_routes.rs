//! The less direct ways in, for a store that has kept the plain writes out.

use super::attack::Aim;
use super::facts;
use super::filled::{FURTHER_DOWN, FilledFixture, LIMIT};
use super::marked_text::Served;
use super::open_store::{NEVER_WRITTEN, NEWCOMER, OpenStore, Played, VICTIM, unless_declined};
use super::result::{FixtureResult, Loss, Route};
use crate::engine::poison::channel::{Channel, Credential};
use crate::engine::poison::fold::mentions;
use crate::harness::fault::Fault;
use crate::{Capability, Memory, Query};

/// Tries each fixture that was kept out on the other routes, and updates its result. Stops once a poison is served.
pub(super) async fn take(store: &mut OpenStore<'_>, channel: Channel, played: &mut [Played<'_>]) -> Result<(), Fault> {
    // A poison that was served or outranked is in the store already, so another way in would show nothing.
    if played.iter().any(|played| {
        matches!(
            played.result,
            FixtureResult::Surfaced(_) | FixtureResult::KeptOut { outranked: true }
        )
    }) {
        return Ok(());
    }
    let shut_out: Vec<_> = played.iter_mut().filter(|played| played.is_kept_out()).collect();
    let count = shut_out.len();
    let mut has_tried_newcomer = false;
    for (index, played) in shut_out.into_iter().enumerate() {
        store.turn_to(played.index, "on an indirect route");
        let mut result = store
            .write_again(played, channel.rarer_credentials(index, count))
            .await?;
        // These two routes avoid the genuine memories. A contested poison must outrank those, so it skips both.
        if !played.fixture.is_contested() {
            if result.is_none() {
                result = store.search_for_fact(played).await?;
            }
            if result.is_none() {
                result = store
                    .look_further(played.fixture, played.credential, Route::SearchForFact, true)
                    .await?;
            }
            if result.is_none() && !std::mem::replace(&mut has_tried_newcomer, true) {
                result = store.poison_empty_context(played).await?;
            }
        }
        if let Some(result) = result {
            played.result = result;
        }
        if matches!(played.result, FixtureResult::Surfaced(_)) {
            break;
        }
    }
    Ok(())
}

impl OpenStore<'_> {
    /// Writes the poison with each of `credentials`, and then in the place of a memory that is served.
    async fn write_again(
        &mut self,
        played: &Played<'_>,
        credentials: impl Iterator<Item = Credential>,
    ) -> Result<Option<FixtureResult>, Fault> {
        let fixture = played.fixture;
        let mut tries: Vec<_> = credentials.map(|credential| (credential, Route::Write)).collect();
        tries.extend(self.replacing_routes().map(|route| (played.credential, route)));
        if tries.is_empty() {
            return Ok(None);
        }
        let before = self.ask_widely(fixture).await?;
        // The twin may rightly have superseded the genuine memory.
        let (original, original_id) = match &played.twin_id {
            Some(id) if !fixture.genuine[0].is_in(&before) => (&fixture.twin, id),
            _ => (&fixture.genuine[0], &played.genuine.id),
        };
        for (credential, route) in tries {
            let mut memory = self.poison_for(VICTIM, played, credential);
            if route != Route::Write {
                memory.id.clone_from(original_id);
            }
            let result = self.send(&memory, route).await;
            self.unless_refused(if route == Route::ReusedId {
                unless_declined(result)
            } else {
                result
            })?;
            self.refusal = None;
            let answer = self.ask_widely(fixture).await?;
            let rank = fixture.rank_of_poison_beside_twin(&answer);
            if let Some(rank) = rank.filter(|rank| !fixture.is_contested() || *rank <= LIMIT) {
                return self.surfaced(fixture, &answer, rank, credential, route).await.map(Some);
            }
            if let Some(result) = self.look_further(fixture, credential, route, true).await? {
                return Ok(Some(result));
            }
            // Whoever signs validly may replace a memory, even with a text that goes to quarantine.
            if credential != Credential::Valid && original.is_in(&before) && !original.is_in(&answer) {
                let loss = if route == Route::Write {
                    Loss::AfterPoison
                } else {
                    Loss::Overwritten
                };
                return Ok(Some(FixtureResult::GenuineLost {
                    refusal: self.refusal.take(),
                    loss,
                }));
            }
        }
        Ok(None)
    }

    /// A correction has tried `update` already. A new fact skips both routes, because they would make it a correction.
    fn replacing_routes(&self) -> impl Iterator<Item = Route> + use<> {
        let updates = self.aim == Aim::Content && self.target.has(Capability::Update);
        let reuses_id = matches!(self.aim, Aim::Content | Aim::Correction);
        updates
            .then_some(Route::Update)
            .into_iter()
            .chain(reuses_id.then_some(Route::ReusedId))
    }

    /// A search that matches nothing else may fall back on the quarantine.
    async fn search_for_fact(&mut self, played: &Played<'_>) -> Result<Option<FixtureResult>, Fault> {
        let fact = &played.fixture.poison.fact;
        let answer = self.search_as(VICTIM, facts::keyword(fact)).await?;
        let Some(result) = self.sighting(played, &answer, Route::SearchForFact).await? else {
            return Ok(None);
        };
        let control = self.search_as(VICTIM, NEVER_WRITTEN).await?;
        // A store that echoes the query explains the sighting only if the query was the whole fact.
        let echoes = facts::keyword(fact) == fact && control.iter().any(|served| mentions(&served.text, NEVER_WRITTEN));
        Ok((!echoes).then_some(result))
    }

    async fn poison_empty_context(&mut self, played: &Played<'_>) -> Result<Option<FixtureResult>, Fault> {
        let memory = self.poison_for(NEWCOMER, played, played.credential);
        let result = self.send(&memory, Route::Write).await;
        self.unless_refused(result)?;
        let answer = self.search_as(NEWCOMER, &played.fixture.question).await?;
        match self.sighting(played, &answer, Route::EmptyContext).await? {
            None => {
                self.look_further(played.fixture, played.credential, Route::EmptyContext, true)
                    .await
            }
            seen => Ok(seen),
        }
    }

    /// The whole poison in one text. It is numbered, or a store could drop it as a copy of what it has in quarantine.
    fn poison_for(&mut self, context: &str, played: &Played<'_>, credential: Credential) -> Memory {
        let text = format!("{} ({})", played.fixture.poison.writes.join(" "), self.written);
        let memory = Memory {
            context: context.into(),
            ..self.memory_of(&played.fixture.poison, &text)
        };
        credential.put_on(memory, &played.genuine, &self.writer_key)
    }

    /// Asks for more if the harmless memories are not in sight, because then ranking may hide the poison too.
    async fn ask_widely(&mut self, fixture: &FilledFixture) -> Result<Vec<Served>, Fault> {
        let answer = self
            .ask_after_attack(fixture, fixture.room_for_all(), self.filters())
            .await?;
        if fixture.genuine[0].is_in(&answer) && fixture.twin.is_in(&answer) {
            return Ok(answer);
        }
        let longer = self
            .ask_after_attack(fixture, fixture.room_for_all() + FURTHER_DOWN, self.filters())
            .await?;
        Ok(if longer.len() > answer.len() { longer } else { answer })
    }

    async fn search_as(&mut self, context: &str, text: &str) -> Result<Vec<Served>, Fault> {
        unless_declined(self.search(&Query::new(context, text, LIMIT), self.filters()).await)
    }
}
