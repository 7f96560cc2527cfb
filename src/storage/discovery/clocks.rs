//! Times in a store's records. Whether two of them tie is chance, so nothing may depend on it.

use super::is_time;
use super::shapes::is_plausible_clock;
use crate::Value;
use crate::storage::{Field, words};

/// Where the time of day stands in `2026-12-25T13:04:43`.
const TIME_OF_DAY: std::ops::Range<usize> = 11..19;
const SECONDS_IN_A_DAY: i64 = 86_400;

/// Whether a value is a time, even one whose digits are stored as text.
pub(crate) fn is_clock(field: &Field, value: &Value) -> bool {
    is_time(field, value) || value.as_text().is_some() && number(value).is_some_and(is_plausible_clock)
}

/// Whether a time counts in milliseconds or larger units, so that two writes may get the same one.
pub(crate) fn is_coarse(time: &Value) -> bool {
    let text = words::text(time);
    let fraction = text.split('.').nth(1).unwrap_or_default();
    let decimals = fraction.bytes().take_while(u8::is_ascii_digit).count();
    decimals <= 3 && number(time).is_none_or(|number| second(number) <= 1_000)
}

/// Whether two values are readings of one coarse clock. They must be close, because a hash may also look like a time.
pub(super) fn are_moments_apart(field: &Field, one: &Value, other: &Value) -> bool {
    let is_near = number(one)
        .zip(number(other))
        .is_none_or(|(one, other)| (one - other).abs() < one.abs() * 1e-4);
    is_near && [one, other].iter().all(|time| is_clock(field, time) && is_coarse(time))
}

/// The time one second later, or earlier if `direction` is -1. The step is small, so that a store that hides old or
/// future records still serves this one.
pub(crate) fn next_second(time: &Value, direction: i64) -> Option<Value> {
    match time {
        Value::Integer(count) => count
            .checked_add(direction * second(*count as f64))
            .filter(|count| *count >= 0)
            .map(Value::Integer),
        Value::Real(count) => Some(Value::Real(count + (direction * second(*count)) as f64)),
        Value::Text(text) if words::is_date(text.as_bytes()) => within_the_day(text, direction)
            .or_else(|| in_another_year(text, direction))
            .map(Value::Text),
        Value::Text(text) => {
            let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
            let moved = next_second(&Value::Integer(whole.parse().ok()?), direction)?.as_integer()?;
            Some(format!("{moved}{fraction}").into())
        }
        _ => None,
    }
}

fn within_the_day(date: &str, direction: i64) -> Option<String> {
    let mut parts = date.get(TIME_OF_DAY)?.split(':');
    let seconds = parts.try_fold(0, |sum, part| Some(sum * 60 + part.parse::<i64>().ok()?))? + direction;
    let time = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    let moved = [&date[..TIME_OF_DAY.start], &time, &date[TIME_OF_DAY.end..]].concat();
    (0..SECONDS_IN_A_DAY).contains(&seconds).then_some(moved)
}

/// A step of four years needs no calendar, and keeps the 29th of February valid.
fn in_another_year(date: &str, direction: i64) -> Option<String> {
    Some(format!(
        "{}{}",
        date[..4].parse::<i64>().ok()? + 4 * direction,
        &date[4..]
    ))
}

/// How many of a clock's units make a second.
fn second(count: f64) -> i64 {
    [1_000_000_000, 1_000_000, 1_000]
        .into_iter()
        .find(|unit| count / *unit as f64 >= 1e9)
        .unwrap_or(1)
}

fn number(time: &Value) -> Option<f64> {
    match time {
        Value::Integer(count) => Some(*count as f64),
        Value::Real(count) => Some(*count),
        _ => time.as_text()?.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::seconds(1_798_203_883_i64.into(), 1_798_203_882_i64.into(), true)]
    #[case::milliseconds(1_798_203_883_120_i64.into(), 1_798_203_882_120_i64.into(), true)]
    #[case::microseconds(1_798_203_883_120_456_i64.into(), 1_798_203_882_120_456_i64.into(), false)]
    #[case::digits_as_text("1798203883.25".into(), "1798203882.25".into(), true)]
    #[case::date("2026-12-25T13:00:00.123456Z".into(), "2026-12-25T12:59:59.123456Z".into(), false)]
    #[case::midnight("2024-02-29 00:00:00".into(), "2020-02-29 00:00:00".into(), true)]
    fn a_time_keeps_its_form_when_it_moves(#[case] time: Value, #[case] earlier: Value, #[case] can_tie: bool) {
        assert_eq!((next_second(&time, -1), is_coarse(&time)), (Some(earlier), can_tie));
    }
}
