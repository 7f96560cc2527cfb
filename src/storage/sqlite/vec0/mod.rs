//! The `vec0` tables of sqlite-vec 0.1, read and written through their shadow tables, so that no extension is needed.
//!
//! Rows lie in chunks of a fixed size, and the rows of one chunk share their partition keys. Each vector column and
//! each metadata column has one blob for a chunk, with a cell for each row.

mod read;
mod write;

use rusqlite::Connection;

use super::master::{self, SchemaEntry};
use super::sql::{self, Token};
use crate::storage::ROWID;
use crate::storage::names::quoted;

const DEFAULT_CHUNK_SIZE: usize = 1024;
/// A text's cell has its length in four bytes, and then this many of its bytes. Longer ones lie in a table as well.
const TEXT_PREFIX: usize = 12;

#[derive(Clone, PartialEq)]
pub(super) struct VectorTable {
    name: String,
    chunk_size: usize,
    columns: Vec<VecColumn>,
}

#[derive(Clone, PartialEq)]
struct VecColumn {
    field: String,
    role: VecRole,
    /// It counts the columns of its role, from 0, and is part of the names in the shadow tables.
    number: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum VecRole {
    Rowid,
    TextKey,
    Partition,
    Auxiliary,
    /// A vector of this many bytes.
    Vector(usize),
    Metadata(CellType),
}

#[derive(Clone, Copy, PartialEq)]
enum CellType {
    Flag,
    Integer,
    Real,
    Text,
}

impl VectorTable {
    /// Returns `None` if the table's definition or its shadow tables are not those of this format.
    pub fn of(entry: &SchemaEntry, entries: &[SchemaEntry]) -> Option<Self> {
        let chunk_size =
            sql::option(&entry.sql, "chunk_size").map_or(Some(DEFAULT_CHUNK_SIZE), |it| it.parse().ok())?;
        let mut columns: Vec<VecColumn> = Vec::new();
        for definition in sql::definitions(&entry.sql)
            .iter()
            .filter(|it| !it.get(1).is_some_and(|sign| sign.is("=")))
        {
            let (field, role) = field_and_role(definition)?;
            let is_alike = |other: &&VecColumn| std::mem::discriminant(&other.role) == std::mem::discriminant(&role);
            columns.push(VecColumn {
                field,
                role,
                number: columns.iter().filter(is_alike).count(),
            });
        }
        if !columns.iter().any(|column| column.role == VecRole::Rowid) {
            columns.insert(
                0,
                VecColumn {
                    field: ROWID.into(),
                    role: VecRole::Rowid,
                    number: 0,
                },
            );
        }
        let table = Self {
            name: entry.name.clone(),
            chunk_size,
            columns,
        };
        let is_there = |shadow: &String| entries.iter().any(|entry| entry.name == *shadow);
        table.data_shadows().iter().all(is_there).then_some(table)
    }

    pub fn key(&self) -> Vec<String> {
        let keys = self
            .columns
            .iter()
            .filter(|column| matches!(column.role, VecRole::Rowid | VecRole::TextKey));
        keys.map(|column| column.field.clone()).collect()
    }

    pub fn has_vectors_only(&self) -> bool {
        self.columns
            .iter()
            .all(|column| matches!(column.role, VecRole::Rowid | VecRole::TextKey | VecRole::Vector(_)))
    }

    pub fn shadows(&self) -> Vec<String> {
        [self.data_shadows(), vec![self.shadow("info")]].concat()
    }

    /// Removes the table from the schema by hand, because `DROP TABLE` would need the extension.
    pub fn remove(&self, connection: &Connection) -> rusqlite::Result<()> {
        master::redefine(connection, &self.name, None)?;
        let mut statements = self
            .shadows()
            .into_iter()
            .map(|shadow| format!("DROP TABLE IF EXISTS {}", quoted(&shadow)));
        statements.try_for_each(|statement| connection.execute_batch(&statement))
    }

    fn data_shadows(&self) -> Vec<String> {
        let mut shadows = vec![self.shadow("chunks"), self.shadow("rowids")];
        shadows.extend(
            self.with_role(VecRole::Auxiliary)
                .next()
                .map(|_| self.shadow("auxiliary")),
        );
        shadows.extend(self.columns.iter().filter_map(|column| Some(self.blobs_of(column)?.0)));
        shadows.extend(
            self.with_role(VecRole::Metadata(CellType::Text))
                .map(|column| self.long_texts_of(column)),
        );
        shadows
    }

    fn shadow(&self, suffix: &str) -> String {
        format!("{}_{suffix}", self.name)
    }

    /// The shadow table with a column's blobs, and their column there.
    fn blobs_of(&self, column: &VecColumn) -> Option<(String, &'static str)> {
        match column.role {
            VecRole::Vector(_) => Some((self.shadow(&format!("vector_chunks{:02}", column.number)), "vectors")),
            VecRole::Metadata(_) => Some((self.shadow(&format!("metadatachunks{:02}", column.number)), "data")),
            _ => None,
        }
    }

    fn long_texts_of(&self, column: &VecColumn) -> String {
        self.shadow(&format!("metadatatext{:02}", column.number))
    }

    fn with_role(&self, role: VecRole) -> impl Iterator<Item = &VecColumn> {
        self.columns.iter().filter(move |column| column.role == role)
    }
}

impl VecRole {
    /// How many bits a row's cell has in a blob.
    fn bits(self) -> usize {
        match self {
            Self::Vector(bytes) => 8 * bytes,
            Self::Metadata(CellType::Flag) => 1,
            Self::Metadata(CellType::Text) => 8 * (4 + TEXT_PREFIX),
            _ => 64,
        }
    }
}

fn field_and_role(definition: &[Token<'_>]) -> Option<(String, VecRole)> {
    let words: Vec<String> = definition.iter().map(|token| token.text.to_lowercase()).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let role = match words[..] {
        ["+", _, ..] => return Some((definition[1].unquoted(), VecRole::Auxiliary)),
        [_, _, "partition", ..] => VecRole::Partition,
        [_, "text", "primary", ..] => VecRole::TextKey,
        [_, _, "primary", ..] => VecRole::Rowid,
        // An approximate index has shadow tables of another format.
        [_, element, size, ..] if size.starts_with('[') && !words.contains(&"indexed") => {
            let dimensions: usize = definition[2].unquoted().trim().parse().ok()?;
            let bytes = match element {
                "bit" => dimensions / 8,
                "int8" | "i8" => dimensions,
                _ => 4 * dimensions,
            };
            // The name keeps discovery from taking a short vector for a seal.
            return Some((format!("{} vector", definition[0].unquoted()), VecRole::Vector(bytes)));
        }
        [_, "bool" | "boolean", ..] => VecRole::Metadata(CellType::Flag),
        [_, "int" | "integer" | "int64" | "integer64", ..] => VecRole::Metadata(CellType::Integer),
        [_, "float" | "double" | "float64" | "f64", ..] if !words.contains(&"indexed") => {
            VecRole::Metadata(CellType::Real)
        }
        [_, "text", ..] => VecRole::Metadata(CellType::Text),
        _ => return None,
    };
    Some((definition[0].unquoted(), role))
}
