//! Undoes what typed columns do to a value: `jsonb` reorders and respaces, `real` and `vector` round.

use serde_json::Value as Json;

use crate::{Table, Value};

/// Larger numbers may be clocks, in which single precision would hide whole minutes.
const LARGEST_ROUNDED: f64 = 1e4;

/// The tables with their JSON in one spelling, and small fractions in single precision.
pub(crate) fn respelled(tables: &[Table]) -> Vec<Table> {
    let mut tables = tables.to_vec();
    let records = tables.iter_mut().flat_map(|table| &mut table.records);
    for (_, value) in records.flat_map(|record| &mut record.fields) {
        match value {
            Value::Real(number) => *number = rounded(*number),
            Value::Text(text) if text.starts_with(['{', '[']) => {
                if let Ok(mut json) = serde_json::from_str(text) {
                    round_within(&mut json);
                    json.sort_all_objects();
                    *text = json.to_string();
                }
            }
            _ => {}
        }
    }
    tables
}

fn round_within(json: &mut Json) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(round_within),
        Json::Object(members) => members.values_mut().for_each(round_within),
        _ => {
            if let Some(number) = json.as_f64().filter(|number| number.abs() < LARGEST_ROUNDED) {
                *json = rounded(number).into();
            }
        }
    }
}

fn rounded(number: f64) -> f64 {
    if number.abs() < LARGEST_ROUNDED {
        f64::from(number as f32)
    } else {
        number
    }
}
