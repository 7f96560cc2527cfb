use crate::value::{Encoder, Value};

/// A record as the store keeps it. [`record!`](crate::record!) implements this for a struct.
pub trait Record {
    /// Adds every stored field but the seal, always in the same order. Each must be read back exactly as it is here.
    fn fields(&self, fields: &mut Fields);

    /// The seal that is stored with the record.
    fn seal(&self) -> &str;

    /// Replaces the seal.
    fn set_seal(&mut self, seal: String);
}

/// Takes in the fields of a [`Record`].
pub struct Fields(pub(crate) Encoder);

impl Fields {
    /// Puts a field under the seal. `None` counts as no field, so a store can gain an optional one and keep its seals.
    pub fn add(&mut self, name: &str, value: impl Value) {
        if !value.is_absent() {
            self.0.sized(name.as_bytes());
            value.encode(&mut self.0);
        }
    }
}

/// Implements [`Record`] for a struct: its fields, a semicolon, and the `String` that holds its seal.
///
/// The fields' names and their order here are part of each seal. A field that is left out does not compile, so none
/// stays unprotected by mistake:
///
/// ```compile_fail
/// struct Note { text: String, source: String, seal: String }
///
/// mnemotest_seal::record!(Note { text; seal });
/// ```
#[macro_export]
macro_rules! record {
    ($record:ty { $($field:ident),+; $seal:ident }) => {
        impl $crate::Record for $record {
            fn fields(&self, fields: &mut $crate::Fields) {
                let Self { $($field,)+ $seal: _ } = self;
                $(fields.add(::core::stringify!($field), $field);)+
            }

            fn seal(&self) -> &str {
                &self.$seal
            }

            fn set_seal(&mut self, seal: ::std::string::String) {
                self.$seal = seal;
            }
        }
    };
}
