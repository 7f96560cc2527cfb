//! Seals JSON by what it means, so its spacing and the order of its members may change.

use serde_json::{Map, Value as Json};

use crate::value::{Encoder, Value};

impl Value for Json {
    fn encode(&self, encoder: &mut Encoder) {
        match self {
            Json::Null => None::<bool>.encode(encoder),
            Json::Bool(flag) => flag.encode(encoder),
            Json::Number(number) => match (number.as_i128(), number.as_f64()) {
                (Some(integer), _) => integer.encode(encoder),
                (_, Some(float)) => float.encode(encoder),
                // Only `arbitrary_precision` has such numbers. No other JSON is encoded as bytes.
                _ => number.to_string().as_bytes().encode(encoder),
            },
            Json::String(text) => text.encode(encoder),
            Json::Array(items) => items.encode(encoder),
            Json::Object(members) => members.encode(encoder),
        }
    }

    /// As `None` does in Python.
    fn is_absent(&self) -> bool {
        self.is_null()
    }
}

impl Value for Map<String, Json> {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.map(self);
    }
}
