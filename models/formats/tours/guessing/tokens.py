"""The tokenizer: plain text to passages, which are runs of lines that differ only in their numbers.

All numbers are lifted out of the text at once, leaving a skeleton such as `step 0: (0,0)`. Only
distinct skeleton lines are tokenized, so that four million like lines cost little more than one.
"""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.formats.tours.guessing.markup import BREAK, JOINED
from models.formats.tours.written import LARGEST
from models.problem.layouts import column_index

Numbers = NDArray[np.int64]

# The kinds of token. They are the names of the groups in _TOKEN.
NUMBER, PAIR, SQUARE, SYMBOL, EMPTY, WORD, COLON = "npsyewc"

_COORDINATE = r"""\ ?(?:["']?[^\W\d]++["']?\ ?[:=]\ ?)?["']?0[."']?"""
_TOKEN = rf"""
    (?P<p> [(\[{{<]{_COORDINATE}\ ?[,;\ ]{_COORDINATE}\ ?[)\]}}>]
         | (?<!,)(?<!,\ )0\ ?,\ ?0(?!\ ?,) | \b[Rr]0[Cc]0\b
         | (?<!\])\[0\]\[0\](?!\[) )
  | (?P<w> 0[xX×]0 | (?!(?:[xX]++|None|null|nan|NaN|NA|nil|HOLES)(?![^\W_]))
           (?![A-Za-z]{{1,5}}0)[^\W\d_]++ )
  | (?P<n> 0 )
  | (?P<s> [A-Za-z]{{1,5}}0 )
  | (?P<e> (?:^|(?<=[,;&\t]))\ ?(?=[,;&\t]) | (?<=[^\])}}][,;&\t])\ ?$ | (?<=\|)\ ?(?=\|) )
  | (?P<c> : | =(?!=)(?<!==) )
  | (?P<y> [^\W\d_]++ | (?<![0<])(?:HOLES|[^\w\s,;:&|+=<>()\[\]{{}}"'`/\\←-⇿⟵-⟿➔-➾]|_)++(?![0>]) )
  | [^\w\s,;:&|()\[\]{{}}<]++(?=[0>])
"""
_LINES = re.compile(rf"([^\n{BREAK}]*+[\n{BREAK}])\1*+")
_PAIRS_IN_A_ROW = re.compile(r"((?:\(0, ?0\),?|\[0, ?0\],?|0,0) ?(?:-> ?)?)\1{50,}+")
_BYTES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Form:
    """What like lines share: a kind for each token, and the text of the words and symbols."""

    kinds: str
    texts: tuple[str, ...]
    numbers_in: bytes  # for each token, how many of the line's numbers it holds

    @cached_property
    def first_numbers(self) -> Numbers:
        """For each token, the place among the line's numbers of its first one."""
        counts = np.frombuffer(self.numbers_in, np.uint8)
        return np.cumsum(counts, dtype=np.int64) - counts

    @cached_property
    def words(self) -> list[str]:
        kinds = re.findall(f"[{WORD}{SYMBOL}]", self.kinds)
        return [text for kind, text in zip(kinds, self.texts, strict=True) if kind == WORD]

    def places(self, kind: str) -> Numbers:
        return np.flatnonzero(np.frombuffer(self.kinds.encode(), np.uint8) == ord(kind))


@dataclass(frozen=True, eq=False)
class Passage:
    """Each array has a row for each line."""

    form: Form
    lines: Numbers  # in the file, from 1
    gaps: Numbers  # the blank lines and rules just above
    numbers: NDArray[np.int32]
    columns: NDArray[np.int32]  # what the letters of each chess square stand for

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, part: slice) -> "Passage":
        arrays: Any = self.lines, self.gaps, self.numbers, self.columns
        return Passage(self.form, *(values[part] for values in arrays))


class _Run(NamedTuple):
    form: Form
    columns: "array[int]"
    length: int
    line: int
    lines_each: int
    gap: int


def passages(text: str, holes: str) -> Iterator[Passage]:
    """`holes` has characters that are symbols even if they are letters."""
    skeleton, numbers = _lift_numbers(text)
    used = 0
    for form, runs in groupby(_runs(skeleton, holes), key=lambda run: run.form):
        lines, gaps, columns = array("q"), array("q"), array("i")
        for run in runs:
            lines.append(run.line)
            if run.length > 1:
                later = np.arange(1, run.length, dtype=np.int64)
                lines.frombytes((run.line + run.lines_each * later).tobytes())
            gaps.append(run.gap)
            gaps.frombytes(bytes(8 * (run.length - 1)))
            columns.extend(run.columns * run.length)
        count = len(lines)
        first, used = used, used + count * sum(form.numbers_in)
        yield Passage(
            form,
            np.frombuffer(lines, np.int64),
            np.frombuffer(gaps, np.int64),
            numbers[first:used].reshape(count, -1),
            np.frombuffer(columns, np.int32).reshape(count, -1),
        )


def _runs(skeleton: str, holes: str) -> Iterator[_Run]:
    own = "|".join(re.escape(hole) + "++" for hole in holes if not hole.isspace() and hole != "0")
    pattern = re.compile(_TOKEN.replace("HOLES", own or "(?!)"), re.VERBOSE)
    tokenize = lru_cache(4096)(lambda text: _tokenize(text, pattern))
    line, gap = 1, 0
    for run in _LINES.finditer(skeleton):
        text = run[1]
        count = (run.end() - run.start()) // len(text)
        lines_each = text.count("\n") + text.count(JOINED)
        form, columns = tokenize(text)
        if form is None:
            gap += count
        else:
            lead = text.count(JOINED, 0, len(text) - len(text.lstrip()))
            yield _Run(form, columns, count, line + lead, lines_each, gap)
            gap = 0
        line += count * lines_each


def _tokenize(line: str, pattern: re.Pattern[str]) -> "tuple[Form | None, array[int]]":
    """A blank line or a rule has no form."""
    line = re.sub("  +", " ", line[:-1].replace(JOINED, " ")).strip(" ")
    kinds, counts, texts, columns = bytearray(), bytearray(), [], array("i")
    # `step1` is a word, unless the board is wide enough to have such a column.
    most_letters = 5 if len(line) > 50_000 else 3
    for kind, text, times in _tokens(line, pattern):
        if kind == SQUARE:
            if (column := _column(text, most_letters)) is not None:
                columns.append(column)
                kinds.append(ord(SQUARE))
                counts.append(1)
                continue
            kind = WORD
        if kind in (WORD, SYMBOL):
            texts.append(text)
        kinds += kind.encode() * times
        counts += bytes([text.count("0")]) * times
    if not line.count("0") and ord(WORD) not in kinds:
        is_rule = re.search(r"[-_~*]{3}|[|+:] ?-|==", line)
        if is_rule or ord(SYMBOL) not in kinds:
            return None, columns
    if ord(WORD) not in kinds and kinds.count(ord(COLON)) > 1 + kinds.count(ord(NUMBER)) // 2:
        # Colons part the cells here, and do not end a label.
        return _tokenize(re.sub("[:=]", " ", line) + "\n", pattern)
    return Form(kinds.decode(), tuple(texts), bytes(counts)), columns


def _tokens(line: str, pattern: re.Pattern[str]) -> Iterator[tuple[str, str, int]]:
    """Each token's kind and text, and how often it comes. A long list of pairs is one repeat."""
    start = 0
    while True:
        for token in pattern.finditer(line, start):
            kind = token.lastgroup
            run = kind == PAIR and _PAIRS_IN_A_ROW.match(line, token.start())
            if run and run[1].startswith(token[0]):
                # The last repeat is left to the pattern, since what follows it may matter.
                yield PAIR, token[0], (run.end() - run.start()) // len(run[1]) - 1
                start = run.end() - len(run[1])
                break
            if kind:
                yield kind, token[0], 1
        else:
            return


@lru_cache(4096)
def _column(square: str, most_letters: int) -> int | None:
    # A capital before a small letter names the piece, as in Nf3 or Nxf3.
    letters = re.sub(r"^[NSKC]x?(?=[a-z]0)", "", square)[:-1]
    one_case = letters.islower() or letters.isupper()
    return column_index(letters) if one_case and len(letters) <= most_letters else None


def _lift_numbers(text: str) -> tuple[str, NDArray[np.int32]]:
    """The text with `0` for each number and one space for several, and the numbers."""
    skeleton, numbers = [], []
    start = 0
    while start <= len(text):
        boundary = re.compile(r"[\s,]").search(text, start + _BYTES_AT_ONCE)
        end = boundary.end() if boundary else len(text) + 1
        piece = "  " + text[start:end] + ("" if boundary else "\n")
        codes = np.frombuffer(piece.encode(errors="replace"), np.uint8).copy()
        digit = (codes >= ord("0")) & (codes <= ord("9"))
        in_number = digit.copy()
        dashes = np.flatnonzero((codes[:-1] == ord("-")) & digit[1:])
        in_number[dashes] = ~_GLUES_A_DASH[codes[dashes - 1]]
        if digit.any():
            spaced = np.where(in_number, codes, np.uint8(ord(" "))).tobytes()
            found = np.fromstring(spaced, dtype=np.int64, sep=" ")
            numbers.append(found.clip(-LARGEST, LARGEST).astype(np.int32))
        codes[in_number] = ord("0")
        repeats = (codes[2:] == codes[1:-1]) & (in_number[2:] | (codes[2:] == ord(" ")))
        kept = codes[2:][~repeats].tobytes().decode()
        skeleton.append(kept.replace("\n ", "\n"))
        start = end
    return "".join(skeleton), np.concatenate([np.zeros(0, np.int32), *numbers])


# After one of these, a dash parts two things, and is no minus sign.
_GLUES_A_DASH = np.array([chr(code).isalnum() or chr(code) in "-)]" for code in range(256)])
_GLUES_A_DASH[128:] = False
