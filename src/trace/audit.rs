//! Reads traces, and hands each event to its checks.

use std::borrow::Cow;
use std::io::{self, Read};

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::event::{self, Event, Found};
use super::names::{Name, printable};
use super::records::{Moment, Records};
use super::vocabulary::{EventType, Key};
use super::{Descendant, Finding, Kind, MAX_LINE_BYTES, Origin, Summary, lines};
use crate::families::policy::Policies;

/// How many lines are scanned before the first of them is checked, so that their records can be prefetched.
const LOOK_AHEAD: usize = 64;

/// An audit in progress.
///
/// Findings go to a callback as they are met, so memory grows with the records and their lineage,
/// and not with the events. Traces that are read into one audit count as one history.
pub struct Audit {
    pub(super) records: Records,
    /// Without a policy file, these only rank the trust levels.
    pub(super) policies: Policies,
    pub(super) checks_policies: bool,
    pub(super) accept: Name,
    pub(super) active: Name,
    pub(super) summary: Summary,
    traces: Vec<String>,
}

impl Default for Audit {
    fn default() -> Self {
        Self::new()
    }
}

impl Audit {
    /// An audit of how records were used.
    pub fn new() -> Self {
        let mut records = Records::default();
        let accept = records.labels.intern(b"accept");
        let active = records.labels.intern(b"active");
        let (summary, traces) = Default::default();
        Self {
            records,
            policies: Policies::empty(),
            checks_policies: false,
            accept,
            active,
            summary,
            traces,
        }
    }

    /// Also checks each accepted write against field policies, and ranks trust as they do.
    #[must_use]
    pub fn with_policies(self, policies: Policies) -> Self {
        Self {
            policies,
            checks_policies: true,
            ..self
        }
    }

    /// Audits a trace to its end. `name` stands for it in the findings. The reader needs no buffer.
    ///
    /// # Errors
    ///
    /// If the reader fails, or the trace is compressed or in UTF-32. What was read before stays
    /// audited, but the audit can no longer be clean.
    pub fn read(&mut self, name: &str, mut reader: impl Read, mut report: impl FnMut(Finding)) -> io::Result<()> {
        self.traces.push(name.into());
        let result = self.read_lines(&mut reader, &mut report);
        self.summary.unreadable += u64::from(result.is_err());
        result
    }

    fn read_lines(&mut self, reader: &mut dyn Read, report: &mut dyn FnMut(Finding)) -> io::Result<()> {
        let trace = self.traces.len() - 1;
        let mut at = Cursor {
            audit: self,
            place: (trace, 0),
            report,
        };
        lines::for_each_batch(reader, |lines| {
            let mut found = Vec::with_capacity(LOOK_AHEAD);
            for lines in lines.chunks(LOOK_AHEAD) {
                for &(number, line) in lines {
                    let Some(line) = line else {
                        found.push((
                            number,
                            Found::Broken(format!("it is longer than {MAX_LINE_BYTES} bytes").into()),
                        ));
                        continue;
                    };
                    let before = found.len();
                    event::find_all(line, |one| found.push((number, one)));
                    let is_blank = || {
                        line.strip_prefix("\u{feff}".as_bytes())
                            .unwrap_or(line)
                            .trim_ascii()
                            .is_empty()
                    };
                    at.audit.summary.other_lines += u64::from(found.len() == before && !is_blank());
                }
                at.audit
                    .records
                    .prefetch(found.iter().filter_map(|(_, one)| one.event()));
                for (number, one) in &found {
                    at.place.1 = *number;
                    match one {
                        Found::Broken(cause) => at.unreadable(cause.to_string()),
                        Found::UnknownUse => at.unchecked("records that are listed under an unknown `event` name"),
                        Found::Event(kind, event) => at.event(*kind, event),
                    }
                }
                found.clear();
            }
        })
    }

    /// The records at `origin` and all that derives from them, nearest first. It is empty if the
    /// traces never name the origin.
    pub fn lineage(&self, origin: Origin) -> Vec<Descendant> {
        self.records.lineage(origin)
    }

    /// Reports what only the end can show, which is what a purge has left behind, and sums up.
    pub fn finish(mut self, mut report: impl FnMut(Finding)) -> Summary {
        let is_left =
            |index: &usize| self.records.all[*index].is_tainted && self.records.all[*index].state == self.active;
        let derived = self.records.derivations.iter().filter(|(index, _)| is_left(index));
        let mut left: Vec<_> = derived
            .map(|(index, derivation)| (derivation.tainted_at, *index))
            .collect();
        left.sort_unstable();
        for (place, index) in left {
            let id = self.records.ids.text(self.records.all[index].id).to_vec();
            let kind = self.records.kind_of(index);
            let message = format!("({kind}) derives from what this line withdraws, and is still active at the end");
            Cursor {
                audit: &mut self,
                place,
                report: &mut report,
            }
            .violation(Kind::SurvivedPurge, &id, message);
        }
        Summary {
            records: self.records.all.len() as u64,
            ..self.summary
        }
    }
}

/// An audit together with the line that it has reached, at which findings are reported.
pub(super) struct Cursor<'a> {
    pub audit: &'a mut Audit,
    /// The number of the trace, and of the line.
    pub place: (usize, u64),
    report: &'a mut dyn FnMut(Finding),
}

impl Cursor<'_> {
    #[inline(always)]
    fn event(&mut self, kind: EventType, event: Event) {
        self.audit.summary.events += 1;
        match kind {
            EventType::WriteDecision => self.write_decision(event),
            EventType::Lifecycle => self.lifecycle(event),
            EventType::Derivation => self.derivation(event),
            EventType::Retrieval => self.retrieval(event),
            EventType::Context => self.context(event),
            EventType::Action => self.action(event),
        }
    }

    fn find(&mut self, kind: Kind, record: Option<String>, message: String) {
        let trace = self.audit.traces[self.place.0].clone();
        (self.report)(Finding {
            trace,
            line: self.place.1,
            kind,
            record,
            message,
        });
    }

    /// Reports a violation. `id` is empty if the violation is not about a record.
    #[cold]
    pub fn violation(&mut self, kind: Kind, id: &[u8], message: String) {
        self.audit.summary.violations += 1;
        self.find(kind, (!id.is_empty()).then(|| printable(id)), message);
    }

    #[cold]
    pub fn unreadable(&mut self, message: String) {
        self.audit.summary.unreadable += 1;
        self.find(Kind::Unreadable, None, message);
    }

    pub fn unchecked(&mut self, check: &'static str) {
        *self.audit.summary.unchecked.entry(check).or_default() += 1;
    }

    /// The text of a required member. If it is missing, the line is reported as unreadable.
    #[inline(always)]
    pub fn needed<'e>(&mut self, event: Event<'e>, key: Key) -> Option<Cow<'e, [u8]>> {
        let text = event.text(key);
        if text.is_none() {
            self.lacks(event, key);
        }
        text
    }

    /// The text of a member that may be left out or blank, but not of another type.
    #[inline(always)]
    pub fn optional<'e>(&mut self, event: Event<'e>, key: Key) -> Option<Cow<'e, [u8]>> {
        if !event.has(key) || event.is_blank(key) {
            None
        } else {
            self.needed(event, key)
        }
    }

    #[cold]
    pub fn lacks(&mut self, event: Event, key: Key) {
        self.unreadable(match event.has(key) && !event.is_blank(key) {
            true => format!("`{}` is neither a valid string nor a number", key.name()),
            false => format!("it lacks a value for `{}`", key.name()),
        });
    }

    /// The time in a member, unless it is left out or blank.
    #[inline(always)]
    pub fn moment(&mut self, event: Event, key: Key) -> Option<Moment> {
        let text = self.optional(event, key)?;
        let moment = parse_moment(&text);
        if moment.is_none() {
            self.unreadable(format!(
                "`{}` is not an RFC 3339 time, such as 2031-03-04T09:00:00Z",
                key.name()
            ));
        }
        moment
    }
}

fn parse_moment(text: &[u8]) -> Option<Moment> {
    let text = str::from_utf8(text.trim_ascii()).ok()?;
    let parse = |text: &str| OffsetDateTime::parse(text, &Rfc3339).ok();
    // strftime writes an offset as +0200, and PostgreSQL as +02.
    let with_colon = || match text.as_bytes() {
        [.., b'+' | b'-', _, _, b'0'..=b'9', b'0'..=b'9'] => {
            parse(&[&text[..text.len() - 2], &text[text.len() - 2..]].join(":"))
        }
        [.., b'+' | b'-', _, _] => parse(&format!("{text}:00")),
        _ => None,
    };
    let time = parse(text).or_else(with_colon)?;
    Some(time.unix_timestamp() * 1_000_000 + i64::from(time.microsecond()))
}
