"""A witness in a folder. Values are overwritten in place, because a rename would cost two more syncs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ._errors import WitnessDamaged
from ._keys import blake2b
from ._witness import Entry

_SUFFIX = ".witness"
# The length of one copy of a value. A file has two, so that a write that is cut short leaves a sound one.
_COPY = 256
# The part of a copy before its checksum.
_BODY = 224


class FileWitness:
    """A witness with a small file for each owner that was ever asked for. Several processes may share it.

    It protects only if whoever can write the store's data cannot write this folder. It needs Unix, and `flock`.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        """Uses this folder, which serves one store only. A missing one is created, for this user alone."""
        self._folder = Path(folder).absolute()
        if not self._folder.is_dir():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _sync_folder(self._folder.parent)

    @contextmanager
    def lock(self, name: str) -> Iterator[Entry]:
        """Holds the entry's file for the length of a `with` block."""
        import fcntl  # Windows lacks it, and can still use another witness.

        path = self._folder / f"{name}{_SUFFIX}"
        file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                yield _LockedFile(path, file)
            finally:
                # Closing the file is not enough if the process has forked, because the child shares the lock.
                fcntl.flock(file, fcntl.LOCK_UN)
        finally:
            os.close(file)

    def names(self) -> list[str]:
        """The names of the entries that have a file."""
        return [name.removesuffix(_SUFFIX) for name in os.listdir(self._folder) if name.endswith(_SUFFIX)]


class _LockedFile:
    def __init__(self, path: Path, file: int) -> None:
        self._path = path
        self._file = file

    def read(self) -> bytes | None:
        first, second = self._copies()
        for copy in (first, second):
            if _is_sound(copy):
                return copy[1 : 1 + copy[0]]
        # A first write starts with the second copy, so it has not taken effect while the first is blank.
        if any(first):
            raise WitnessDamaged(self._path.stem)
        return None

    def write(self, value: bytes) -> None:
        if len(value) >= _BODY:
            raise ValueError("the value is too long")
        body = (bytes([len(value)]) + value).ljust(_BODY, b"\0")
        copy = body + blake2b([body])

        first, second = self._copies()
        is_second_needed = _is_sound(second) and not _is_sound(first)
        for offset in (0, _COPY) if is_second_needed else (_COPY, 0):
            written = 0
            while written < _COPY:
                written += os.pwrite(self._file, copy[written:], offset + written)

        getattr(os, "fdatasync", os.fsync)(self._file)
        if not any(first):
            _sync_folder(self._path.parent)

    def _copies(self) -> tuple[bytes, bytes]:
        both = os.pread(self._file, 2 * _COPY, 0).ljust(2 * _COPY, b"\0")
        return both[:_COPY], both[_COPY:]


def _is_sound(copy: bytes) -> bool:
    return copy[0] < _BODY and blake2b([copy[:_BODY]]) == copy[_BODY:]


def _sync_folder(folder: Path) -> None:
    file = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(file)
    finally:
        os.close(file)
