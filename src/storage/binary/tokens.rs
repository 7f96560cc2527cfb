//! MessagePack and CBOR as one stream of tokens.

use minicbor::data::Type;
use minicbor::{Decoder, Encoder};
use rmp::{Marker, decode, encode};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    MessagePack,
    Cbor,
}

#[derive(Clone, Copy)]
pub(crate) enum Token<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Single(f32),
    Double(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    /// MessagePack's bytes with a type code.
    Extension(i8, &'a [u8]),
    /// So many values follow. CBOR may leave the number open, and close the list with `End`.
    List(Option<u64>),
    Map(Option<u64>),
    End,
    /// CBOR's note on the value that follows.
    Tag(u64),
}

impl Format {
    pub const ALL: [Self; 2] = [Self::MessagePack, Self::Cbor];

    /// Takes the first token off `input`.
    pub fn read<'a>(self, input: &mut &'a [u8]) -> Option<Token<'a>> {
        match self {
            Self::MessagePack => read_message_pack(input),
            Self::Cbor => read_cbor(input),
        }
    }

    /// There is no result if the format has no such token.
    pub fn write(self, tokens: &[Token<'_>]) -> Option<Vec<u8>> {
        let mut output = Vec::new();
        for token in tokens {
            match self {
                Self::MessagePack => write_message_pack(*token, &mut output),
                Self::Cbor => write_cbor(*token, &mut output),
            }?;
        }
        Some(output)
    }
}

fn read_message_pack<'a>(input: &mut &'a [u8]) -> Option<Token<'a>> {
    Some(match Marker::from_u8(*input.first()?) {
        Marker::Null => decode::read_nil(input).map(|()| Token::Null).ok()?,
        Marker::True | Marker::False => Token::Bool(decode::read_bool(input).ok()?),
        Marker::F32 => Token::Single(decode::read_f32(input).ok()?),
        Marker::F64 => Token::Double(decode::read_f64(input).ok()?),
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
            let length = decode::read_str_len(input).ok()?;
            Token::Text(str::from_utf8(input.split_off(..length as usize)?).ok()?)
        }
        Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => {
            let length = decode::read_bin_len(input).ok()?;
            Token::Bytes(input.split_off(..length as usize)?)
        }
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            Token::List(Some(decode::read_array_len(input).ok()?.into()))
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => Token::Map(Some(decode::read_map_len(input).ok()?.into())),
        Marker::FixExt1
        | Marker::FixExt2
        | Marker::FixExt4
        | Marker::FixExt8
        | Marker::FixExt16
        | Marker::Ext8
        | Marker::Ext16
        | Marker::Ext32 => {
            let meta = decode::read_ext_meta(input).ok()?;
            Token::Extension(meta.typeid, input.split_off(..meta.size as usize)?)
        }
        _ => Token::Integer(decode::read_int(input).ok()?),
    })
}

fn write_message_pack(token: Token<'_>, output: &mut Vec<u8>) -> Option<()> {
    match token {
        Token::Null => encode::write_nil(output).ok(),
        Token::Bool(flag) => encode::write_bool(output, flag).ok(),
        Token::Integer(number) => match u64::try_from(number) {
            Ok(unsigned) => encode::write_uint(output, unsigned).map(drop).ok(),
            Err(_) => encode::write_sint(output, number.try_into().ok()?).map(drop).ok(),
        },
        Token::Single(number) => encode::write_f32(output, number).ok(),
        Token::Double(number) => encode::write_f64(output, number).ok(),
        Token::Text(text) => encode::write_str(output, text).ok(),
        Token::Bytes(bytes) => encode::write_bin(output, bytes).ok(),
        Token::Extension(code, bytes) => {
            encode::write_ext_meta(output, bytes.len().try_into().ok()?, code).ok()?;
            output.extend(bytes);
            Some(())
        }
        Token::List(length) => encode::write_array_len(output, length?.try_into().ok()?).map(drop).ok(),
        Token::Map(length) => encode::write_map_len(output, length?.try_into().ok()?).map(drop).ok(),
        Token::End | Token::Tag(_) => None,
    }
}

fn read_cbor<'a>(input: &mut &'a [u8]) -> Option<Token<'a>> {
    let mut decoder = Decoder::new(input);
    let token = match decoder.datatype().ok()? {
        Type::Null => decoder.null().map(|()| Token::Null),
        Type::Bool => decoder.bool().map(Token::Bool),
        Type::F16 => {
            decoder.set_position(3);
            Ok(Token::Single(half(u16::from_be_bytes(*input[1..].first_chunk()?))?))
        }
        Type::F32 => decoder.f32().map(Token::Single),
        Type::F64 => decoder.f64().map(Token::Double),
        Type::String => decoder.str().map(Token::Text),
        Type::Bytes => decoder.bytes().map(Token::Bytes),
        Type::Array | Type::ArrayIndef => decoder.array().map(Token::List),
        Type::Map | Type::MapIndef => decoder.map().map(Token::Map),
        Type::Tag => decoder.tag().map(|tag| Token::Tag(tag.as_u64())),
        Type::Break => {
            decoder.set_position(1);
            Ok(Token::End)
        }
        _ => decoder.int().map(|number| Token::Integer(number.into())),
    };
    *input = input.get(decoder.position()..)?;
    token.ok()
}

/// A finite float of 16 bits. The decoder's feature for these would add several slow builds.
fn half(bits: u16) -> Option<f32> {
    const SIGN: u16 = 0x8000;
    const NOT_FINITE: u16 = 0x7c00;
    // The bits are moved to where a longer float has them, whose exponent has a bias that is 112 more.
    let moved = f32::from_bits(u32::from(bits & SIGN) << 16 | u32::from(bits & !SIGN) << 13);
    (bits & NOT_FINITE != NOT_FINITE).then(|| moved * 2_f32.powi(112))
}

fn write_cbor(token: Token<'_>, output: &mut Vec<u8>) -> Option<()> {
    let mut encoder = Encoder::new(output);
    let written = match token {
        Token::Null => encoder.null(),
        Token::Bool(flag) => encoder.bool(flag),
        Token::Integer(number) => encoder.int(number.try_into().ok()?),
        Token::Single(number) => encoder.f32(number),
        Token::Double(number) => encoder.f64(number),
        Token::Text(text) => encoder.str(text),
        Token::Bytes(bytes) => encoder.bytes(bytes),
        Token::List(length) => encoder.array(length?),
        Token::Map(length) => encoder.map(length?),
        Token::Tag(tag) => encoder.tag(minicbor::data::Tag::new(tag)),
        Token::Extension(..) | Token::End => return None,
    };
    written.map(drop).ok()
}
