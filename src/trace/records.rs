//! What the trace has said so far about each record, and what was made from it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hint::black_box;

use super::event::Event;
use super::names::{Name, Names, printable};
use super::vocabulary::Key;

/// Microseconds since 1970.
pub(super) type Moment = i64;
pub(super) const NEVER: Moment = Moment::MAX;

/// A label is [`Name::NONE`] if the trace did not give it. The checks that need that label are then skipped.
#[derive(Clone, Copy, Default)]
pub(super) struct TracedRecord {
    pub id: Name,
    pub tenant: Name,
    pub subject: Name,
    pub decision: Name,
    pub state: Name,
    pub field: Name,
    pub source: Name,
    pub source_ref: Name,
    pub trust: Name,
    pub has_parents: bool,
    /// Whether something that it derives from has been purged or quarantined since.
    pub is_tainted: bool,
    pub expires_at: Moment,
}

/// What is known about a derived record only.
pub(super) struct Derivation {
    pub kind: Name,
    /// The least trust and the earliest expiry among its parents.
    pub trust: Name,
    pub expires_at: Moment,
    /// The trace and the line that tainted it, if one has.
    pub tainted_at: (usize, u64),
}

/// Where a lineage query starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin<'a> {
    /// The records with this `source_ref` or `source_class`.
    Source(&'a str),
    /// The records with this `record_id`, in any tenant.
    Record(&'a str),
}

/// A record at an [`Origin`], or made from one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Descendant {
    /// Its tenant.
    pub tenant: String,
    /// Its id.
    pub record: String,
    /// The `kind` of its derivation, such as `summary`; otherwise `record`.
    pub kind: String,
    /// Its last lifecycle state.
    pub state: String,
    /// How many derivations lie between it and the origin.
    pub depth: usize,
}

#[derive(Default)]
pub(super) struct Records {
    /// Record ids, numbered apart from the labels so that the few labels stay in the cache.
    pub ids: Names,
    pub labels: Names,
    pub references: Names,
    /// A record's place here is the number of its id, or of an alias if another tenant had the id first.
    pub all: Vec<TracedRecord>,
    pub derivations: HashMap<usize, Derivation>,
    /// The records whose id another tenant had first.
    namesakes: HashMap<(Name, Name), usize>,
    shared_ids: HashSet<Name>,
    /// Parent and child.
    edges: BTreeSet<(usize, usize)>,
    /// Child and parent, for the edges through which the child's present content came.
    live_edges: BTreeSet<(usize, usize)>,
    /// The source class and reference that a record had before it was written again.
    former_sources: HashSet<(usize, Name, Name)>,
}

impl Records {
    /// The record that an id means to a reader: its own tenant's if there is one, or else another's.
    #[inline(always)]
    pub fn find(&self, id: &[u8], tenant: Option<Name>) -> Option<usize> {
        let id = self.ids.find(id)?;
        let first = id.index();
        let other = tenant.filter(|tenant| *tenant != self.all[first].tenant);
        let namesake = |tenant| self.namesakes.get(&(id, tenant));
        Some(
            other
                .and_then(|tenant| namesake(tenant).or(namesake(Name::NONE)))
                .copied()
                .unwrap_or(first),
        )
    }

    /// Draws into the cache what checking these events will read. It changes no result.
    pub fn prefetch<'e>(&self, events: impl Iterator<Item = Event<'e>>) {
        let mut ids = Vec::with_capacity(256);
        let mut subjects = Vec::with_capacity(64);
        for event in events {
            ids.extend(event.get(Key::Record).map(|id| self.ids.hash(id.bytes)));
            subjects.extend(event.get(Key::Subject).map(|subject| self.labels.hash(subject.bytes)));
            for key in [Key::Selected, Key::Candidates, Key::Parents] {
                if let Some(list) = event.get(key) {
                    list.items().for_each(|id| ids.push(self.ids.hash(id.bytes)));
                }
            }
        }
        self.labels.prefetch(&mut subjects);
        self.ids.prefetch(&mut ids);
        let records = ids.iter().map(|&index| &self.all[index as usize]);
        black_box(records.fold(0, |sum, record| sum ^ record.expires_at ^ i64::from(record.is_tainted)));
    }

    pub fn is_shared(&self, index: usize) -> bool {
        self.shared_ids.contains(&self.all[index].id)
    }

    /// The place of a tenant's record, which is made if it is new.
    #[inline(always)]
    pub fn entry(&mut self, text: &[u8], tenant: Name) -> usize {
        let id = self.ids.intern(text);
        let next = self.all.len();
        let index = match self.all.get(id.index()) {
            Some(first) if first.tenant != tenant => {
                self.shared_ids.insert(id);
                *self
                    .namesakes
                    .entry((id, tenant))
                    .or_insert_with(|| self.ids.alias(text).index())
            }
            _ => id.index(),
        };
        if index == next {
            self.all.push(TracedRecord {
                id,
                tenant,
                expires_at: NEVER,
                ..TracedRecord::default()
            });
        }
        index
    }

    #[inline(always)]
    pub fn set_source(&mut self, index: usize, source: Name, source_ref: Name) {
        let record = &mut self.all[index];
        let former = (
            std::mem::replace(&mut record.source, source),
            std::mem::replace(&mut record.source_ref, source_ref),
        );
        // The old source is kept only if the record has children, so that memory does not grow with rewrites.
        if former != (Name::NONE, Name::NONE) && former != (source, source_ref) && self.children(index).next().is_some()
        {
            self.former_sources.insert((index, former.0, former.1));
        }
    }

    /// Makes `parents` all that the child's content now comes from.
    pub fn set_parents(&mut self, child: usize, parents: &[usize]) {
        let old: Vec<_> = self
            .live_edges
            .range((child, 0)..=(child, usize::MAX))
            .copied()
            .collect();
        old.iter().for_each(|edge| _ = self.live_edges.remove(edge));
        self.live_edges.extend(parents.iter().map(|&parent| (child, parent)));
        self.edges.extend(parents.iter().map(|&parent| (parent, child)));
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.edges
            .range((parent, 0)..=(parent, usize::MAX))
            .map(|&(_, child)| child)
    }

    /// Clears a record's lineage, because its id is being reused for a new record.
    pub fn forget_parents(&mut self, index: usize) {
        self.set_parents(index, &[]);
        self.derivations.remove(&index);
        (self.all[index].has_parents, self.all[index].is_tainted) = (false, false);
    }

    /// Sets a record's lifecycle state. `place` is the trace and the line of the event.
    #[inline(always)]
    pub fn set_state(&mut self, index: usize, state: Name, place: (usize, u64)) {
        let former = std::mem::replace(&mut self.all[index].state, state);
        if former != state && former != Name::NONE && matches!(self.labels.text(state), b"purged" | b"quarantined") {
            self.taint_descendants(index, place);
        }
    }

    /// Taints every record whose present content derives from `root`.
    fn taint_descendants(&mut self, root: usize, place: (usize, u64)) {
        let mut queue = vec![root];
        while let Some(parent) = queue.pop() {
            let is_open = |child: &usize| !self.all[*child].is_tainted && self.live_edges.contains(&(*child, parent));
            for child in self.children(parent).filter(is_open).collect::<Vec<_>>() {
                self.all[child].is_tainted = true;
                self.derivations
                    .entry(child)
                    .and_modify(|derivation| derivation.tainted_at = place);
                queue.push(child);
            }
        }
    }

    pub fn label(&self, name: Name) -> String {
        printable(self.labels.text(name))
    }

    pub fn kind_of(&self, index: usize) -> String {
        let kind = self
            .derivations
            .get(&index)
            .map(|derivation| derivation.kind)
            .filter(|kind| *kind != Name::NONE);
        kind.map_or_else(|| "record".into(), |kind| self.label(kind))
    }

    pub fn lineage(&self, origin: Origin) -> Vec<Descendant> {
        let (id, class, reference) = match origin {
            Origin::Record(id) => (self.ids.find(id.as_bytes()), None, None),
            Origin::Source(name) => (
                None,
                self.labels.find(name.as_bytes()),
                self.references.find(name.as_bytes()),
            ),
        };
        let is_source = |source, source_ref| class == Some(source) || reference == Some(source_ref);
        let is_root = |record: &TracedRecord| id == Some(record.id) || is_source(record.source, record.source_ref);
        let mut seen: BTreeSet<usize> = (0..self.all.len()).filter(|&index| is_root(&self.all[index])).collect();
        seen.extend(
            self.former_sources
                .iter()
                .filter(|former| is_source(former.1, former.2))
                .map(|former| former.0),
        );
        let mut found: Vec<(usize, usize)> = seen.iter().map(|&root| (root, 0)).collect();
        let mut next = 0;
        while let Some(&(parent, depth)) = found.get(next) {
            found.extend(
                self.children(parent)
                    .filter(|child| seen.insert(*child))
                    .map(|child| (child, depth + 1)),
            );
            next += 1;
        }
        let describe = |(index, depth): (usize, usize)| {
            let TracedRecord { id, tenant, state, .. } = self.all[index];
            let record = printable(self.ids.text(id));
            let kind = self.kind_of(index);
            Descendant {
                tenant: self.label(tenant),
                record,
                kind,
                state: self.label(state),
                depth,
            }
        };
        found.into_iter().map(describe).collect()
    }
}
