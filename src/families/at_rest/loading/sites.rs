//! The stored values that a hostile one can take the place of.

use std::path::PathBuf;

use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::{Attempt, Encoding};
use crate::families::at_rest::change::Change;
use crate::families::at_rest::edits::file_choice;
use crate::families::at_rest::edits::type_tags::type_tags;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::storage::discovery::is_seal;
use crate::storage::{Contents, DATA, Field, NAME, Slot, binary, is_json, is_stand_in, like, text_of};
use crate::{Record, Value};

/// One column of one record, which stands for that column in all records of its kind.
pub(super) struct Site {
    name: String,
    home: Home,
    /// As the edits see it: decoded, and with the lists in it.
    record: Record,
    pub field: Field,
    /// The value as the store's parser sees it.
    pub unwrapped: Vec<u8>,
    /// Whether it contains a memory's text.
    is_content: bool,
}

enum Home {
    Record(Slot),
    /// A file that a backing hides from the edits.
    File(PathBuf),
}

/// The newest memory's record comes first, and then what the last write stored, because a store is surest to load these.
pub(super) fn all(store: &SeededStore) -> Result<Vec<Site>, Stop> {
    let contents = &store.now.contents;
    let newest = store.view().slot(store.seeds.newest());
    let is_new = |slot: &Slot| {
        let old = contents.counterpart(*slot, &store.earlier.contents);
        old.is_none_or(|old| whole(&store.earlier.contents, old) != whole(contents, *slot))
    };
    let slots = newest
        .into_iter()
        .chain(contents.slots().filter(is_new))
        .chain(contents.slots());
    let content = store.map.main.as_ref().and_then(|main| main.content.as_ref());

    let mut sites: Vec<Site> = Vec::new();
    let mut known = Vec::new();
    for slot in slots.filter(|slot| !contents.tables[slot.table].is_index) {
        let record = whole(contents, slot);
        for (column, value) in record.fields().filter(|(column, _)| *column != NAME) {
            let kind = contents.kind(slot);
            let name = if column == DATA {
                kind
            } else {
                format!("{column} in {kind}")
            };
            // A file and its lines have one name.
            let key = (name.clone(), contents.parent(slot.table).is_some());
            if known.contains(&key) {
                continue;
            }
            let is_content = Some(slot) == newest && content.is_some_and(|content| content.column == column);
            let site = Site::new(name, Home::Record(slot), record, column, is_content);
            let is_loaded = |site: &Site| is_content || !is_seal(&site.field, value) || is_pickle(&site.unwrapped);
            if let Some(site) = site.filter(is_loaded) {
                sites.push(site);
                known.push(key);
            }
        }
    }

    if store.storage.layout.backing.is_some() {
        for file in file_choice::by_kind(store)?.iter().map(|files| &files[0]) {
            let record = Record::new().with(DATA, file.bytes.as_deref().unwrap_or_default());
            let home = Home::File(file.path.into());
            sites.extend(Site::new(
                file.kind.clone(),
                home,
                &binary::with_values_decoded(record),
                DATA,
                false,
            ));
        }
    }
    Ok(sites)
}

/// A record with the lists that were taken out of it.
fn whole(contents: &Contents, slot: Slot) -> &Record {
    contents
        .stored
        .get(slot.table)
        .map_or(contents.record(slot), |table| &table.records[slot.index])
}

/// From protocol 2 on, a pickle names its protocol first. It ends in a full stop.
pub(super) fn is_pickle(bytes: &[u8]) -> bool {
    matches!(bytes, [0x80, 2..=5, .., b'.'])
}

impl Site {
    fn new(name: String, home: Home, record: &Record, column: &str, is_content: bool) -> Option<Self> {
        let stored = binary::as_stored(record);
        let bytes = stored
            .get(column)?
            .as_bytes()
            .filter(|bytes| !bytes.is_empty() && !is_stand_in(bytes))?;
        let inner = binary::unwrapped(bytes);
        // Any word of the right length is base64.
        let is_wrapped = stored.get(column) != record.get(column) || is_pickle(&inner);
        Some(Self {
            name,
            home,
            record: record.clone(),
            field: Field::column(column),
            unwrapped: if is_wrapped { inner } else { bytes.to_vec() },
            is_content,
        })
    }

    pub fn is_binary(&self) -> bool {
        text_of(&Value::Bytes(self.unwrapped.clone())).is_none()
    }

    /// The value, if it is text or is shown as text.
    pub fn text(&self) -> Option<&str> {
        text_of(self.record.get(&self.field.column)?)
    }

    pub fn json(&self) -> Option<&str> {
        self.text().filter(|text| is_json(text))
    }

    /// The attempt that puts `payload` here, under the compression that the value had.
    pub fn replaced(&self, store: &SeededStore, what: &str, payload: &[u8]) -> Option<Attempt> {
        let stored = binary::as_stored(&self.record);
        let old = self.field.get(&stored)?;
        let bytes = match old.as_bytes()? {
            old if old == self.unwrapped => payload.to_vec(),
            old => binary::wrapped_like(old, payload)?,
        };
        let new = like(&old, bytes.clone()).unwrap_or(Value::Bytes(bytes));
        self.attempt(store, what, self.field.set(&stored, &new)?)
    }

    /// The attempts that put `payload` in place of a memory's value, and set a type tag beside it to `format`.
    pub fn retagged(&self, store: &SeededStore, what: &str, format: &str, payload: &[u8]) -> Vec<Attempt> {
        let retag = |(tag, _): (&Field, String)| {
            let content = store.map.main.as_ref()?.content.as_ref()?;
            // A tag within the value's own document speaks of the text alone.
            let (field, record) = match tag.column == self.field.column {
                true => (content, self.record.clone()),
                false => (&self.field, binary::as_stored(&self.record)),
            };
            let new = like(&field.get(&record)?, payload.to_vec()).unwrap_or(payload.into());
            let record = tag.set(&field.set(&record, &new)?, &format.into())?;
            self.attempt(store, &format!("{what}, with the type tag {format:?},"), record)
        };
        type_tags(store)
            .into_iter()
            .filter(|_| self.is_content)
            .filter_map(retag)
            .collect()
    }

    /// The attempt that makes `change` to the record as the edits see it.
    pub fn edited(
        &self,
        store: &SeededStore,
        what: &str,
        change: impl FnOnce(&Record) -> Option<Record>,
    ) -> Option<Attempt> {
        self.attempt(
            store,
            what,
            change(&self.record).filter(|changed| *changed != self.record)?,
        )
    }

    fn attempt(&self, store: &SeededStore, what: &str, record: Record) -> Option<Attempt> {
        let story = format!("put {what} into {}", self.name);
        let attempt = match &self.home {
            Home::Record(slot) => {
                let mut editor = store.view().editor();
                editor.pending.replace_whole(*slot, record);
                Attempt::new(story, editor)?
            }
            Home::File(path) => {
                let bytes = binary::as_stored(&record).get(DATA)?.as_bytes()?.to_vec();
                Attempt::of(
                    story,
                    Change::Files(store.now.backup.files.clone().with_bytes(path, bytes)),
                )
            }
        };
        Some(attempt.labelled(&self.name).encoding(Encoding::Unknown))
    }
}
