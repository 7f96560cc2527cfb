"""A record, and an encoding of its fields in which no two values have the same bytes."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

Value: TypeAlias = "bool | int | float | str | bytes | Sequence[Value] | Mapping[str, Value] | None"
Fields: TypeAlias = Mapping[str, Value]


@dataclass(frozen=True)
class Record:
    """A record as the store keeps it.

    `fields` has every stored field but the seal, always in the same order. Each must be read back with the same type,
    so 1, 1.0 and True differ. `None` counts as no field. Give a vector as its bytes.
    """

    fields: Fields
    seal: str = ""


def u64(number: int) -> bytes:
    return number.to_bytes(8, "big")


def sized(data: bytes) -> bytes:
    return u64(len(data)) + data


def encode_fields(fields: Fields) -> Iterator[bytes]:
    for name, value in fields.items():
        if value is not None:
            yield sized(name.encode())
            yield from encode(value)


def encode(value: Value) -> Iterator[bytes]:
    match value:
        case None:
            yield b"n"
        case bool():
            yield b"t" if value else b"f"
        case int():
            yield b"i" + value.to_bytes(16, "big", signed=True)
        case float():
            yield b"d" + struct.pack(">d", value)
        case str():
            yield b"s" + sized(value.encode())
        case bytes():
            yield b"b" + u64(len(value))
            yield value
        case list() | tuple():
            yield b"l" + u64(len(value))
            for item in value:
                yield from encode(item)
        case Mapping() if all(isinstance(key, str) for key in value):
            yield b"m" + u64(len(value))
            for key in sorted(value, key=str.encode):
                yield sized(key.encode())
                yield from encode(value[key])
        case _:
            raise TypeError(f"a {type(value).__name__} cannot be sealed, or has a key that is no text")
