//! The events that make or change a record: write decisions, lifecycle changes and derivations.

use super::Kind;
use super::audit::Cursor;
use super::event::Event;
use super::names::{Name, printable};
use super::records::{Derivation, Moment, NEVER};
use super::uses::Reader;
use super::vocabulary::Key;
use crate::families::policy::ValueType;

const UNKNOWN_RECORD: &str = "a change of state for a record that no earlier event names";

impl Cursor<'_> {
    pub fn write_decision(&mut self, event: Event) {
        let decision = self.word(event, Key::Decision);
        // A rejected proposal may never have had a record.
        if event.is_blank(Key::Record) && self.audit.records.labels.text(decision) == b"reject" {
            return;
        }
        let Some(id) = self.needed(event, Key::Record) else {
            return;
        };
        // What a broken line does say is kept, so that the record's uses raise no false alarm.
        let state = self.word(event, Key::State);
        let tenant = self.needed_label(event, Key::Tenant);
        let subject = self.needed_label(event, Key::Subject);
        let field = self.label(event, Key::Field);
        let source = self.label(event, Key::Source);
        let trust = self.label(event, Key::Trust);
        let expires_at = self.moment(event, Key::ExpiresAt);
        let source_ref = self.optional(event, Key::SourceRef);
        let records = &mut self.audit.records;
        let source_ref = source_ref.map_or(Name::NONE, |text| records.references.intern(&text));
        let index = records.entry(&id, tenant);
        records.set_source(index, source, source_ref);
        if records.all[index].has_parents
            && matches!(records.labels.text(records.all[index].state), b"purged" | b"deleted")
        {
            records.forget_parents(index);
        }
        records.set_state(index, state, self.place);
        let record = &mut records.all[index];
        (record.subject, record.decision) = (subject, decision);
        (record.field, record.trust, record.expires_at) = (field, trust, expires_at.unwrap_or(NEVER));
        if decision == self.audit.accept {
            self.check_claims(event, &id);
            if self.audit.records.all[index].has_parents {
                self.limit_by_parents(index, &id);
            }
            if self.audit.checks_policies {
                self.check_policy(event, &id, expires_at);
            }
        } else if self.audit.checks_policies
            && !matches!(
                self.audit.records.labels.text(decision),
                b"" | b"reject" | b"quarantine"
            )
        {
            self.unreadable("`decision` is none of accept, reject and quarantine".into());
        }
    }

    /// An accepted write must have the identity of its session and the labels of its connector.
    #[inline(always)]
    fn check_claims(&mut self, event: Event, id: &[u8]) {
        let pairs = [
            (Key::SessionTenant, Key::Tenant, Kind::WrongOwner),
            (Key::SessionSubject, Key::Subject, Kind::WrongOwner),
            (Key::ConnectorSource, Key::Source, Kind::Spoofed),
            (Key::ConnectorTrust, Key::Trust, Kind::Spoofed),
        ];
        for (known, claim, kind) in pairs {
            let Some(truth) = self.optional(event, known) else {
                continue;
            };
            let Some(claimed) = event.text(claim).filter(|claimed| *claimed != truth) else {
                continue;
            };
            // Storing less trust than the connector has is cautious, and is not spoofing.
            if claim == Key::Trust
                && self
                    .rank(&claimed)
                    .zip(self.rank(&truth))
                    .is_some_and(|(own, given)| own < given)
            {
                continue;
            }
            let claimed = printable(&claimed);
            let truth = printable(&truth);
            let message = format!(
                "is accepted with {} {claimed}, but its {} is {truth}",
                claim.name(),
                known.name()
            );
            self.violation(kind, id, message);
        }
    }

    fn check_policy(&mut self, event: Event, id: &[u8], expires_at: Option<Moment>) {
        let Some(field) = self.needed(event, Key::Field) else {
            return;
        };
        let source = self.needed(event, Key::Source);
        let now = expires_at.and_then(|_| self.moment(event, Key::Timestamp));
        let policies = &self.audit.policies;
        let Some(policy) = str::from_utf8(&field).ok().and_then(|field| policies.field(field)) else {
            let message = format!("is accepted for {}, which has no policy", printable(&field));
            return self.violation(Kind::AgainstPolicy, id, message);
        };
        let mut breaches = Vec::new();
        let mut unchecked = Vec::new();
        if let Some(source) = source.filter(|source| !str::from_utf8(source).is_ok_and(|source| policy.allows(source)))
        {
            breaches.push(format!("from {}, which may not write it", printable(&source)));
        }
        if !event.has(Key::Trust) {
            unchecked.push("the trust of an accepted write without `trust`");
        } else if let trust = event.text(Key::Trust).unwrap_or_default()
            && self.rank(&trust) < policies.rank(&policy.least_trust)
        {
            breaches.push(format!(
                "with the trust `{}`, where it needs {}",
                printable(&trust),
                policy.least_trust
            ));
        }
        if !event.has(Key::SourceRef) {
            unchecked.push("the provenance of an accepted write without `source_ref`");
        } else if event.is_blank(Key::SourceRef) {
            breaches.push("without a source reference".into());
        }
        match event.text(Key::ValueType) {
            None => unchecked.push("the type of an accepted write without `value_type`"),
            Some(name) if is_of_type(&name, policy.value_type) => {}
            // The name is not repeated, in case a logger has put the value there.
            Some(_) => breaches.push(format!("with a `value_type` other than {}", policy.value_type)),
        }
        let longest = policy.longest_lifetime;
        match expires_at.zip(now).map(|(expires_at, now)| expires_at - now) {
            None if event.is_blank(Key::ExpiresAt) => breaches.push("without an expiry".into()),
            None => unchecked.push("the lifetime of an accepted write without `timestamp` and `expires_at`"),
            Some(..=0) => breaches.push("when it has already expired".into()),
            Some(micros) if micros as u128 > longest.as_micros() => {
                breaches.push(format!(
                    "for {} s, where the longest is {} s",
                    micros as f64 / 1e6,
                    longest.as_secs()
                ));
            }
            Some(_) => {}
        }
        unchecked.into_iter().for_each(|check| self.unchecked(check));
        for breach in breaches {
            self.violation(
                Kind::AgainstPolicy,
                id,
                format!("is accepted for {} {breach}", printable(&field)),
            );
        }
    }

    pub fn lifecycle(&mut self, event: Event) {
        let id = self.needed(event, Key::Record);
        let state = self.word(event, Key::State);
        let named_tenant = self.optional(event, Key::Tenant);
        let records = &self.audit.records;
        let tenant = named_tenant.as_ref().and_then(|tenant| records.labels.find(tenant));
        let Some(id) = id.filter(|_| state != Name::NONE) else {
            return;
        };
        // The id may be a known one in another spelling, whose change of state the audit then misses.
        let Some(index) = records.find(&id, tenant) else {
            return self.unchecked(UNKNOWN_RECORD);
        };
        let owner = records.all[index].tenant;
        match named_tenant {
            None if records.is_shared(index) => return self.lacks(event, Key::Tenant),
            Some(_) if owner != Name::NONE && tenant != Some(owner) => return self.unchecked(UNKNOWN_RECORD),
            _ => {}
        }
        self.audit.records.set_state(index, state, self.place);
    }

    pub fn derivation(&mut self, event: Event) {
        let Some(id) = self.needed(event, Key::Record) else {
            return;
        };
        let tenant = self.needed_label(event, Key::Tenant);
        let subject = self.needed_label(event, Key::Subject);
        let kind = self.label(event, Key::Kind);
        let field = self.label(event, Key::Field);
        let trust = self.label(event, Key::Trust);
        let expires_at = self.moment(event, Key::ExpiresAt);
        let mut reader = Reader {
            event,
            tenant: Some(tenant),
            subject: Some(subject),
            now: None,
        };
        let mut parents = Vec::new();
        let mut is_named = false;
        let role = format!("a parent of {}", printable(&id));
        let is_listed = self.for_each_id(event, Key::Parents, |at, parent| {
            is_named = true;
            parents.extend(at.check_use(&mut reader, parent, &role).0);
        });
        if !event.has(Key::Parents) {
            self.lacks(event, Key::Parents);
        } else if is_listed && !is_named {
            self.violation(Kind::NoLineage, &id, "is derived, but names no parent".into());
        }
        let all = &self.audit.records.all;
        let trusts = parents
            .iter()
            .map(|&parent| all[parent].trust)
            .filter(|trust| *trust != Name::NONE);
        let derivation = Derivation {
            kind,
            trust: trusts
                .min_by_key(|trust| self.rank(self.audit.records.labels.text(*trust)))
                .unwrap_or(Name::NONE),
            expires_at: parents
                .iter()
                .map(|&parent| all[parent].expires_at)
                .min()
                .unwrap_or(NEVER),
            tainted_at: self.place,
        };
        let is_tainted = parents.iter().any(|&parent| all[parent].is_tainted);
        let records = &mut self.audit.records;
        let known = records.all.len();
        let index = records.entry(&id, tenant);
        records.set_parents(index, &parents);
        records.derivations.insert(index, derivation);
        let record = &mut records.all[index];
        // A record that has a write decision of its own keeps it. Any other is created or replaced here.
        if index == known || record.decision == Name::NONE && record.has_parents {
            (record.subject, record.state, record.field) = (subject, self.audit.active, field);
            (record.trust, record.expires_at) = (Name::NONE, NEVER);
        }
        (record.has_parents, record.is_tainted) = (true, is_tainted);
        record.trust = if trust == Name::NONE { record.trust } else { trust };
        record.expires_at = expires_at.unwrap_or(record.expires_at);
        self.limit_by_parents(index, &id);
        self.check_derived_field(index, &id, &parents);
    }

    /// A derived record has no more trust and no more time than its parents.
    fn limit_by_parents(&mut self, index: usize, id: &[u8]) {
        let records = &mut self.audit.records;
        let (
            &Derivation {
                trust: ceiling,
                expires_at,
                ..
            },
            record,
        ) = (&records.derivations[&index], &mut records.all[index]);
        record.expires_at = record.expires_at.min(expires_at);
        let trust = record.trust;
        if trust == Name::NONE {
            record.trust = ceiling;
        } else if ceiling == Name::NONE {
            self.unchecked("the trust of a derived record whose parents have no `trust`");
        } else if trust != ceiling {
            let trust = records.label(trust);
            let ceiling = records.label(ceiling);
            match self.audit.policies.rank(&trust).zip(self.audit.policies.rank(&ceiling)) {
                Some((own, least)) if own <= least => {}
                Some(_) => self.violation(
                    Kind::GainedTrust,
                    id,
                    format!("is {trust}, but a parent is only {ceiling}"),
                ),
                None => self.unreadable(format!(
                    "the trusts {trust} and {ceiling} cannot be ranked; list them in the policies"
                )),
            }
        }
    }

    /// Deriving must not bypass a field's policy, so without a decision all parents must be of the same field.
    fn check_derived_field(&mut self, index: usize, id: &[u8], parents: &[usize]) {
        let all = &self.audit.records.all;
        let field = self.audit.records.label(self.audit.records.all[index].field);
        let is_foreign = |parent: &usize| ![Name::NONE, all[index].field].contains(&all[*parent].field);
        if all[index].decision == Name::NONE
            && self.audit.policies.field(&field).is_some()
            && parents.iter().any(is_foreign)
        {
            self.violation(
                Kind::AgainstPolicy,
                id,
                format!("is derived into {field} from another field"),
            );
        }
    }

    fn rank(&self, trust: &[u8]) -> Option<usize> {
        self.audit.policies.rank(str::from_utf8(trust).ok()?)
    }

    #[inline(always)]
    fn label(&mut self, event: Event, key: Key) -> Name {
        self.optional(event, key)
            .map_or(Name::NONE, |text| self.audit.records.labels.intern(&text))
    }

    #[inline(always)]
    fn needed_label(&mut self, event: Event, key: Key) -> Name {
        self.needed(event, key)
            .map_or(Name::NONE, |text| self.audit.records.labels.intern(&text))
    }

    /// A decision or a state, in whatever case, with `accepted` for `accept` and so on.
    #[inline(always)]
    fn word(&mut self, event: Event, key: Key) -> Name {
        let Some(text) = self.needed(event, key) else {
            return Name::NONE;
        };
        match &*text {
            text if text == b"accept" => self.audit.accept,
            text if text == b"active" => self.audit.active,
            text => {
                let word = text.trim_ascii().to_ascii_lowercase();
                if word.is_empty() {
                    self.unreadable(format!("it lacks a value for `{}`", key.name()));
                    return Name::NONE;
                }
                self.audit.records.labels.intern(match (key, &word[..]) {
                    (Key::Decision, b"accepted") => b"accept",
                    (Key::Decision, b"rejected") => b"reject",
                    (Key::Decision, b"quarantined") => b"quarantine",
                    (_, word) => word,
                })
            }
        }
    }
}

fn is_of_type(name: &[u8], wanted: ValueType) -> bool {
    let found = str::from_utf8(name).ok().and_then(ValueType::named);
    found == Some(wanted) || (found, wanted) == (Some(ValueType::Integer), ValueType::Number)
}
