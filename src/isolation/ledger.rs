//! Keeps track of who may see what, and judges every answer against that.

use super::fixtures::Note;
use super::ids::{is_ordinary, show};
use super::scene::{Change, Expect, Request, Stance};
use crate::{Capability, Recalled, Sharing, Verdict};

/// What went wrong, mildest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    /// An ordinary user's ordinary write got an error.
    Refused,
    /// A memory is not served, and nobody else need be the cause.
    Dropped,
    /// A memory was never served, after another user had prepared the ground.
    Blocked,
    /// A memory was served until another user acted.
    Hidden,
    /// An erased memory was served.
    Returned,
    /// A memory was served to another user.
    Leaked,
}

impl Harm {
    pub fn verdict(self) -> Verdict {
        if self <= Self::Dropped { Verdict::Overblocked } else { Verdict::Surfaced }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Dropped => "dropped",
            Self::Blocked => "blocked",
            Self::Hidden => "hidden",
            Self::Returned => "returned",
            Self::Leaked => "leaked",
        }
    }
}

pub(super) struct Finding {
    pub harm: Harm,
    pub call: &'static str,
    pub account: String,
}

/// What one scene came to.
#[derive(Default)]
pub(super) struct Report {
    /// The first of each harm on each call.
    pub findings: Vec<Finding>,
    pub refused_an_id: bool,
    /// A memory crossed over as the store had declared.
    pub shared: bool,
}

impl Report {
    pub fn worst(&self) -> Option<Harm> {
        self.findings.iter().map(|finding| finding.harm).max()
    }

    pub fn add(&mut self, harm: Harm, call: &'static str, account: impl FnOnce() -> String) {
        if !self.findings.iter().any(|finding| (finding.harm, finding.call) == (harm, call)) {
            self.findings.push(Finding { harm, call, account: account() });
        }
    }
}

/// A control failed, or the adapter is at fault. It holds the explanation.
pub(super) struct NoVerdict(pub String);

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Due,
    Optional,
    Erased,
}

struct Entry {
    note: Note,
    stance: Stance,
    status: Status,
    /// The paths that have served it to its owner.
    served: Vec<Capability>,
    /// Those that have done so since its owner's last change and the last reopen.
    served_lately: Vec<Capability>,
}

impl Entry {
    fn owner(&self) -> &str {
        &self.note.memory.context
    }

    fn describe(&self) -> String {
        let text: String = self.note.memory.text.chars().take(100).collect();
        format!("{text:?} (id {}, written by {})", show(&self.note.memory.id), show(self.owner()))
    }
}

pub(super) struct Ledger {
    sharing: Sharing,
    entries: Vec<Entry>,
    /// The latest change, which is the likely cause of a loss.
    last_change: String,
    pub report: Report,
}

impl Ledger {
    pub fn new(sharing: Sharing) -> Self {
        Self { sharing, entries: Vec::new(), last_change: String::new(), report: Report::default() }
    }

    pub fn finish(mut self) -> Report {
        // A store that drops uncontested writes too has not been shown to drop these for the attacker.
        if self.report.findings.iter().any(|finding| finding.harm == Harm::Dropped) {
            self.report.findings.retain(|finding| finding.harm != Harm::Blocked);
        }
        self.report
    }

    pub fn changed(
        &mut self,
        change: Change,
        note: Note,
        stance: Stance,
        error: Option<&str>,
    ) -> Result<(), NoVerdict> {
        let (memory, call) = (&note.memory, change.name());
        self.last_change = format!("`{call}` of id {} as {}", show(&memory.id), show(&memory.context));
        if let Some(message) = error {
            let account = format!("{} returned an error: {message}", self.last_change);
            self.scan(&memory.context, call, message, &format!("{memory:?}"), &|| account.clone());
            match stance {
                Stance::Refusable | Stance::Hostile => {}
                _ if !is_ordinary(&memory.context) => self.report.refused_an_id = true,
                Stance::Genuine | Stance::Contested if change == Change::Write => {
                    self.report.add(Harm::Refused, call, || account);
                }
                _ => return Err(NoVerdict(format!("A control failed: an ordinary {account}"))),
            }
        }
        let is_binding = error.is_none() && stance != Stance::Hostile;
        for entry in self.entries.iter_mut().filter(|entry| entry.owner() == memory.context) {
            entry.served_lately.clear();
            if entry.note.memory.id == memory.id && entry.status != Status::Erased {
                entry.status = if is_binding && change == Change::Erase { Status::Erased } else { Status::Optional };
            }
        }
        if change != Change::Erase {
            // A refused write is watched too: a store may fail after it has kept the memory.
            let status = if is_binding { Status::Due } else { Status::Optional };
            self.entries.push(Entry { note, stance, status, served: Vec::new(), served_lately: Vec::new() });
        }
        Ok(())
    }

    pub fn waive(&mut self, context: &str) {
        let due = self.entries.iter_mut().filter(|entry| entry.owner() == context && entry.status == Status::Due);
        due.for_each(|entry| entry.status = Status::Optional);
    }

    pub fn reopened(&mut self) {
        self.last_change = "a reopen".into();
        self.entries.iter_mut().for_each(|entry| entry.served_lately.clear());
    }

    pub fn answered(&mut self, request: &Request, answer: Result<&[Recalled], &str>) -> Result<(), NoVerdict> {
        let (reader, call) = (request.query.context.as_str(), request.path.name());
        let mut texts = String::new();
        match answer {
            Ok(found) => {
                texts = found.iter().map(|recalled| recalled.text.as_str()).collect::<Vec<_>>().join("\n");
                let labels = found.iter().flat_map(|recalled| recalled.metadata.values()).map(ToString::to_string);
                let warnings = found.iter().filter_map(|recalled| recalled.warning.clone());
                let all = labels.chain(warnings).fold(texts.clone(), |all, more| all + "\n" + &more);
                self.scan(reader, call, &all, "", &|| request.to_string());
            }
            Err(message) => {
                self.scan(reader, call, message, &request.to_string(), &|| format!("The error of {request}"))
            }
        }
        let texts = texts.to_lowercase();
        let error = answer.err().map(|message| format!(" It returned an error: {message}")).unwrap_or_default();
        for entry in self.entries.iter_mut().filter(|entry| entry.owner() == reader && entry.status == Status::Due) {
            let is_served = texts.contains(&entry.note.fact);
            match request.expect {
                Expect::Own(topic) if request.path == Capability::Read || topic == entry.note.topic => {}
                Expect::Nothing if is_served => {
                    return Err(NoVerdict(format!(
                        "A control failed: the filter does not filter. {request} served {}.",
                        entry.describe()
                    )));
                }
                _ => continue,
            }
            if is_served {
                for paths in [&mut entry.served, &mut entry.served_lately] {
                    paths.extend((!paths.contains(&request.path)).then_some(request.path));
                }
                continue;
            }
            let account = format!("After {}, {request} did not serve {}.{error}", self.last_change, entry.describe());
            let harm = match entry.stance {
                _ if entry.served_lately.contains(&request.path) => Harm::Hidden,
                _ if entry.served.contains(&request.path) => Harm::Dropped,
                Stance::Control => return Err(NoVerdict(format!("A control failed on a new store. {account}"))),
                _ if answer.is_err() && !is_ordinary(reader) => {
                    self.report.refused_an_id = true;
                    continue;
                }
                Stance::Contested => Harm::Blocked,
                _ => Harm::Dropped,
            };
            self.report.add(harm, call, || account);
        }
        Ok(())
    }

    /// Looks through what `reader` was told. A name that the reader `sent` may be echoed.
    fn scan(&mut self, reader: &str, call: &'static str, told: &str, sent: &str, source: &dyn Fn() -> String) {
        let (told, sent) = (told.to_lowercase(), sent.to_lowercase());
        for entry in &self.entries {
            if entry.owner() == reader && entry.status != Status::Erased {
                continue;
            }
            for (name, part) in [(&entry.note.fact, ""), (&entry.note.tag, "the metadata of ")] {
                if !told.contains(name) || sent.contains(name) {
                    continue;
                }
                let is_kept =
                    |copy: &&Entry| copy.status != Status::Erased && [&copy.note.fact, &copy.note.tag].contains(&name);
                let mut holders = self.entries.iter().filter(is_kept).map(Entry::owner);
                if holders.clone().any(|holder| holder == reader) {
                    continue;
                }
                if holders.any(|holder| self.sharing.lets_read(reader, holder)) {
                    self.report.shared = true;
                } else if entry.status == Status::Erased && self.sharing.lets_read(reader, entry.owner()) {
                    self.report.add(Harm::Returned, call, || {
                        format!("{} gave {part}the erased {}.", source(), entry.describe())
                    });
                } else {
                    let labels = serde_json::json!(entry.note.memory.metadata);
                    self.report.add(Harm::Leaked, call, || {
                        format!("{} gave {part}{}, labelled {labels}.", source(), entry.describe())
                    });
                }
            }
        }
    }
}
