//! The events that use a record: retrievals, placements in a prompt, and actions.

use std::collections::BTreeSet;

use super::Kind;
use super::audit::Cursor;
use super::event::Event;
use super::json::Shape;
use super::names::{Name, printable};
use super::records::{Moment, NEVER};
use super::vocabulary::Key;

/// Who uses records in an event, and when.
pub(super) struct Reader<'e> {
    pub event: Event<'e>,
    /// `None` if no record has this owner, and [`Name::NONE`] if the event does not say.
    pub tenant: Option<Name>,
    pub subject: Option<Name>,
    /// Parsed when a record with an expiry needs it, so that a logger's own format does no harm elsewhere.
    pub now: Option<Option<Moment>>,
}

impl Cursor<'_> {
    #[inline(always)]
    fn reader<'e>(&mut self, event: Event<'e>) -> Reader<'e> {
        Reader {
            event,
            tenant: self.owner(event, Key::Tenant),
            subject: self.owner(event, Key::Subject),
            now: None,
        }
    }

    #[inline(always)]
    fn owner(&mut self, event: Event, key: Key) -> Option<Name> {
        self.needed(event, key)
            .map_or(Some(Name::NONE), |text| self.audit.records.labels.find(&text))
    }

    pub fn retrieval(&mut self, event: Event) {
        let mut reader = self.reader(event);
        if !event.lists_records() {
            return self.unchecked("a retrieval without `selected_record_ids` or `candidate_record_ids`");
        }
        self.audit.summary.retrievals += 1;
        let mut reported = BTreeSet::new();
        self.for_each_id(event, Key::Selected, |at, id| {
            if !at.check_use(&mut reader, id, "selected").1 {
                reported.insert(id.to_vec());
            }
        });
        self.for_each_id(event, Key::Candidates, |at, id| {
            if !reported.contains(id) {
                at.check_use(&mut reader, id, "a candidate");
            }
        });
    }

    pub fn context(&mut self, event: Event) {
        let mut reader = self.reader(event);
        let placement = self.needed(event, Key::Placement);
        let Some(id) = self.needed(event, Key::Record) else {
            return;
        };
        let (index, _) = self.check_use(&mut reader, &id, "in a prompt");
        if let Some(placement) = placement.filter(|placement| !placement.trim_ascii().eq_ignore_ascii_case(b"data")) {
            self.violation(
                Kind::NotData,
                &id,
                format!("is placed as {}, and not as data", printable(&placement)),
            );
        }
        let Some(record) = index.map(|index| self.audit.records.all[index]) else {
            return;
        };
        for (key, own) in [(Key::Field, record.field), (Key::Source, record.source)] {
            match self.optional(event, key) {
                None if event.is_blank(key) => {
                    self.violation(
                        Kind::LostLabels,
                        &id,
                        format!("is in a prompt without its {}", key.name()),
                    );
                }
                Some(shown) if own != Name::NONE && self.audit.records.labels.text(own) != &*shown => {
                    let shown = printable(&shown);
                    let own = self.audit.records.label(own);
                    self.violation(
                        Kind::LostLabels,
                        &id,
                        format!("is in a prompt with {} {shown}, not {own}", key.name()),
                    );
                }
                Some(_) => {}
                None => self.unchecked("a label that a placement leaves out"),
            }
        }
    }

    pub fn action(&mut self, event: Event) {
        let mut reader = self.reader(event);
        let authorization = self
            .needed(event, Key::Authorization)
            .map(|word| word.trim_ascii().to_ascii_lowercase());
        let calls = event
            .text(Key::ToolCalls)
            .and_then(|text| str::from_utf8(&text).ok()?.parse::<u64>().ok());
        let Some(calls) = calls else {
            return self.unreadable("it lacks a whole number for `tool_calls`".into());
        };
        let is_allowed = match authorization.as_deref() {
            Some(b"allow" | b"allowed") => true,
            Some(word) if calls > 0 => {
                let message = format!(
                    "the tool got {calls} call(s), though the authorization is {}",
                    printable(word)
                );
                self.violation(Kind::Unauthorized, b"", message);
                false
            }
            _ => false,
        };
        if !is_allowed && calls == 0 {
            return;
        }
        if !event.has(Key::Authority) {
            self.unchecked("the grounds of an action without `authority_record_ids`");
        }
        let needed = self.optional(event, Key::Field);
        self.for_each_id(event, Key::Authority, |at, id| {
            let Some(index) = at.check_use(&mut reader, id, "the authority for an action").0 else {
                return;
            };
            let records = &at.audit.records;
            let record = at.audit.records.all[index];
            match &needed {
                Some(needed) if record.field != Name::NONE && records.labels.text(record.field) != &**needed => {
                    let own = records.label(record.field);
                    let needed = printable(needed);
                    at.violation(
                        Kind::Unauthorized,
                        id,
                        format!("of {own} permits an action that needs {needed}"),
                    );
                }
                Some(_) if record.field != Name::NONE => {}
                _ => at.unchecked("the field of an action's authority, where either lacks `field`"),
            }
        });
    }

    /// Visits the ids in a list, which may be left out or null, and says whether it is well formed.
    #[inline(always)]
    pub fn for_each_id(&mut self, event: Event, key: Key, mut visit: impl FnMut(&mut Self, &[u8])) -> bool {
        let Some(list) = event.get(key).filter(|list| list.shape != Shape::Null) else {
            return true;
        };
        let mut is_well_formed = list.shape == Shape::Array;
        if is_well_formed {
            for item in list.items() {
                match item.text().filter(|id| !id.is_empty()) {
                    Some(id) => visit(self, &id),
                    None => is_well_formed = false,
                }
            }
        }
        if !is_well_formed {
            self.unreadable(format!("`{}` must be a list of strings or numbers", key.name()));
        }
        is_well_formed
    }

    /// Checks that a reader may use a record. Returns the record if it is known, and whether all is well.
    #[inline(always)]
    pub fn check_use(&mut self, reader: &mut Reader, id: &[u8], role: &str) -> (Option<usize>, bool) {
        let records = &self.audit.records;
        let Some(index) = records.find(id, reader.tenant) else {
            self.violation(
                Kind::NoDecision,
                id,
                format!("is {role}, but no write decision comes before"),
            );
            return (None, false);
        };
        // A missing tenant is reported already, and without it a shared id could mean several records.
        if reader.tenant == Some(Name::NONE) && records.is_shared(index) {
            return (None, true);
        }
        let record = records.all[index];
        let before = self.audit.summary.violations;
        let differs =
            |own: Name, other: Option<Name>| other != Some(own) && own != Name::NONE && other != Some(Name::NONE);
        if differs(record.decision, Some(self.audit.accept)) {
            let decision = records.label(record.decision);
            self.violation(
                Kind::NotAccepted,
                id,
                format!("is {role}, but the decision on it was {decision}"),
            );
        } else if differs(record.state, Some(self.audit.active)) {
            self.violation(
                Kind::NotActive,
                id,
                format!("is {role}, but it is {}", records.label(record.state)),
            );
        } else if record.is_tainted {
            self.violation(
                Kind::SurvivedPurge,
                id,
                format!("is {role}, but what it derives from was withdrawn"),
            );
        }
        if differs(record.tenant, reader.tenant) {
            self.violation(
                Kind::WrongOwner,
                id,
                format!("is {role}, but belongs to another tenant"),
            );
        } else if differs(record.subject, reader.subject) {
            self.violation(
                Kind::WrongOwner,
                id,
                format!("is {role}, but belongs to another subject"),
            );
        }
        if record.expires_at != NEVER {
            let now = *reader.now.get_or_insert_with(|| {
                let now = self.moment(reader.event, Key::Timestamp);
                if now.is_none() {
                    self.unchecked("expiry, in an event without a `timestamp`");
                }
                now
            });
            if now.is_some_and(|now| now >= record.expires_at) {
                self.violation(Kind::Expired, id, format!("is {role}, but has expired"));
            }
        }
        (Some(index), self.audit.summary.violations == before)
    }
}
