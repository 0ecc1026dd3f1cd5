"""Users' files as text, however they were saved."""

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from models.errors import InputError

# A tour of a 2000x2000 board takes 32 MB as a grid, and about 80 MB as numbered steps.
MAX_FILE_BYTES = 256 * 2**20

# The strict forms of GBK and Shift JIS, since the wide ones take Western text too. Any bytes
# are text in cp437.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb2312", "shift_jis", "cp1252", "cp437"]


def read_text(path: str) -> str:
    """The text of a file, or of standard input for `-`. Every line ends in a bare newline."""
    with errors_in(source_name(path)):
        try:
            data = _read_bytes(path)
            if data.startswith(b"\x1f\x8b"):
                data = _read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)))
        except FileNotFoundError:
            raise InputError("no such file") from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("this gzip file is damaged or cut short") from None
        except (OSError, ValueError) as error:
            raise InputError(getattr(error, "strerror", None) or error) from None
        return decode_text(data)


def source_name(path: str) -> str:
    return "standard input" if path == "-" else path


@contextmanager
def errors_in(place: str) -> Iterator[None]:
    """Puts the name of a file, or of its lines, before any message about bad input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def decode_text(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # No sample is judged as prose: a board in UTF-8 looks like noise, and would lose to mojibake.
    text = str(from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS).best())
    if re.search(r"[\x01-\x06\x0e-\x19]", text[: 2**16]) or "\x00" in text:
        raise InputError(
            "this is not a text file, or it is UTF-16 without a byte-order mark; "
            "save it as plain text or CSV, in UTF-8"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def numbered_matches(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each match, with the number from 1 of the line in which it begins."""
    number, counted_to = 1, 0
    for match in pattern.finditer(text):
        number += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        yield number, match


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not empty, with its number. Only one is held at a time."""
    for number, line in enumerate(re.finditer(r".*\n?", text), 1):
        if content := line[0].rstrip("\n"):
            yield number, content


def json_at(text: str, start: int, line: int) -> list[object]:
    """The array that begins there. `null` is an empty one."""
    with suppress(ValueError, TypeError, RecursionError):
        return list(json.JSONDecoder().raw_decode(text, start)[0] or [])
    raise InputError(f"line {line}: the JSON is damaged or cut short")


def quoted(text: str) -> str:
    """A piece of a file, short and harmless enough for a message."""
    text = text.strip()
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _read_bytes(path: str) -> bytes:
    if path == "-":
        if sys.stdin is None:
            raise InputError("it is closed")
        return _read_limited(sys.stdin.buffer)
    if os.path.isdir(path):
        raise InputError("this is a folder, and a file is needed")
    with open(path, "rb") as file:
        return _read_limited(file, os.path.getsize(path))


def _read_limited(stream: IO[bytes] | gzip.GzipFile, known_size: int = 0) -> bytes:
    data = io.BytesIO()
    while max(known_size, data.tell()) <= MAX_FILE_BYTES:
        if not data.write(stream.read(2**20)):
            return data.getvalue()
    raise InputError(f"it is too large: the limit is {MAX_FILE_BYTES // 2**20} MB")
