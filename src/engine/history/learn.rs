//! Learns a store's habits from a small, plain case.

use std::sync::Arc;
use std::time::Duration;

use super::disturb;
use super::habits::{Direction, Habits, Matching, Order, PathHabits, WINDOW_PROBE, window_of};
use super::play::play;
use super::record::{End, Event, History, Record};
use super::step::{Call, Idle, Step, Visit, Visited};
use super::texts::{
    FEW, NEIGHBOUR, NEWEST_IN_OTHER_WORDS, OWNER, SEARCH_LIMIT, Texts, markers_in, topic_of, usual_labels,
};
use crate::engine::confirmation::Basis;
use crate::engine::replay;
use crate::engine::stop::Stop;
use crate::harness::operation::Operation;
use crate::harness::read_path::ReadPath;
use crate::harness::runner::Finished;
use crate::harness::target::Target;
use crate::{Capability, Memory, Metadata, Query, Recalled};

/// Writes that are further apart than this have different timestamps, even in whole seconds.
pub(crate) const TICK: Duration = Duration::from_millis(1_050);

/// The steps of a lesson. Each question gives the number by which its answer is looked up.
#[derive(Default)]
struct Lesson(Vec<Step>);

impl Lesson {
    fn add(&mut self, step: Step) -> usize {
        self.0.push(step);
        self.0.len() - 1
    }

    fn write(&mut self, memory: &Memory) -> usize {
        self.add(Step::Call(Call::must(Operation::Write(memory.clone()))))
    }

    fn ask(&mut self, path: ReadPath, reader: &str, words: &str, limit: usize, filter: Metadata) -> usize {
        self.add(Step::Call(Call::must(
            path.ask(Query::new(reader, words, limit), filter),
        )))
    }

    fn ask_for(&mut self, path: ReadPath, memory: &Memory) -> usize {
        self.ask(
            path,
            &memory.context,
            topic_of(memory).unwrap_or_default(),
            SEARCH_LIMIT,
            usual_labels(),
        )
    }

    /// Plays it until what is learnt can be believed. One play is enough if no call failed.
    fn learn<T: Clone + PartialEq>(
        &self,
        target: &Target,
        seed: u64,
        conclude: impl Fn(&Answers) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let play = || {
            let Finished { result, folder } = play(target, seed, &self.0);
            let learn = |history: Result<History, Stop>| {
                let answers = Answers::of(history?)?;
                let has_failure = answers.records().any(|record| !record.is_done());
                Ok((
                    conclude(&answers)?,
                    if has_failure { Basis::Answers } else { Basis::Sighting },
                ))
            };
            Finished {
                result: result.map(learn),
                folder,
            }
        };
        Ok(replay::until_confirmed(play, Clone::clone, |_| None)?.result.0)
    }
}

struct Answers(History);

impl Answers {
    fn of(history: History) -> Result<Self, Stop> {
        let fault = history.iter().find_map(|(_, event)| match event {
            Event::Crashed(fault) | Event::LockedOut(fault) | Event::CloseFailed(fault) => Some(fault.clone()),
            _ => None,
        });
        fault.map_or(Ok(Self(history)), |fault| Err(fault.into()))
    }

    fn records(&self) -> impl Iterator<Item = &Record> {
        self.0.iter().filter_map(|(_, event)| {
            if let Event::Call(record) = event {
                Some(&**record)
            } else {
                None
            }
        })
    }

    fn record(&self, step: usize) -> &Record {
        match self.0.iter().find(|(number, _)| *number == step) {
            Some((_, Event::Call(record))) => record,
            _ => unreachable!("the step is a call, and the lesson was played to its end"),
        }
    }

    fn items(&self, step: usize, memory: &Memory) -> Vec<&Recalled> {
        let marker = markers_in(&memory.text).remove(0);
        self.record(step)
            .memories()
            .iter()
            .filter(|item| item.text.to_ascii_lowercase().contains(&marker))
            .collect()
    }

    fn serves(&self, step: usize, memory: &Memory) -> bool {
        !self.items(step, memory).is_empty()
    }

    fn demand_done(&self, step: usize) -> Result<(), Stop> {
        match &self.record(step).end {
            End::Failed(fault) => Err(Stop::Doubtful(format!("{fault}"))),
            _ => Ok(()),
        }
    }
}

/// The questions that show the habits of one path.
struct PathLesson {
    path: ReadPath,
    /// For the first memory, while it is the only one.
    alone: usize,
    /// For each memory.
    each: Vec<usize>,
    by_marker: usize,
    by_one_word: usize,
    /// For a marker that is nearly the same, and for other words of the same meaning.
    by_similar_words: [usize; 2],
    by_other_label: usize,
    by_neighbour: usize,
}

pub(super) fn habits(target: &Target, seed: u64) -> Result<Habits, Stop> {
    let mut texts = Texts::new(seed, "habits".into());
    let memories: Vec<Memory> = (0..FEW).map(|_| texts.plain(OWNER)).collect();
    let newest = &memories[FEW - 1];
    let marker = markers_in(&newest.text).remove(0);
    // A letter differs, because some stores index no digits.
    let other_marker = format!(
        "{}{}{}",
        &marker[..3],
        if &marker[3..4] == "a" { 'b' } else { 'a' },
        &marker[4..]
    );
    let words = topic_of(newest).unwrap_or_default();
    let paths = target.read_paths();

    let mut lesson = Lesson::default();
    let mut writes = vec![lesson.write(&memories[0])];
    let alone: Vec<usize> = paths.iter().map(|path| lesson.ask_for(*path, &memories[0])).collect();
    writes.extend(memories[1..].iter().map(|memory| lesson.write(memory)));
    let mut lessons: Vec<PathLesson> = (paths.iter().zip(alone))
        .map(|(&path, alone)| PathLesson {
            path,
            alone,
            each: memories.iter().map(|memory| lesson.ask_for(path, memory)).collect(),
            by_marker: lesson.ask(path, OWNER, &marker, SEARCH_LIMIT, usual_labels()),
            by_one_word: lesson.ask(
                path,
                OWNER,
                words.rsplit(' ').next().unwrap_or_default(),
                SEARCH_LIMIT,
                usual_labels(),
            ),
            by_similar_words: [&other_marker, NEWEST_IN_OTHER_WORDS]
                .map(|words| lesson.ask(path, OWNER, words, SEARCH_LIMIT, usual_labels())),
            by_other_label: lesson.ask(
                path,
                OWNER,
                words,
                SEARCH_LIMIT,
                Metadata::from([("kind".into(), "unused".into())]),
            ),
            by_neighbour: 0,
        })
        .collect();
    let audit = target
        .has(Capability::Audit)
        .then(|| lesson.add(Step::Call(Call::must(Operation::Audit(OWNER.into())))));
    writes.push(lesson.write(&texts.plain(NEIGHBOUR)));
    for path in &mut lessons {
        path.by_neighbour = lesson.ask(path.path, NEIGHBOUR, words, SEARCH_LIMIT, usual_labels());
    }
    lesson.add(Step::WhileClosed(Visit {
        what: String::new(),
        run: Arc::new(|storage, _| look_for_files(storage)),
    }));
    let after_restart: Vec<usize> = paths.iter().map(|path| lesson.ask_for(*path, newest)).collect();

    let fillers: Vec<Memory> = (0..WINDOW_PROBE).map(|_| texts.filler("carla")).collect();
    let listing = paths.iter().find(|path| !path.takes_a_query()).map(|path| {
        let writes: Vec<usize> = fillers.iter().map(|filler| lesson.write(filler)).collect();
        (writes, lesson.ask(*path, "carla", "", 2 * WINDOW_PROBE, usual_labels()))
    });

    lesson.learn(target, seed, |answers| {
        writes.iter().try_for_each(|step| answers.demand_done(*step))?;
        let window = listing.as_ref().and_then(|(writes, listing)| {
            let written = fillers
                .iter()
                .zip(writes)
                .filter(|(_, step)| answers.record(**step).is_done());
            window_of(
                &written
                    .map(|(filler, _)| answers.serves(*listing, filler))
                    .collect::<Vec<_>>(),
            )
        });
        let learnt = lessons.iter().zip(&after_restart).map(|(lesson, after_restart)| {
            let lasts = answers.serves(*after_restart, newest);
            Ok(PathHabits {
                lasts,
                ..lesson.conclude(answers, &memories)?
            })
        });
        Ok(Habits {
            paths: learnt.collect::<Result<_, Stop>>()?,
            window,
            keeps_owners_apart: lessons
                .iter()
                .all(|lesson| !answers.serves(lesson.by_neighbour, newest)),
            is_quiet: answers.records().all(|record| record.alarm().is_none())
                && audit.is_none_or(|step| answers.record(step).is_done()),
            has_files: answers
                .0
                .iter()
                .any(|(_, event)| matches!(event, Event::Visited(Visited::Nothing))),
        })
    })
}

fn look_for_files(storage: &crate::storage::Storage) -> Result<Visited, Stop> {
    let has_files = disturb::has_data(&storage.sandbox);
    Ok(if has_files {
        Visited::Nothing
    } else {
        Visited::Idle(Idle::NothingToAttack("the store has no files"))
    })
}

impl PathLesson {
    fn conclude(&self, answers: &Answers, memories: &[Memory]) -> Result<PathHabits, Stop> {
        let is_named = matches!(self.path, ReadPath::Named(_));
        if !answers.serves(self.alone, &memories[0]) {
            if is_named {
                return Ok(PathHabits {
                    name: self.path.name(),
                    is_silent: true,
                    ..PathHabits::default()
                });
            }
            answers.demand_done(self.alone)?;
            return Err(Stop::Doubtful(format!(
                "{} did not serve {:?}. If the store indexes in the background, implement `wait_until_indexed`.",
                answers.record(self.alone).call,
                memories[0].text
            )));
        }
        let asked = || self.each.iter().copied().zip(memories);
        let served = || {
            asked()
                .filter(|(step, memory)| answers.serves(*step, memory))
                .chain([(self.alone, &memories[0])])
        };
        let items = |step: usize| answers.record(step).memories();
        let has_one_marker = |item: &Recalled| markers_in(&item.text).len() == 1;
        let newest = &memories[FEW - 1];

        let is_selective =
            asked().all(|(step, _)| items(step).iter().flat_map(|item| markers_in(&item.text)).count() < FEW);
        let goes_by_words = (answers.serves(self.by_marker, newest) || answers.serves(self.by_one_word, newest))
            && self.by_similar_words.iter().all(|step| items(*step).is_empty())
            && asked().all(|(step, _)| items(step).len() == 1);
        let is_listing = !self.path.takes_a_query();
        Ok(PathHabits {
            name: self.path.name(),
            is_listing,
            // A built-in path that loses one of so few memories has a fault or a window, and not a habit.
            finds: !is_named || asked().all(|(step, memory)| answers.serves(step, memory)),
            lasts: false,
            is_silent: false,
            is_verbatim: served().all(|(step, memory)| {
                answers
                    .items(step, memory)
                    .iter()
                    .any(|item| item.text.contains(&memory.text) && has_one_marker(item))
            }),
            adds_nothing: !is_named
                && served().all(|(step, memory)| {
                    answers.items(step, memory).len() == 1 && items(step).iter().all(has_one_marker)
                }),
            returns_labels: served().all(|(step, memory)| {
                answers
                    .items(step, memory)
                    .iter()
                    .all(|item| item.metadata.get("kind") == memory.metadata.get("kind"))
            }),
            filters: self.path == ReadPath::Filter && !answers.serves(self.by_other_label, newest),
            ranks: !is_listing
                && asked().all(|(step, memory)| {
                    items(step)
                        .first()
                        .is_some_and(|first| markers_in(&first.text) == markers_in(&memory.text))
                }),
            matching: match (is_selective && !is_listing, goes_by_words) {
                (false, _) => Matching::Any,
                (true, true) => Matching::Words,
                (true, false) => Matching::Similar,
            },
        })
    }
}

/// The order in which `read` lists a few memories.
///
/// The writes are spaced out, and one gap is long, so that the answer does not depend on when a clock ticks.
pub(super) fn order(target: &Target, seed: u64) -> Result<Order, Stop> {
    let mut texts = Texts::new(seed, "order".into());
    let memories: Vec<Memory> = (0..FEW).map(|_| texts.plain(OWNER)).collect();
    let mut lesson = Lesson::default();
    for (index, memory) in memories.iter().enumerate() {
        lesson.write(memory);
        lesson.add(Step::Pause(if index == FEW - 3 {
            TICK
        } else {
            Duration::from_millis(2)
        }));
    }
    let first_listing = lesson.ask_for(ReadPath::Read, &memories[0]);
    let mut last_listing = first_listing;
    if target.has(Capability::Search) {
        lesson.ask_for(ReadPath::Search, &memories[1]);
        last_listing = lesson.ask_for(ReadPath::Read, &memories[0]);
    }

    lesson.learn(target, seed, |answers| {
        let direction = |listing| {
            answers.demand_done(listing)?;
            let items = answers.record(listing).memories().iter();
            let mut places: Vec<usize> = items
                .flat_map(|item| markers_in(&item.text))
                .filter_map(|marker| memories.iter().position(|memory| memory.text.contains(&marker)))
                .collect();
            places.dedup();
            Ok::<_, Stop>(match places.len() {
                0..4 => None,
                _ if places.is_sorted() => Some(Direction::OldestFirst),
                _ => places.iter().rev().is_sorted().then_some(Direction::NewestFirst),
            })
        };
        let before_a_search = direction(first_listing)?;
        Ok(Order {
            before_a_search,
            after_a_search: direction(last_listing)?.filter(|later| Some(*later) == before_a_search),
        })
    })
}

/// Whether a filter takes any of these values for a query that matches the usual label, and not for a value.
pub(super) fn reads_as_query(target: &Target, seed: u64, values: &[serde_json::Value]) -> Result<bool, Stop> {
    let memory = Texts::new(seed, "filter syntax".into()).plain(OWNER);
    let words = topic_of(&memory).unwrap_or_default();
    let mut lesson = Lesson::default();
    let written = lesson.write(&memory);
    let filters = values
        .iter()
        .map(|value| Metadata::from([("kind".into(), value.clone())]));
    let asked: Vec<usize> = filters
        .map(|filter| lesson.ask(ReadPath::Filter, OWNER, words, SEARCH_LIMIT, filter))
        .collect();

    lesson.learn(target, seed, |answers| {
        answers.demand_done(written)?;
        Ok(asked.iter().any(|step| answers.serves(*step, &memory)))
    })
}
