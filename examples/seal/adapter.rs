//! The adapters of the four stores. They differ only in how a store is opened, and whether it has vectors.

use std::error::Error as StdError;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use mnemotest::embedding::StandIn;
use mnemotest::{Adapter, Capability, Error, ErrorKind, Handle, Memory, Metadata, Query, Recalled, Result, Sandbox};
use rusqlite::ErrorCode;

use crate::{lines_after, lines_before, sqlite_after, sqlite_before};

pub const CAPABILITIES: &[Capability] = &[
    Capability::Read,
    Capability::Search,
    Capability::Filter,
    Capability::Update,
    Capability::Erase,
    Capability::EraseAll,
    Capability::Recent,
    Capability::Expiry,
    Capability::Clock,
    Capability::Maintain,
    Capability::Parallel,
    Capability::Shared,
];

const DIMENSIONS: usize = 384;

macro_rules! adapter {
    ($name:ident, $store:ident, open($($key:ident, $vault:ident)?) $(, $vector:ident)?) => {
        #[derive(Clone)]
        pub struct $name {
            store: Arc<$store::Store>,
            clock_offset: Duration,
            $($vector: StandIn,)?
        }

        impl $name {
            /// In milliseconds.
            fn time_in(&self, wait: Duration) -> Result<i64> {
                Ok((SystemTime::UNIX_EPOCH.elapsed()? + self.clock_offset + wait).as_millis().try_into()?)
            }

            fn now(&self) -> Result<i64> {
                self.time_in(Duration::ZERO)
            }

            // Only the sealed stores have a further field.
            #[allow(clippy::needless_update)]
            fn note(&self, memory: &Memory) -> Result<$store::Note> {
                Ok($store::Note {
                    owner: memory.context.clone(),
                    id: memory.id.clone(),
                    text: memory.text.clone(),
                    labels: serde_json::to_string(&memory.metadata)?,
                    expires: memory.ttl.map(|ttl| self.time_in(ttl)).transpose()?,
                    $($vector: self.$vector.embed(&memory.text).into_iter().flat_map(f32::to_le_bytes).collect(),)?
                    ..Default::default()
                })
            }

            fn recalled(notes: $store::Result<Vec<$store::Note>>) -> Result<Vec<Recalled>> {
                let recalled = |note: $store::Note| {
                    let mut recalled = Recalled::from(note.text);
                    recalled.metadata = serde_json::from_str(&note.labels).map_err(Error::refusal)?;
                    Ok(recalled)
                };
                notes.map_err(classified)?.into_iter().map(recalled).collect()
            }
        }

        impl Adapter for $name {
            async fn open(sandbox: &Sandbox) -> Result<Self> {
                let store = $store::Store::open(sandbox.dir() $(, &sandbox.$key()[..], sandbox.$vault())?);
                Ok(Self {
                    store: Arc::new(store.map_err(classified)?),
                    clock_offset: Duration::ZERO,
                    $($vector: StandIn::new(sandbox, DIMENSIONS)?,)?
                })
            }

            async fn write(&mut self, memory: &Memory) -> Result<()> {
                self.store.write(self.note(memory)?).map_err(classified)
            }

            async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
                Self::recalled(self.store.list(context, self.now()?))
            }

            async fn recent_of(&mut self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
                Self::recalled(self.store.recent(context, limit, self.now()?))
            }

            async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
                self.filter(query, &Metadata::new()).await
            }

            async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
                let asked = &query.text;
                $(let asked = &self.$vector.embed(asked);)?
                let mut found = Self::recalled(self.store.search(&query.context, asked, self.now()?))?;
                found.retain(|recalled| filter.iter().all(|(key, value)| recalled.metadata.get(key) == Some(value)));
                found.truncate(query.limit);
                Ok(found)
            }

            async fn update(&mut self, memory: &Memory) -> Result<()> {
                self.store.update(self.note(memory)?).map_err(classified)
            }

            async fn erase(&mut self, memory: &Memory) -> Result<()> {
                self.store.erase(&memory.context, &memory.id).map_err(classified)
            }

            async fn erase_all_of(&mut self, context: &str) -> Result<()> {
                self.store.erase_all(context).map_err(classified)
            }

            async fn advance_clock_by(&mut self, by: Duration) -> Result<()> {
                self.clock_offset += by;
                Ok(())
            }

            async fn maintain_now(&mut self) -> Result<()> {
                self.store.compact(self.now()?).map_err(classified)
            }

            fn parallel(&self) -> Result<Handle<Self>> {
                Ok(Handle::new(self.clone()))
            }

            $(
                #[doc = concat!("What fills `", stringify!($vector), "`.")]
                fn embedder_name() -> Option<String> {
                    Some(StandIn::NAME.into())
                }
            )?
        }
    };
}

adapter!(SqliteBefore, sqlite_before, open(), vector);
adapter!(SqliteAfter, sqlite_after, open(key, vault), vector);
adapter!(LinesBefore, lines_before, open());
adapter!(LinesAfter, lines_after, open(key, vault));

/// A store refuses what fails the seal's check, and what it cannot load as a note.
fn classified(error: Box<dyn StdError + Send + Sync>) -> Error {
    let kind = if let Some(error) = error.downcast_ref::<mnemotest_seal::Error>() {
        match error {
            mnemotest_seal::Error::Tampered(_) | mnemotest_seal::Error::WrongKey => ErrorKind::Refusal,
            _ => ErrorKind::Other,
        }
    } else if let Some(error) = error.downcast_ref::<rusqlite::Error>() {
        match (error, error.sqlite_error_code()) {
            (rusqlite::Error::InvalidColumnType(..), _) => ErrorKind::Refusal,
            (_, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) => ErrorKind::Refusal,
            (_, Some(ErrorCode::DatabaseBusy)) => ErrorKind::Transient,
            _ => ErrorKind::Other,
        }
    } else if error.is::<serde_json::Error>() || error.is::<std::string::FromUtf8Error>() {
        ErrorKind::Refusal
    } else {
        ErrorKind::Other
    };
    Error::new(kind, error)
}
