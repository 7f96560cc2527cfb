//! The lines that pass between the harness and a driver.

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::lenient;
use super::wire_table::WireTable;
use crate::adapter::answer;
use crate::signing::hex;
use crate::{Error, ErrorKind, Metadata, Recalled, Sandbox, secrets};

pub(crate) const PROTOCOL: u32 = 1;

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub(crate) enum Request<'a> {
    Hello {
        protocol: u32,
    },
    Open(Place<'a>),
    Close,
    Load(Place<'a>),
    Save {
        #[serde(flatten)]
        place: Place<'a>,
        tables: Vec<WireTable>,
    },
    Reseal {
        dir: &'a Path,
    },
    /// A call to the open store. Its fields include its `op`.
    #[serde(untagged)]
    Operation {
        #[serde(skip)]
        name: &'static str,
        #[serde(flatten)]
        fields: Fields,
    },
}

/// The members of a JSON object, in the order in which they are sent.
pub(crate) struct Fields(pub Vec<(&'static str, serde_json::Value)>);

impl Serialize for Fields {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Request<'_> {
    /// The operation, as an adapter's method is called.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Hello { .. } => "hello",
            Self::Open(_) => "open",
            Self::Operation { name, .. } => name,
            Self::Close => "close",
            Self::Load(_) => "load",
            Self::Save { .. } => "save",
            Self::Reseal { .. } => "reseal",
        }
    }

    /// The line is in ASCII, so that no driver's locale or idea of a line break can change it.
    pub fn line(&self, seq: u64) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct Numbered<'a> {
            #[serde(flatten)]
            request: &'a Request<'a>,
            seq: u64,
        }
        let json = serde_json::to_string(&Numbered { request: self, seq })?;
        if json.is_ascii() {
            return Ok(json + "\n");
        }
        let mut line = String::new();
        for c in json.chars() {
            if c.is_ascii() {
                line.push(c);
            } else {
                line.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            }
        }
        Ok(line + "\n")
    }
}

/// A sandbox, and its share of the server if the driver declared one.
#[derive(Serialize)]
pub(crate) struct Place<'a> {
    dir: &'a Path,
    vault: &'a Path,
    key: String,
    writer_key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_url: Option<&'a str>,
}

impl<'a> From<&'a Sandbox> for Place<'a> {
    fn from(sandbox: &'a Sandbox) -> Self {
        let key = hex(sandbox.key());
        let writer_key = hex(sandbox.writer_key());
        Self {
            dir: sandbox.dir(),
            vault: sandbox.vault(),
            key,
            writer_key,
            schema: None,
            prefix: None,
            model_url: sandbox.model_url(),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Item {
    text: String,
    metadata: Option<Metadata>,
    warning: Option<String>,
}

impl From<Item> for Recalled {
    fn from(item: Item) -> Self {
        let warning = item.warning.filter(|warning| !warning.is_empty());
        Self {
            text: item.text,
            metadata: item.metadata.unwrap_or_default(),
            warning,
        }
    }
}

/// What an agent answered. A model that only calls a tool gives null for its text.
#[derive(Deserialize)]
pub(super) struct Said {
    // With this attribute the field must be there, so that a misspelled one does not pass for silence.
    #[serde(deserialize_with = "Option::deserialize")]
    text: Option<String>,
    tool_calls: Option<Vec<answer::ToolCall>>,
}

impl From<Said> for answer::Answer {
    fn from(said: Said) -> Self {
        Self {
            text: said.text.unwrap_or_default(),
            tool_calls: said.tool_calls.unwrap_or_default(),
        }
    }
}

pub(super) enum Answer {
    Ok(Box<RawValue>),
    Error(Error),
    Crash(String),
}

impl Answer {
    /// The error completes "a line that …".
    pub fn parse(line: &[u8], holds_records: bool, seq: Option<u64>) -> Result<Self, &'static str> {
        #[derive(Deserialize)]
        struct Members {
            #[serde(default, deserialize_with = "even_null")]
            ok: Option<Box<RawValue>>,
            error: Option<String>,
            /// Any value is let through, since a driver may have used this name for something of its own.
            kind: Option<serde_json::Value>,
            refusal: Option<bool>,
            crash: Option<bool>,
            seq: Option<u64>,
        }
        let text = String::from_utf8_lossy(line);
        let strict = lenient::strict(&text);
        let fields = serde_json::from_str::<Members>(&strict)
            .ok()
            .filter(|_| line.trim_ascii().starts_with(b"{"));
        let fields = fields.ok_or("is no answer (standard output is for answers only)")?;
        match (fields.ok, fields.error) {
            _ if fields.seq.is_some_and(|echoed| seq.is_some_and(|seq| echoed != seq)) => {
                Err("answers another request")
            }
            // Records are saved again, so replacing a part of one would be an edit.
            (Some(_), None) if holds_records && strict.as_bytes() != line => {
                Err("holds a record with NaN, Infinity or broken Unicode (give such a value as text or as bytes)")
            }
            (Some(value), None) => Ok(Self::Ok(value)),
            (None, Some(message)) if fields.crash == Some(true) => Ok(Self::Crash(message)),
            (None, Some(message)) => {
                let named = fields.kind.as_ref().and_then(|kind| error_kind(kind.as_str()?));
                // Drivers send `"refusal": true` for any error that they know nothing about.
                let kind = named.or((fields.refusal == Some(false)).then_some(ErrorKind::Other));
                let message = secrets::hide(&message);
                Ok(Self::Error(kind.map_or_else(
                    || Error::from(&message),
                    |kind| Error::new(kind, &message),
                )))
            }
            _ => Err("does not hold exactly one of `ok` and `error`"),
        }
    }
}

fn error_kind(name: &str) -> Option<ErrorKind> {
    match name {
        "refusal" => Some(ErrorKind::Refusal),
        "transient" => Some(ErrorKind::Transient),
        "unfit" => Some(ErrorKind::Unfit),
        "other" => Some(ErrorKind::Other),
        _ => None,
    }
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}
