"""File access that distrusts the folder. Part of model-written models, not real stores."""

import os
import stat
from contextlib import suppress

from model import Refusal

LARGEST_FILE = 128 * 1024 * 1024
# A planted link must not lead out of the folder, and a planted pipe must not block the store.
CAUTIOUS = os.O_NOFOLLOW | os.O_NONBLOCK


def is_plain_file(path: str) -> bool:
    """Say whether the file exists, and refuse anything else that has its name."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return False
    if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_FILE:
        raise Refusal(f"{os.path.basename(path)} is not a plain file of a plausible size")
    return True


def is_plain_folder(path: str) -> bool:
    """Say whether the folder exists, and refuse anything else that has its name."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return False
    if not stat.S_ISDIR(status.st_mode):
        raise Refusal(f"{os.path.basename(path)} is not a plain folder")
    return True


def read(path: str) -> bytes | None:
    if not is_plain_file(path):
        return None
    with open(os.open(path, os.O_RDONLY | CAUTIOUS), "rb") as file:
        return file.read()


def append(path: str, data: bytes) -> None:
    """Append all of the data or, if the disk is full, none of it."""
    is_plain_file(path)
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | CAUTIOUS, 0o600)
    try:
        size = os.lseek(descriptor, 0, os.SEEK_END)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
        except OSError:
            os.ftruncate(descriptor, size)
            raise
    finally:
        os.close(descriptor)


def replace(path: str, data: bytes) -> None:
    """Replace the file in one step, so that a kill leaves either version whole."""
    draft = path + ".draft"
    remove(draft)
    try:
        with open(draft, "xb") as file:
            file.write(data)
        os.replace(draft, path)
    except OSError:
        remove(draft)
        raise


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
