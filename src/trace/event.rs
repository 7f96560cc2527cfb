//! Finds the events in a line, and tells a broken event from somebody else's log line.

use std::borrow::Cow;

use memchr::memmem;

use super::MAX_DEPTH;
use super::json::{self, Raw, ScanError, Shape};
use super::lookalike::{is_an_event_in_another_encoding, looks_like_an_event, nests_a_list, wraps_an_event};
use super::vocabulary::{EventType, KEYS, Key, type_named};

/// The members of one event, as places in its line.
#[derive(Clone, Default)]
pub(super) struct EventMembers<'a> {
    line: &'a [u8],
    present: u32,
    shapes: [Shape; KEYS.len()],
    /// A start and a length.
    places: [(u32, u32); KEYS.len()],
}

pub(super) type Event<'a> = &'a EventMembers<'a>;

impl<'a> EventMembers<'a> {
    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<Raw<'a>> {
        let (shape, (start, length)) = (self.shapes[key as usize], self.places[key as usize]);
        self.has(key).then(|| Raw {
            shape,
            bytes: &self.line[start as usize..][..length as usize],
        })
    }

    #[inline(always)]
    pub fn has(&self, key: Key) -> bool {
        self.present >> key as u32 & 1 == 1
    }

    #[inline(always)]
    pub fn lists_records(&self) -> bool {
        self.has(Key::Selected) || self.has(Key::Candidates)
    }

    /// A member's text, unless it is missing, null, empty or not a scalar.
    #[inline(always)]
    pub fn text(&self, key: Key) -> Option<Cow<'a, [u8]>> {
        self.get(key)?.text().filter(|text| !text.is_empty())
    }

    /// Whether a member says that there is nothing, as opposed to being left out.
    #[inline(always)]
    pub fn is_blank(&self, key: Key) -> bool {
        self.get(key)
            .is_some_and(|raw| raw.shape == Shape::Null || raw.bytes.is_empty())
    }
}

// Nearly every value is an event, so boxing that variant would cost more than it saves.
#[allow(clippy::large_enum_variant)]
pub(super) enum Found<'a> {
    Event(EventType, EventMembers<'a>),
    Broken(Cow<'static, str>),
    /// An event of the user's own that lists records as ours do.
    UnknownUse,
}

impl Found<'_> {
    pub fn event(&self) -> Option<Event<'_>> {
        if let Self::Event(_, event) = self {
            Some(event)
        } else {
            None
        }
    }
}

/// Visits each event in a line, whatever a logger has put around it.
#[inline(always)]
pub(super) fn find_all<'a>(line: &'a [u8], mut visit: impl FnMut(Found<'a>)) {
    let mut at = 0;
    while at < line.len() {
        let start = if line[at..].starts_with(b"{\"") {
            Some(at)
        } else {
            next_object(line, at)
        };
        let gap = &line[at..start.unwrap_or(line.len())];
        if !gap.is_empty() && looks_like_an_event(gap) {
            return visit(Found::Broken(
                "it looks like an event, or part of one, but is not a JSON object".into(),
            ));
        }
        if !gap.is_empty() && gap.contains(&0) {
            return visit(Found::Broken(
                "it contains NUL bytes: a damaged file, or UTF-16 after UTF-8".into(),
            ));
        }
        if !gap.is_empty() && is_an_event_in_another_encoding(gap) {
            return visit(Found::Broken(
                "it contains an event in another encoding than the file starts with".into(),
            ));
        }
        let Some(start) = start else { return };
        let mut event = EventMembers {
            line,
            ..EventMembers::default()
        };
        let mut present = 0;
        let mut repeated = None;
        let scanned = json::members(line, start, |key, value| {
            let key = match key.shape {
                Shape::PlainString => Key::named(key.bytes),
                _ => escaped_key(key),
            };
            let Some(key) = key else { return };
            if present >> key as u32 & 1 == 1 {
                repeated = Some(key);
            }
            present |= 1u32 << key as u32;
            let offset = value.bytes.as_ptr().addr() - line.as_ptr().addr();
            event.shapes[key as usize] = value.shape;
            event.places[key as usize] = (offset as u32, value.bytes.len() as u32);
        });
        event.present = present;
        at = match scanned {
            Ok(end) => end,
            // After a log prefix, a stray brace may be part of an unrelated message.
            Err(_) if !is_padding(gap) && !event.has(Key::Event) && !may_be_ours(&line[start..]) => return,
            Err(broken) => return visit(Found::Broken(cause(broken))),
        };
        let name = event.text(Key::Event);
        match (name.as_deref().and_then(type_named), repeated) {
            (Some(EventType::Retrieval), None) if !event.lists_records() && nests_a_list(&line[start..at]) => {
                visit(Found::Broken("its lists of records are not at its top level".into()));
            }
            (Some(kind), None) => visit(Found::Event(kind, event)),
            (Some(_), Some(key)) => visit(Found::Broken(format!("it has `{}` twice", key.name()).into())),
            (None, _) if (name.is_none() || repeated.is_some()) && looks_like_an_event(&line[start..at]) => {
                visit(Found::Broken(
                    "it looks like an event, but has no single `event` name at its top level".into(),
                ));
            }
            (None, _) if wraps_an_event(&line[start..at]) => {
                visit(Found::Broken(
                    "it looks like an event inside an envelope with an `event` of its own".into(),
                ));
            }
            (None, _) if event.lists_records() || event.has(Key::Authority) => visit(Found::UnknownUse),
            (None, _) => {}
        }
    }
}

#[cold]
fn escaped_key(key: Raw) -> Option<Key> {
    Key::named(&key.text()?)
}

/// The next brace that is followed by a quote, or by nothing.
fn next_object(line: &[u8], from: usize) -> Option<usize> {
    let mut braces = memchr::memchr_iter(b'{', &line[from..]).map(|offset| from + offset);
    braces.find(|&brace| matches!(line[brace + 1..].trim_ascii_start(), [] | [b'"', ..]))
}

/// Spaces, byte-order marks, and the punctuation of an array of events.
fn is_padding(text: &[u8]) -> bool {
    text.iter().all(|byte| b" \t,[\x1e\xef\xbb\xbf".contains(byte))
}

fn may_be_ours(object: &[u8]) -> bool {
    memmem::find(object, b"\"event\"").is_some()
        || looks_like_an_event(object)
        || is_an_event_in_another_encoding(object)
        || object.contains(&0)
}

#[cold]
fn cause(broken: ScanError) -> Cow<'static, str> {
    match broken {
        ScanError::CutOff => "its JSON is cut off; an event must be whole on one line".into(),
        ScanError::TooDeep => format!("it nests deeper than {MAX_DEPTH} levels").into(),
        ScanError::Syntax(offset) => format!("its JSON is malformed at byte {}", offset + 1).into(),
    }
}
