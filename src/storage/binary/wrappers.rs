//! Compression and base64: layers around a value that anyone can take off and put on again.

use std::io::{Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use flate2::write::{GzEncoder, ZlibEncoder};
use ruzstd::decoding::StreamingDecoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::storage::large::RECORDS_LIMIT;

/// A shorter text is too often base64 by chance.
const SHORTEST_BASE64: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Wrapper {
    Gzip,
    Zlib,
    Zstd,
    Base64,
}

impl Wrapper {
    /// The outermost layer and what it contains, if it takes up all of `bytes`.
    pub fn open(bytes: &[u8]) -> Option<(Self, Vec<u8>)> {
        let mut rest = bytes;
        let mut inner = Vec::new();
        let mut read = |decoder: &mut dyn Read| {
            let room = RECORDS_LIMIT.saturating_sub(inner.len() as u64);
            let length = decoder.take(room).read_to_end(&mut inner).ok()?;
            ((length as u64) < room).then_some(())
        };
        let wrapper = match bytes {
            [0x1f, 0x8b, ..] => read(&mut MultiGzDecoder::new(&mut rest)).map(|()| Self::Gzip)?,
            [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => read(&mut ZlibDecoder::new(&mut rest)).map(|()| Self::Zlib)?,
            [0x28, 0xb5, 0x2f, 0xfd, ..] => {
                while !rest.is_empty() {
                    read(&mut StreamingDecoder::new(&mut rest).ok()?)?;
                }
                Self::Zstd
            }
            _ if bytes.len() >= SHORTEST_BASE64 => return Some((Self::Base64, BASE64_STANDARD.decode(bytes).ok()?)),
            _ => return None,
        };
        rest.is_empty().then_some((wrapper, inner))
    }

    pub fn wrap(self, inner: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Gzip => {
                let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
                encoder.write_all(inner).and_then(|()| encoder.finish()).ok()
            }
            Self::Zlib => {
                let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
                encoder.write_all(inner).and_then(|()| encoder.finish()).ok()
            }
            Self::Zstd => Some(with_content_size(
                compress_to_vec(inner, CompressionLevel::Uncompressed),
                inner.len(),
            )),
            Self::Base64 => Some(BASE64_STANDARD.encode(inner).into()),
        }
    }
}

/// The encoder leaves the content's size out of the frame's header (RFC 8878, 3.1.1.1), and the one-call
/// decompressors of several libraries refuse a frame without it.
fn with_content_size(mut frame: Vec<u8>, size: usize) -> Vec<u8> {
    const DESCRIPTOR: usize = 4;
    const HAS_SIZE_OR_DICTIONARY: u8 = 0b1110_0011;
    const HAS_SIZE_OF_8_BYTES: u8 = 0b1100_0000;
    if frame[DESCRIPTOR] & HAS_SIZE_OR_DICTIONARY == 0 {
        frame[DESCRIPTOR] |= HAS_SIZE_OF_8_BYTES;
        let after_window = DESCRIPTOR + 2;
        frame.splice(after_window..after_window, (size as u64).to_le_bytes());
    }
    frame
}
