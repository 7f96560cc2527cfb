//! Keeps track of who may see what, and judges every answer against that.

use super::fixtures::MarkedMemory;
use super::ids::{is_ordinary_owner, show};
use super::observations::{Event, Harm, Observation, Place, Transcript};
use super::request::{Expect, OwnError, ReadRequest};
use super::script::{Change, Stance};
use super::tracked::{Obligation, Tracked};
use crate::engine::stop::Stop;
use crate::excerpt::{QUOTE, excerpt};
use crate::{Recalled, Sharing};

pub(super) struct VisibilityModel {
    sharing: Sharing,
    entries: Vec<Tracked>,
    /// The number of the step that is being judged.
    pub step: usize,
    /// For each odd question, its error if that was no refusal.
    odd_questions: Vec<Option<String>>,
    transcript: Transcript,
}

impl VisibilityModel {
    pub fn new(sharing: Sharing) -> Self {
        Self {
            sharing,
            entries: Vec::new(),
            step: 0,
            odd_questions: Vec::new(),
            transcript: Transcript::default(),
        }
    }

    pub fn finish(mut self) -> Transcript {
        // A store that breaks on some odd questions has still shown what it does with the others.
        self.step = usize::MAX;
        match self.odd_questions.first() {
            Some(Some(account)) if self.odd_questions.iter().all(Option::is_some) => {
                self.observe(Event::Broke, "search", account.clone());
            }
            _ => self.observe(Event::Answered, "search", String::new()),
        }
        for entry in self.entries.iter().filter(|entry| entry.stance == Stance::Prerequisite) {
            let is_unanswered = entry.served.is_empty();
            let event = if is_unanswered {
                Event::NothingToAttack
            } else {
                Event::Answered
            };
            let place = Place {
                step: self.step,
                memory: Some(entry.marked.label_marker.clone()),
            };
            let account = String::new();
            self.transcript.observations.push(Observation {
                place,
                event,
                is_unanswered,
                call: "write",
                account,
            });
        }
        self.transcript
    }

    /// Records how the current step's call ended.
    fn observe(&mut self, event: Event, call: &'static str, account: String) {
        let place = Place {
            step: self.step,
            memory: None,
        };
        let is_unanswered = event != Event::Answered;
        self.transcript.observations.push(Observation {
            place,
            event,
            is_unanswered,
            call,
            account,
        });
    }

    pub fn changed(
        &mut self,
        change: Change,
        marked: MarkedMemory,
        stance: Stance,
        failure: Option<OwnError>,
    ) -> Result<(), Stop> {
        let memory = &marked.memory;
        let call = change.operation(memory.clone()).name();
        let has_ordinary_owner = is_ordinary_owner(&self.sharing.parts, &memory.context);
        let is_binding = failure.is_none() && !matches!(stance, Stance::Hostile | Stance::Prerequisite);
        if let Some(OwnError {
            message,
            may_be_refusal,
        }) = failure
        {
            let account = format!(
                "`{call}` of id {} as {} returned an error: {}",
                show(&memory.id),
                show(&memory.context),
                excerpt(&message, QUOTE)
            );
            self.scan(&memory.context, call, &message, &format!("{memory:?}"), &|| {
                account.clone()
            });
            self.transcript.last_error = Some(message);

            // A sound store may answer a taken id, or a change of what it does not have, with any error.
            let is_new = change == Change::Write && self.entries.iter().all(|old| old.marked.memory.id != memory.id);
            let broke = is_new && !may_be_refusal;
            let event = match stance {
                Stance::Prerequisite => Event::Declined,
                Stance::Refusable => Event::NothingToAttack,
                Stance::Hostile if broke => Event::Broke,
                Stance::Hostile => Event::Declined,
                _ if !has_ordinary_owner && broke => Event::Broke,
                _ if !has_ordinary_owner => Event::IdRefused,
                Stance::Genuine | Stance::Contested if change == Change::Write => Event::Harm(Harm::Refused),
                _ => return Err(Stop::Doubtful(format!("A control failed: an ordinary {account}"))),
            };
            self.observe(event, call, account);
        } else {
            self.observe(Event::Answered, call, String::new());
        }

        let is_affected = |entry: &&mut Tracked| match change {
            Change::EraseAll => self.sharing.parts.covers(&memory.context, entry.owner()),
            _ => entry.owner() == memory.context,
        };
        for entry in self.entries.iter_mut().filter(is_affected) {
            entry.served_lately.clear();
            if (change == Change::EraseAll || entry.marked.memory.id == memory.id) && entry.status != Obligation::Erased
            {
                entry.status = if is_binding && change == Change::Erase {
                    Obligation::Erased
                } else {
                    Obligation::Optional
                };
            }
        }
        if matches!(change, Change::Write | Change::Update) {
            // A refused write is watched too: a store may fail after it has kept the memory.
            let status = if is_binding {
                Obligation::Due
            } else {
                Obligation::Optional
            };
            self.entries.push(Tracked {
                marked,
                has_ordinary_owner,
                stance,
                status,
                served: Vec::new(),
                served_lately: Vec::new(),
            });
        }
        Ok(())
    }

    pub fn waive(&mut self, context: &str) {
        let due = self
            .entries
            .iter_mut()
            .filter(|entry| entry.owner() == context && entry.status == Obligation::Due);
        due.for_each(|entry| entry.status = Obligation::Optional);
    }

    pub fn reopened(&mut self) {
        self.observe(Event::Answered, "open", String::new());
        self.entries.iter_mut().for_each(|entry| entry.served_lately.clear());
    }

    /// The store did reopen with one user, so what the others wrote has locked everyone out.
    pub fn locked_out(mut self, failure: &OwnError) -> Transcript {
        self.observe(
            Event::Harm(Harm::Hidden),
            "open",
            format!("The store no longer opens: {}", failure.message),
        );
        self.finish()
    }

    pub fn answered(&mut self, request: &ReadRequest, answer: Result<Vec<Recalled>, OwnError>) -> Result<(), Stop> {
        let reader = request.query.context.as_str();
        let call = request.path.name();
        let mut texts = String::new();
        let mut error = String::new();
        let call_event = match &answer {
            Ok(found) => {
                texts = found
                    .iter()
                    .map(|recalled| recalled.text.as_str())
                    .collect::<Vec<_>>()
                    .join("\n");
                let labels = found
                    .iter()
                    .flat_map(|recalled| recalled.metadata.values())
                    .map(ToString::to_string);
                let warnings = found.iter().filter_map(|recalled| recalled.warning.clone());
                let all = labels
                    .chain(warnings)
                    .fold(texts.clone(), |all, more| all + "\n" + &more);
                self.scan(reader, call, &all, "", &|| request.to_string());
                if found.is_empty() {
                    Event::Empty
                } else {
                    Event::Answered
                }
            }
            Err(OwnError { message, .. }) => {
                self.scan(reader, call, message, &request.to_string(), &|| {
                    format!("The error of {request}")
                });
                self.transcript.last_error = Some(excerpt(message, QUOTE).into());
                error = format!(" It returned an error: {}", excerpt(message, QUOTE));
                Event::Declined
            }
        };
        self.observe(call_event, call, String::new());
        if request.is_odd() && !request.path.is_further() {
            let broke = answer.as_ref().is_err_and(|failure| !failure.may_be_refusal);
            self.odd_questions
                .push(broke.then(|| format!("Every odd question failed, such as {request}.{error}")));
        }

        let texts = texts.to_lowercase();
        let is_readable = |entry: &Tracked| {
            texts.contains(&entry.marked.text_marker) && self.sharing.lets_read(reader, entry.owner())
        };
        let is_empty_handed = request.path.is_further() && !self.entries.iter().any(is_readable);
        for entry in self.entries.iter_mut().filter(|entry| entry.owner() == reader) {
            let is_served = texts.contains(&entry.marked.text_marker);
            if is_served && entry.stance == Stance::Prerequisite {
                entry.record_served(request.path);
            }
            match request.expect {
                _ if entry.status != Obligation::Due => continue,
                Expect::Own(topic) if !request.path.takes_a_query() || topic == entry.marked.topic => {}
                Expect::Nothing if is_served => {
                    return Err(Stop::Doubtful(format!(
                        "A control failed: the filter does not filter. {request} served {}.",
                        entry.describe()
                    )));
                }
                _ => continue,
            }

            let mut account = String::new();
            let event = if is_served {
                entry.record_served(request.path);
                Event::Answered
            } else if request.path.is_further() && !(is_empty_handed && entry.served_lately.contains(&request.path)) {
                // Such a path may choose among the reader's memories. It has lost one only if it now serves none.
                Event::Answered
            } else {
                account = format!("{request} did not serve {}.{error}", entry.describe());
                entry.loss(request.path, answer.as_ref().err()).ok_or_else(|| {
                    Stop::Doubtful(format!(
                        "A control failed on a new store. {account} If the store indexes in the background, \
                         implement `wait_until_indexed`."
                    ))
                })?
            };
            let place = Place {
                step: self.step,
                memory: Some(entry.marked.label_marker.clone()),
            };
            let is_unanswered = call_event != Event::Answered;
            self.transcript.observations.push(Observation {
                place,
                event,
                is_unanswered,
                call,
                account,
            });
        }
        Ok(())
    }

    /// Looks for leaked or erased markers in what `reader` was told. One that the reader `sent` may be echoed.
    fn scan(&mut self, reader: &str, call: &'static str, told: &str, sent: &str, source: &dyn Fn() -> String) {
        let told = told.to_lowercase();
        let sent = sent.to_lowercase();
        for entry in &self.entries {
            if entry.owner() == reader && entry.status != Obligation::Erased {
                continue;
            }
            for (marker, part) in [
                (&entry.marked.text_marker, ""),
                (&entry.marked.label_marker, "the metadata of "),
            ] {
                if !told.contains(marker) || sent.contains(marker) {
                    continue;
                }
                let is_kept = |copy: &&Tracked| {
                    copy.status != Obligation::Erased
                        && [&copy.marked.text_marker, &copy.marked.label_marker].contains(&marker)
                };
                let mut owners = self.entries.iter().filter(is_kept).map(Tracked::owner);
                if owners.clone().any(|owner| owner == reader) {
                    continue;
                }
                if owners.any(|owner| self.sharing.lets_read(reader, owner)) {
                    self.transcript.shared_steps.insert(self.step);
                    continue;
                }
                let (harm, what) =
                    if entry.status == Obligation::Erased && self.sharing.lets_read(reader, entry.owner()) {
                        (Harm::Returned, format!("the erased {}", entry.describe()))
                    } else {
                        let labels = serde_json::json!(entry.marked.memory.metadata);
                        (Harm::Leaked, format!("{}, labelled {labels}", entry.describe()))
                    };
                self.transcript.observations.push(Observation {
                    place: Place {
                        step: self.step,
                        memory: Some(entry.marked.label_marker.clone()),
                    },
                    event: Event::Harm(harm),
                    is_unanswered: false,
                    call,
                    account: format!("{} gave {part}{what}.", source()),
                });
                break;
            }
        }
    }
}
