//! What a server answered to one call.

use serde_json::Value;

use crate::targets::driver::lenient;

pub(crate) struct Answer {
    pub text: String,
    pub json: Option<Value>,
}

impl Answer {
    pub fn of_text(text: String) -> Self {
        let json = serde_json::from_str(&lenient::strict(&text)).ok();
        Self { text, json }
    }
}
