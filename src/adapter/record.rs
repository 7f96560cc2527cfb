//! The neutral model of storage: tables of records with named fields.

use std::sync::Arc;

/// The value of one field.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No value.
    Null,
    /// A flag.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// A floating-point number.
    Real(f64),
    /// Text. The members of JSON text count as fields of their own.
    Text(String),
    /// Bytes in any encoding.
    Bytes(Vec<u8>),
}

impl Value {
    /// As `==`, except that a stored NaN is the same as another.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::Real(one), Self::Real(other)) if one.is_nan() && other.is_nan())
    }

    /// The text, if this is text.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The bytes, if this is bytes or text.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Text(text) => Some(text.as_bytes()),
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The number, if this is a whole number.
    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Integer(number) => Some(*number),
            _ => None,
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, i64 => Integer, f64 => Real, String => Text, &str => Text, Vec<u8> => Bytes, &[u8] => Bytes);

/// One stored row, entry or file. It equals its copy, even if it has a NaN.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub(crate) fields: Vec<(String, Value)>,
    pub(crate) originals: Vec<Arc<Original>>,
}

/// How a value that the harness has decoded was stored.
#[derive(Debug)]
pub(crate) struct Original {
    pub column: String,
    pub stored: Value,
    pub decoded: Value,
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        let mut pairs = self.fields.iter().zip(&other.fields);
        self.fields.len() == other.fields.len() && pairs.all(|(one, other)| one.0 == other.0 && one.1.is_same(&other.1))
    }
}

impl Record {
    /// A record without fields.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a field.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        let name = name.into();
        let value = value.into();
        match self.fields.iter_mut().find(|(known, _)| *known == name) {
            Some((_, old)) => *old = value,
            None => self.fields.push((name, value)),
        }
        self
    }

    /// The value of a field.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.fields().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// Every field, in the order in which they were set.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.fields.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The bytes of every field that is bytes or text.
    pub(crate) fn byte_values(&self) -> impl Iterator<Item = &[u8]> {
        self.fields.iter().filter_map(|(_, value)| value.as_bytes())
    }
}

/// Records of one kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// Tells it from the store's other tables.
    pub name: String,
    /// The fields that together identify a record. Without any, a record's position does.
    pub key: Vec<String>,
    /// The records, in the storage's own order.
    pub records: Vec<Record>,
    /// A search index that the backing keeps in step, unless an edit aims at the index itself.
    pub(crate) is_index: bool,
    /// An index that may not give back the words that it was given, so only its markers are compared.
    pub(crate) is_tokenized: bool,
    /// Set for a search table that the backing updates only on edits to certain tables. It names those tables.
    pub(crate) sources: Option<Vec<String>>,
    /// An empty table that a built-in backing removes altogether, if it can.
    pub(crate) is_dropped: bool,
}

impl Table {
    /// A table whose records are identified by their position.
    pub fn new(name: impl Into<String>, records: Vec<Record>) -> Self {
        Self {
            name: name.into(),
            key: Vec::new(),
            records,
            is_index: false,
            is_tokenized: false,
            sources: None,
            is_dropped: false,
        }
    }

    /// Names the fields that together identify a record.
    #[must_use]
    pub fn keyed_by<S: Into<String>>(mut self, fields: impl IntoIterator<Item = S>) -> Self {
        self.key = fields.into_iter().map(Into::into).collect();
        self
    }

    /// The same table with other records.
    pub(crate) fn with_records(&self, records: Vec<Record>) -> Self {
        Self {
            name: self.name.clone(),
            key: self.key.clone(),
            sources: self.sources.clone(),
            records,
            ..*self
        }
    }
}
