//! Translates a binary value to JSON, and edited JSON back.
//!
//! JSON cannot say which list was bytes or which number was short, so the stored value serves as a model. Whatever
//! an edit has not changed keeps its bytes: a seal over them must see no other change.

use super::tokens::{Format, Token};
use super::wrappers::Wrapper;
use crate::Value;
use crate::storage::{json, marker, text_of};

/// Deeper values stay opaque, so that no stored value can overflow the stack.
const DEEPEST: usize = 48;
/// Random bytes, such as a seal, seldom parse as a value with a text or with bytes of this length.
const TELLING_TEXT: usize = 8;
const TELLING_BYTES: usize = 32;

/// One value of a packed format.
struct Item<'a> {
    stored: &'a [u8],
    /// The CBOR tags that it starts with.
    tags: &'a [u8],
    token: Token<'a>,
    json: String,
    /// What a list or a map contains.
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    /// An entry of a list has none.
    key: Option<Item<'a>>,
    value: Item<'a>,
}

/// What `stored` contains, if it is compressed or packed. Several packed values in a row become JSON Lines.
pub(crate) fn decoded(stored: &[u8]) -> Option<Vec<u8>> {
    decoded_within(stored, DEEPEST)
}

fn decoded_within(stored: &[u8], depth: usize) -> Option<Vec<u8>> {
    if let Some((wrapper, inner)) = Wrapper::open(stored) {
        let deeper = decoded_within(&inner, depth.checked_sub(1)?);
        // Seals and ciphertexts are base64 too, and are edited as they are.
        return deeper.or_else(|| (wrapper != Wrapper::Base64 || marker::has_marker(&inner)).then_some(inner));
    }
    let (_, items) = parse(stored, depth)?;
    let ending = if items.len() > 1 { "\n" } else { "" };
    let lines = items.iter().flat_map(|item| [&item.json, ending]);
    Some(lines.collect::<String>().into())
}

/// `edited`, in the encoding of `stored`. There is no result if it is not valid in that encoding.
pub(crate) fn encoded_like(stored: &[u8], edited: &[u8]) -> Option<Vec<u8>> {
    if let Some((wrapper, inner)) = Wrapper::open(stored) {
        return wrapper.wrap(&encoded_like(&inner, edited).unwrap_or_else(|| edited.to_vec()));
    }
    let (format, items) = parse(stored, DEEPEST)?;
    let models: Vec<&Item> = items.iter().collect();
    let text = str::from_utf8(edited).ok()?;
    let documents: Vec<&str> = match json::is_json(text) {
        true => vec![text.trim()],
        false => text.lines().collect(),
    };
    let encode = |(index, document): (usize, &&str)| {
        json::is_json(document).then(|| pack(format, document, nearest(&models, index, document), DEEPEST))?
    };
    let encoded: Option<Vec<_>> = documents.iter().enumerate().map(encode).collect();
    Some(encoded?.concat())
}

/// The packed format that `stored` is in, if any.
pub(crate) fn format_of(stored: &[u8]) -> Option<Format> {
    parse(stored, DEEPEST).map(|(format, _)| format)
}

/// A JSON value in a packed format.
pub(crate) fn packed(format: Format, json: &str) -> Option<Vec<u8>> {
    pack(format, json, None, DEEPEST)
}

fn parse(stored: &[u8], depth: usize) -> Option<(Format, Vec<Item<'_>>)> {
    Format::ALL.into_iter().find_map(|format| {
        let mut rest = stored;
        let mut items = Vec::new();
        while !rest.is_empty() {
            let item = Item::read(format, &mut rest, depth)?;
            matches!(item.token, Token::List(_) | Token::Map(_)).then(|| items.push(item))?;
        }
        items.iter().any(Item::is_telling).then_some((format, items))
    })
}

impl<'a> Item<'a> {
    fn read(format: Format, input: &mut &'a [u8], depth: usize) -> Option<Self> {
        let start = *input;
        let mut tags = &start[..0];
        let mut token = format.read(input)?;
        while let Token::Tag(_) = token {
            tags = &start[..start.len() - input.len()];
            token = format.read(input)?;
        }

        let depth = depth.checked_sub(1)?;
        let mut members = Vec::new();
        if let Token::List(length) | Token::Map(length) = token {
            while length != Some(members.len() as u64) {
                let first = Self::read(format, input, depth)?;
                members.push(match (token, first.token) {
                    (_, Token::End) if length.is_none() => break,
                    (_, Token::End) => return None,
                    (Token::List(_), _) => Member {
                        key: None,
                        value: first,
                    },
                    _ => Member {
                        key: Some(first),
                        value: Self::read(format, input, depth).filter(|value| !matches!(value.token, Token::End))?,
                    },
                });
            }
        }
        Some(Self {
            stored: &start[..start.len() - input.len()],
            tags,
            token,
            json: as_json(token, &members, depth),
            members,
        })
    }

    /// Whether it has something that bytes of another kind would not have by chance.
    fn is_telling(&self) -> bool {
        let is_named =
            |member: &&Member| matches!(&member.key, Some(Item { token: Token::Text(key), .. }) if is_plain(key));
        match self.token {
            Token::Text(text) => text.len() >= TELLING_TEXT && (is_plain(text) || marker::has_marker(text.as_bytes())),
            Token::Bytes(bytes) | Token::Extension(_, bytes) => bytes.len() >= TELLING_BYTES,
            _ => {
                self.members.iter().filter(is_named).count() > 1
                    || self.members.iter().any(|member| member.value.is_telling())
            }
        }
    }
}

impl Member<'_> {
    fn name(&self) -> Option<&str> {
        self.key.as_ref().map(|key| match key.token {
            Token::Text(text) => text,
            _ => &key.json,
        })
    }
}

fn is_plain(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}

fn as_json(token: Token<'_>, members: &[Member<'_>], depth: usize) -> String {
    let joined = || {
        let entries = members.iter().map(|member| match member.name() {
            Some(name) => format!("{}:{}", json::render(&name.into()), member.value.json),
            None => member.value.json.clone(),
        });
        entries.collect::<Vec<_>>().join(",")
    };
    match token {
        Token::Null | Token::End | Token::Tag(_) => "null".into(),
        Token::Bool(flag) => flag.to_string(),
        Token::Integer(number) => number.to_string(),
        Token::Single(number) => json::render(&f64::from(number).into()),
        Token::Double(number) => json::render(&number.into()),
        Token::Text(text) => json::render(&text.into()),
        Token::Bytes(bytes) | Token::Extension(_, bytes) => match text_within(bytes, depth) {
            Some(text) if json::is_json(&text) && !text.contains('\n') => text,
            Some(text) => json::render(&text.into()),
            None => json::render(&bytes.into()),
        },
        Token::List(_) => format!("[{}]", joined()),
        Token::Map(_) => format!("{{{}}}", joined()),
    }
}

/// The text in a member that is bytes, such as the body in an envelope.
fn text_within(bytes: &[u8], depth: usize) -> Option<String> {
    let inner = Value::Bytes(decoded_within(bytes, depth).unwrap_or_else(|| bytes.to_vec()));
    let text = text_of(&inner)?;
    (json::is_json(text) || marker::has_marker(text.as_bytes())).then(|| text.into())
}

/// The model for an entry of a list: the same value wherever it was, or else the one that was in its place.
fn nearest<'m, 'a>(models: &[&'m Item<'a>], index: usize, json: &str) -> Option<&'m Item<'a>> {
    let in_place = models.get(index).or(models.last());
    let mut candidates = in_place.into_iter().chain(models);
    candidates.find(|model| model.json == json).or(in_place).copied()
}

fn pack(format: Format, text: &str, model: Option<&Item<'_>>, depth: usize) -> Option<Vec<u8>> {
    if let Some(model) = model.filter(|model| model.json == text) {
        return Some(model.stored.to_vec());
    }
    let old = model.map(|model| model.token);
    let bytes = match old {
        Some(Token::Bytes(old) | Token::Extension(_, old)) => bytes_for(old, text),
        _ => None,
    };
    let packed = match (bytes, old, json::members(text)) {
        (Some(bytes), Some(Token::Extension(code, _)), _) => format.write(&[Token::Extension(code, &bytes)]),
        (Some(bytes), ..) => format.write(&[Token::Bytes(&bytes)]),
        (None, _, Some(members)) => pack_members(format, text, &members, model, depth.checked_sub(1)?),
        (None, _, None) => format.write(&[match (&json::scalar(text)?, text.parse(), old) {
            (_, Ok(number), _) => Token::Integer(number),
            (Value::Real(number), _, Some(Token::Single(_))) => Token::Single(*number as f32),
            (Value::Real(number), ..) => Token::Double(*number),
            (Value::Bool(flag), ..) => Token::Bool(*flag),
            (Value::Text(text), ..) => Token::Text(text),
            _ => Token::Null,
        }]),
    };
    Some([model.map_or(&[][..], |model| model.tags), &packed?].concat())
}

/// The bytes that `text` stands for, in a member that was `old`.
fn bytes_for(old: &[u8], text: &str) -> Option<Vec<u8>> {
    if text_within(old, DEEPEST).is_none() {
        return serde_json::from_str(text).ok();
    }
    let inner = match json::is_json(text) {
        true => text.into(),
        false => json::scalar(text)?.as_text()?.to_owned(),
    };
    Some(
        encoded_like(old, inner.as_bytes())
            .filter(|_| decoded(old).is_some())
            .unwrap_or_else(|| inner.into()),
    )
}

fn pack_members(
    format: Format,
    text: &str,
    members: &[json::Member],
    model: Option<&Item<'_>>,
    depth: usize,
) -> Option<Vec<u8>> {
    let old = model.map_or(&[][..], |model| &model.members);
    let models: Vec<&Item> = old.iter().map(|member| &member.value).collect();
    let is_map = json::is_object(text);
    let length = Some(members.len() as u64);
    let mut packed = format.write(&[if is_map {
        Token::Map(length)
    } else {
        Token::List(length)
    }])?;
    for (index, member) in members.iter().enumerate() {
        let value = &text[member.value.clone()];
        let named = old.iter().find(|old| old.name() == Some(&member.name));
        match named.and_then(|named| named.key.as_ref()) {
            _ if !is_map => {}
            Some(key) => packed.extend(key.stored),
            None => packed.extend(format.write(&[Token::Text(&member.name)])?),
        }
        // A new entry of a map is modelled on its neighbour only where the map is a list of records.
        let is_listed = !is_map || json::is_json(value);
        let model = (named.map(|named| &named.value)).or_else(|| nearest(&models, index, value).filter(|_| is_listed));
        packed.extend(pack(format, value, model, depth)?);
    }
    Some(packed)
}
