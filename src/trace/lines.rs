//! Turns a stream into numbered lines, whatever its encoding and line ends, in a fixed amount of memory.

use std::io::{self, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::MAX_LINE_BYTES;

const CHUNK: usize = 64 << 10;

pub(super) struct TooLong;

pub(super) fn for_each(reader: impl Read, mut visit: impl FnMut(u64, Result<&[u8], TooLong>)) -> io::Result<()> {
    let mut reader = decoded(reader)?;
    let (mut chunk, mut carried) = (vec![0; CHUNK], Vec::new());
    let (mut number, mut is_skipping, mut after_return) = (1, false, false);
    loop {
        let length = match reader.read(&mut chunk) {
            Ok(0) => break,
            Ok(length) => length,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        let (chunk, mut start) = (&chunk[..length], 0);
        for end in memchr::memchr2_iter(b'\n', b'\r', chunk) {
            let line = &chunk[std::mem::replace(&mut start, end + 1)..end];
            let follows_return = std::mem::replace(&mut after_return, chunk[end] == b'\r');
            if follows_return && chunk[end] == b'\n' && line.is_empty() {
                continue;
            }
            if std::mem::take(&mut is_skipping) {
            } else if carried.is_empty() {
                visit(number, Ok(line));
            } else {
                carried.extend_from_slice(line);
                visit(number, if carried.len() > MAX_LINE_BYTES { Err(TooLong) } else { Ok(&carried) });
                carried.clear();
            }
            number += 1;
        }
        after_return &= start == length;
        if !is_skipping {
            carried.extend_from_slice(&chunk[start..]);
        }
        if carried.len() > MAX_LINE_BYTES {
            visit(number, Err(TooLong));
            carried.clear();
            is_skipping = true;
        }
    }
    if !carried.is_empty() {
        visit(number, Ok(&carried));
    }
    Ok(())
}

/// UTF-16 becomes UTF-8. Anything else passes as it is: only ids and labels are read, and those as bytes.
fn decoded<'a>(mut reader: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut head = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut head)?;
    let refuse = |message| Err(io::Error::new(ErrorKind::InvalidData, message));
    let missing_mark: &[u8] = match head[..] {
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd] | [b'P', b'K', 3, 4] => {
            return refuse("it is compressed; decompress it first, or into standard input");
        }
        [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff] => return refuse("it is UTF-32; convert it to UTF-8"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => &[],
        [1..=255, 0, 1..=255, 0] => &[0xff, 0xfe],
        [0, 1..=255, 0, 1..=255] => &[0xfe, 0xff],
        _ => return Ok(Box::new(io::Cursor::new(head).chain(reader))),
    };
    Ok(Box::new(DecodeReaderBytesBuilder::new().build(missing_mark.chain(io::Cursor::new(head)).chain(reader))))
}
