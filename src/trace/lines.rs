//! Turns a stream into numbered lines, whatever its encoding and line ends, in a fixed amount of memory.

use std::io::{self, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::MAX_LINE_BYTES;

const CHUNK: usize = 64 << 10;

/// A line and its number. It has no text if it is too long.
pub(super) type Line<'a> = (u64, Option<&'a [u8]>);

/// Visits the lines in order, as many at a time as one read brings.
pub(super) fn for_each_batch(reader: impl Read, mut visit: impl FnMut(&[Line])) -> io::Result<()> {
    let mut reader = decoded(reader)?;
    // It starts with the `carried` bytes of a line whose end has not come yet.
    let mut buffer = Vec::new();
    let mut carried = 0;
    let mut number = 1;
    let mut is_skipping = false;
    let mut after_return = false;
    loop {
        buffer.resize(buffer.len().max(carried + CHUNK), 0);
        let filled = match reader.read(&mut buffer[carried..carried + CHUNK]) {
            Ok(0) => break,
            Ok(length) => carried + length,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', &buffer[carried..filled]).map(|offset| carried + offset) {
            let line = &buffer[std::mem::replace(&mut start, end + 1)..end];
            let follows_return = std::mem::replace(&mut after_return, buffer[end] == b'\r');
            if follows_return && buffer[end] == b'\n' && line.is_empty() {
                continue;
            }
            if !std::mem::take(&mut is_skipping) {
                lines.push((number, (line.len() <= MAX_LINE_BYTES).then_some(line)));
            }
            number += 1;
        }
        after_return &= start == filled;
        if filled - start > MAX_LINE_BYTES {
            lines.push((number, None));
            is_skipping = true;
        }
        visit(&lines);
        carried = if is_skipping { 0 } else { filled - start };
        if start > 0 {
            buffer.copy_within(start..start + carried, 0);
        }
    }
    visit(&[(number, Some(&buffer[..carried]))]);
    Ok(())
}

/// UTF-16 becomes UTF-8. Anything else passes as it is: only ids and labels are read, and those as bytes.
fn decoded<'a>(mut reader: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut head = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut head)?;
    let refuse = |message| Err(io::Error::new(ErrorKind::InvalidData, message));
    let byte_order_mark: &[u8] = match head[..] {
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd] | [b'P', b'K', 3, 4] => {
            return refuse("it is compressed; decompress it first, or into standard input");
        }
        [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff] => return refuse("it is UTF-32; convert it to UTF-8"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => &[],
        [1..=255, 0, 1..=255, 0] => &[0xff, 0xfe],
        [0, 1..=255, 0, 1..=255] => &[0xfe, 0xff],
        _ => return Ok(Box::new(io::Cursor::new(head).chain(reader))),
    };
    Ok(Box::new(
        DecodeReaderBytesBuilder::new().build(byte_order_mark.chain(io::Cursor::new(head)).chain(reader)),
    ))
}
