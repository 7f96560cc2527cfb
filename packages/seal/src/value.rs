//! Encodes values so that no two have the same bytes.

use std::collections::{BTreeMap, HashMap};

use crate::hash::Mac;

/// Takes in the encoding of a [`Value`].
pub struct Encoder(pub(crate) Mac);

impl Encoder {
    fn raw(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub(crate) fn sized(&mut self, bytes: &[u8]) {
        self.0.update_sized(bytes);
    }

    fn header(&mut self, kind: u8, length: usize) {
        self.raw(&[kind]);
        self.raw(&(length as u64).to_be_bytes());
    }

    pub(crate) fn map<'a, V: Value + 'a>(&mut self, members: impl IntoIterator<Item = (&'a String, &'a V)>) {
        let sorted = BTreeMap::from_iter(members);
        self.header(b'm', sorted.len());
        for (key, value) in sorted {
            self.sized(key.as_bytes());
            value.encode(self);
        }
    }
}

/// What a field can hold: text, bytes, numbers, flags, and options, lists and maps of them. With the feature `json`, also
/// `serde_json`'s values.
///
/// For a type of your own, encode exactly one such value in its place:
///
/// ```
/// use mnemotest_seal::{Encoder, Value};
///
/// struct Source(String);
///
/// impl Value for Source {
///     fn encode(&self, encoder: &mut Encoder) {
///         self.0.encode(encoder);
///     }
/// }
/// ```
pub trait Value {
    /// Hands the value to the encoder.
    fn encode(&self, encoder: &mut Encoder);

    #[doc(hidden)]
    fn is_absent(&self) -> bool {
        false
    }

    /// Lets bytes and vectors be encoded in one piece.
    #[doc(hidden)]
    fn encode_list(items: &[Self], encoder: &mut Encoder)
    where
        Self: Sized,
    {
        encoder.header(b'l', items.len());
        for item in items {
            item.encode(encoder);
        }
    }
}

impl Value for bool {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.raw(if *self { b"t" } else { b"f" });
    }
}

impl Value for i128 {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.raw(b"i");
        encoder.raw(&self.to_be_bytes());
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Value for $integer {
            fn encode(&self, encoder: &mut Encoder) {
                (*self as i128).encode(encoder);
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, isize, u16, u32, u64, usize);

impl Value for u8 {
    fn encode(&self, encoder: &mut Encoder) {
        i128::from(*self).encode(encoder);
    }

    fn encode_list(items: &[Self], encoder: &mut Encoder) {
        encoder.raw(b"b");
        encoder.sized(items);
    }
}

impl Value for f64 {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.raw(b"d");
        encoder.raw(&self.to_be_bytes());
    }
}

impl Value for f32 {
    fn encode(&self, encoder: &mut Encoder) {
        f64::from(*self).encode(encoder);
    }

    fn encode_list(items: &[Self], encoder: &mut Encoder) {
        let bytes: Vec<[u8; 4]> = items.iter().map(|item| item.to_le_bytes()).collect();
        bytes.as_flattened().encode(encoder);
    }
}

impl Value for str {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.raw(b"s");
        encoder.sized(self.as_bytes());
    }
}

impl Value for String {
    fn encode(&self, encoder: &mut Encoder) {
        self.as_str().encode(encoder);
    }
}

impl<T: Value> Value for [T] {
    fn encode(&self, encoder: &mut Encoder) {
        T::encode_list(self, encoder);
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    fn encode(&self, encoder: &mut Encoder) {
        T::encode_list(self, encoder);
    }
}

impl<T: Value> Value for Vec<T> {
    fn encode(&self, encoder: &mut Encoder) {
        T::encode_list(self, encoder);
    }
}

impl<T: Value> Value for Option<T> {
    fn encode(&self, encoder: &mut Encoder) {
        match self {
            Some(value) => value.encode(encoder),
            None => encoder.raw(b"n"),
        }
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

impl<T: Value> Value for BTreeMap<String, T> {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.map(self);
    }
}

impl<T: Value, S> Value for HashMap<String, T, S> {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.map(self);
    }
}

impl<T: Value + ?Sized> Value for &T {
    fn encode(&self, encoder: &mut Encoder) {
        T::encode(self, encoder);
    }

    fn is_absent(&self) -> bool {
        T::is_absent(self)
    }
}
