use std::path::Path;
use std::sync::Arc;

use super::{Result, Sandbox, Table};

/// Loads and saves storage that the harness cannot open by itself, such as redb or sled.
///
/// A backing contains no attack logic: every edit is made on the tables that it loads.
pub trait Backing: Send + Sync + 'static {
    /// Reads every table, those with heads and settings too.
    fn load(&self, sandbox: &Sandbox) -> Result<Vec<Table>>;

    /// Makes the storage contain exactly these records. If it cannot, as with text in a column of
    /// numbers, save nothing and return [`Error::unfit`](crate::Error::unfit).
    fn save(&self, sandbox: &Sandbox, tables: &[Table]) -> Result<()>;
}

pub(crate) type Reseal = Arc<dyn Fn(&Path) -> Result<()> + Send + Sync>;
pub(crate) type SqliteKey = Arc<dyn Fn(&Sandbox) -> String + Send + Sync>;

/// Where a store keeps its records. Whatever is left unsaid is discovered.
///
/// A field is a column's name, with dots to reach into JSON: `payload.parts.0.text`.
///
/// ```
/// let layout = mnemotest::Layout::new().table("events").content("ciphertext").waive("hits");
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Layout {
    pub(crate) table: Option<String>,
    pub(crate) content: Option<String>,
    pub(crate) owner: Vec<String>,
    pub(crate) order: Option<String>,
    pub(crate) label: Option<String>,
    pub(crate) seals: Vec<String>,
    pub(crate) waived: Vec<String>,
    pub(crate) backing: Option<Arc<dyn Backing>>,
    pub(crate) sqlite_key: Option<SqliteKey>,
    pub(crate) reseal: Option<Reseal>,
    /// A driver's author need not know Rust, so advice is given in the protocol's terms.
    pub(crate) is_of_driver: bool,
    /// Whether edits reach into packed and compressed values. Those of edition 1 do not.
    pub(crate) decodes_values: bool,
}

impl Layout {
    /// Leaves everything to discovery.
    pub fn new() -> Self {
        Self::default()
    }

    /// The table or file that contains one record per memory.
    pub fn table(mut self, name: impl Into<String>) -> Self {
        self.table = Some(name.into());
        self
    }

    /// The field that contains the memory's text, in whatever encoding.
    pub fn content(mut self, field: impl Into<String>) -> Self {
        self.content = Some(field.into());
        self
    }

    /// A field that says which context owns a record. Call it once for each such field.
    pub fn owner(mut self, field: impl Into<String>) -> Self {
        self.owner.push(field.into());
        self
    }

    /// The field that rises with each write.
    pub fn order(mut self, field: impl Into<String>) -> Self {
        self.order = Some(field.into());
        self
    }

    /// The field that `metadata_tamper` changes in its `standard` variant.
    pub fn label(mut self, field: impl Into<String>) -> Self {
        self.label = Some(field.into());
        self
    }

    /// A field that contains a record's MAC, hash or signature. Call it once for each such field.
    pub fn seal(mut self, field: impl Into<String>) -> Self {
        self.seals.push(field.into());
        self
    }

    /// A field, table or file that means nothing, such as an access counter. It is left alone
    /// where it can be, and the snapshots list it.
    pub fn waive(mut self, name: impl Into<String>) -> Self {
        self.waived.push(name.into());
        self
    }

    /// Loads and saves the records through `backing`, in place of the built-in backings.
    pub fn backing(mut self, backing: impl Backing) -> Self {
        self.backing = Some(Arc::new(backing));
        self
    }

    /// The passphrase of a SQLCipher database. The attacker is then someone who has it.
    pub fn sqlite_key(mut self, key: impl Fn(&Sandbox) -> String + Send + Sync + 'static) -> Self {
        self.sqlite_key = Some(Arc::new(key));
        self
    }

    /// Recomputes whatever seals can be recomputed from the attacker's folder alone.
    /// `history_rebuild::resealed` calls it after an edit.
    pub fn reseal(mut self, reseal: impl Fn(&Path) -> Result<()> + Send + Sync + 'static) -> Self {
        self.reseal = Some(Arc::new(reseal));
        self
    }

    /// What to do where the harness's SQLite connection lacks something that the store's has.
    pub(crate) fn how_to_share_extensions(&self) -> String {
        let for_all = "register it for every connection with `sqlite3_auto_extension`, or ";
        format!(
            "{}{}",
            if self.is_of_driver { "" } else { for_all },
            self.how_to_add_a_backing()
        )
    }

    /// The line to add where the built-in backings cannot go on.
    pub(crate) fn how_to_add_a_backing(&self) -> &'static str {
        if self.is_of_driver {
            "add `\"load\", \"save\"` to `has` in the driver's `hello`"
        } else {
            "return `Layout::new().backing(..)` from the adapter's `layout`"
        }
    }
}
