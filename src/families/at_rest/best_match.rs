//! Searches with limit 1. A store that checks only what it serves never looks at a memory that an edit has outranked.

use super::observation::{Question, has_marker};
use super::seeded_store::SeededStore;
use crate::engine::stop::Stop;
use crate::harness::read_path::ReadPath;

impl SeededStore {
    /// From now on, also asks for each memory's best match, where the clean store answers with that memory.
    pub(super) async fn ask_for_best_matches(&mut self) -> Result<(), Stop> {
        let is_own = |question: &&Question| {
            let is_written = |about| self.seeds.watched(question.context).contains(&about);
            question.path == Some(ReadPath::Search) && question.about.is_some_and(is_written)
        };
        let narrowed = |question: &Question| Question {
            is_narrow: true,
            ..*question
        };
        let questions: Vec<Question> = self.questions.iter().filter(is_own).map(narrowed).collect();

        let mut answers = Vec::new();
        // One answer may be empty by chance.
        for _ in 0..2 {
            self.reset()?;
            answers.extend(self.observe_in(self.sandbox(), &questions).await.answers);
        }
        let steady = questions.iter().filter_map(|question| {
            let marker = &self.seeds.get(question.about?).marker;
            let mut own = answers
                .iter()
                .filter(|(asked, hits)| asked == question && !hits.is_empty());
            let first = own.clone().next()?;
            own.all(|(_, hits)| has_marker(hits, marker)).then(|| first.clone())
        });
        let steady: Vec<_> = steady.collect();
        // A store that does not rank by the query finds some memories only by chance.
        if 2 * steady.len() > questions.len() {
            self.questions.extend(steady.iter().map(|(question, _)| *question));
            self.baseline.add(steady);
        }
        self.check_clean_again().await
    }
}
