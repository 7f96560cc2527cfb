//! Finds the members of a JSON object without building it.
//!
//! serde_json cannot serve here: it wants valid UTF-8 in keys, refuses the `NaN` that Python's loggers
//! write, and puts no bound on the depth of what it skips.

use std::borrow::Cow;

use super::MAX_DEPTH;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Shape {
    #[default]
    Null,
    PlainString,
    EscapedString,
    Number,
    Boolean,
    Array,
    Object,
}

/// A value, as it stands in the line. A string is without its quotes.
#[derive(Clone, Copy, Default)]
pub(super) struct Raw<'a> {
    pub shape: Shape,
    pub bytes: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ScanError {
    CutOff,
    TooDeep,
    /// With the offset of the byte that does not fit.
    Syntax(u32),
}

impl<'a> Raw<'a> {
    /// The text of a string or a number, so that the ids `7`, `7.0` and `"7"` are one.
    #[inline(always)]
    pub fn text(self) -> Option<Cow<'a, [u8]>> {
        match self.shape {
            Shape::PlainString => Some(Cow::Borrowed(self.bytes)),
            Shape::EscapedString => unescape(self.bytes).map(Cow::Owned),
            Shape::Number => Some(Cow::Borrowed(self.bytes.strip_suffix(b".0").unwrap_or(self.bytes))),
            _ => None,
        }
    }

    /// The items of an array, which the scan of its line has found to be well formed.
    #[inline(always)]
    pub fn items(self) -> impl Iterator<Item = Raw<'a>> {
        let mut scanner = Scanner {
            bytes: self.bytes,
            at: 0,
        };
        std::iter::from_fn(move || {
            scanner.peek().ok().filter(|byte| matches!(byte, b'[' | b','))?;
            scanner.at += 1;
            scanner.value(1).ok()
        })
    }
}

#[cold]
fn unescape(bytes: &[u8]) -> Option<Vec<u8>> {
    serde_json::from_slice::<String>(&[b"\"", bytes, b"\""].concat())
        .ok()
        .map(String::into_bytes)
}

/// Visits the members of the object that opens at `start`, and returns where it ends.
#[inline(always)]
pub(super) fn members<'a>(
    line: &'a [u8],
    start: usize,
    visit: impl FnMut(Raw<'a>, Raw<'a>),
) -> Result<usize, ScanError> {
    let mut scanner = Scanner { bytes: line, at: start };
    scanner.object(1, visit).map(|()| scanner.at)
}

#[derive(Clone, Copy)]
struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Scanner<'a> {
    /// The next byte that is not a space.
    #[inline(always)]
    fn peek(&mut self) -> Result<u8, ScanError> {
        loop {
            match self.bytes.get(self.at) {
                Some(b' ' | b'\t') => self.at += 1,
                Some(&byte) => return Ok(byte),
                None => return Err(ScanError::CutOff),
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, wanted: u8) -> Result<bool, ScanError> {
        let is_next = self.peek()? == wanted;
        if is_next {
            self.at += 1;
        }
        Ok(is_next)
    }

    #[inline(always)]
    fn expect(&mut self, wanted: u8) -> Result<(), ScanError> {
        if self.take(wanted)? {
            Ok(())
        } else {
            Err(ScanError::Syntax(self.at as u32))
        }
    }

    #[inline(always)]
    fn object(&mut self, depth: usize, mut visit: impl FnMut(Raw<'a>, Raw<'a>)) -> Result<(), ScanError> {
        self.expect(b'{')?;
        if self.take(b'}')? {
            return Ok(());
        }
        loop {
            self.expect(b'"')?;
            let key = self.string()?;
            self.expect(b':')?;
            visit(key, self.value(depth)?);
            if !self.take(b',')? {
                return self.expect(b'}');
            }
        }
    }

    #[inline(always)]
    fn value(&mut self, depth: usize) -> Result<Raw<'a>, ScanError> {
        if self.take(b'"')? {
            return self.string();
        }
        // The scanner is passed by value, so that the hot loop keeps its position in a register.
        let (start, (shape, end)) = (self.at, self.other_value(depth)?);
        self.at = end;
        Ok(Raw {
            shape,
            bytes: &self.bytes[start..end],
        })
    }

    fn other_value(mut self, depth: usize) -> Result<(Shape, usize), ScanError> {
        let shape = match self.peek()? {
            b'{' | b'[' if depth >= MAX_DEPTH => return Err(ScanError::TooDeep),
            b'{' => self.object(depth + 1, |_, _| {}).map(|()| Shape::Object)?,
            b'[' => self.array(depth + 1).map(|()| Shape::Array)?,
            _ => self.word()?,
        };
        Ok((shape, self.at))
    }

    #[inline(always)]
    fn array(&mut self, depth: usize) -> Result<(), ScanError> {
        self.at += 1;
        if self.take(b']')? {
            return Ok(());
        }
        loop {
            self.value(depth)?;
            if !self.take(b',')? {
                return self.expect(b']');
            }
        }
    }

    fn word(&mut self) -> Result<Shape, ScanError> {
        let rest = &self.bytes[self.at..];
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
        let word = &rest[..rest.iter().position(|byte| !is_part(byte)).ok_or(ScanError::CutOff)?];
        let shape = match word {
            b"null" | b"NaN" | b"Infinity" | b"-Infinity" => Shape::Null,
            b"true" | b"false" => Shape::Boolean,
            [_, ..] if word.iter().all(u8::is_ascii_digit) => Shape::Number,
            [b'-' | b'0'..=b'9', ..] if serde_json::from_slice::<serde::de::IgnoredAny>(word).is_ok() => Shape::Number,
            _ => return Err(ScanError::Syntax(self.at as u32)),
        };
        self.at += word.len();
        Ok(shape)
    }

    /// Reads on from an opening quote.
    #[inline(always)]
    fn string(&mut self) -> Result<Raw<'a>, ScanError> {
        let start = self.at;
        let mut shape = Shape::PlainString;
        loop {
            let end = quote_or_backslash(self.bytes, self.at).ok_or(ScanError::CutOff)?;
            if self.bytes[end] == b'"' {
                self.at = end + 1;
                return Ok(Raw {
                    shape,
                    bytes: &self.bytes[start..end],
                });
            }
            (self.at, shape) = (end + 2, Shape::EscapedString);
        }
    }
}

/// Looks at eight bytes at once. Most strings here are too short to repay a call to memchr.
#[inline(always)]
fn quote_or_backslash(bytes: &[u8], mut at: usize) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    // The lowest byte of `word` that is zero gets its top bit set, and no byte below it does.
    let zeros = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    while let Some(chunk) = bytes.get(at..)?.first_chunk() {
        let word = u64::from_le_bytes(*chunk);
        let hits = zeros(word ^ (ONES * u64::from(b'"'))) | zeros(word ^ (ONES * u64::from(b'\\')));
        if hits != 0 {
            return Some(at + hits.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    bytes[at..]
        .iter()
        .position(|byte| matches!(byte, b'"' | b'\\'))
        .map(|offset| at + offset)
}
