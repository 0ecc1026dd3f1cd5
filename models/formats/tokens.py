"""The tokenizer: plain text to passages, which are runs of lines that differ only in their numbers.

All numbers are lifted out of the text at once, leaving a skeleton such as `step 0: (0,0)`. Only
distinct skeleton lines are tokenized, so that four million like lines cost little more than one.
"""

import html
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.formats.cells import plain_signs
from models.formats.written import LARGEST
from models.problem.layouts import column_index

Numbers = NDArray[np.int64]

# So that messages can name lines: a line end that was taken out, and one that was put in.
JOINED, BREAK = "\v", "\f"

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


def passages(text: str, holes: str) -> Iterator[Passage]:
    """`holes` has characters that are symbols even if they are letters."""
    skeleton, numbers = _lift_numbers(_plain_text(text))
    for form, runs in groupby(_runs(skeleton, holes), key=lambda run: run[0]):
        lines, gaps, columns = array("q"), array("q"), array("i")
        for _, letters, places, gap in runs:
            lines.frombytes(places.tobytes())
            gaps.append(gap)
            gaps.frombytes(bytes(8 * (len(places) - 1)))
            columns.extend(letters * len(places))
        own, numbers = np.split(numbers, [len(lines) * sum(form.numbers_in)])
        tables = own.reshape(len(lines), -1), np.asarray(columns).reshape(len(lines), -1)
        yield Passage(form, np.asarray(lines), np.asarray(gaps), *tables)


def _runs(skeleton: str, holes: str) -> Iterator[tuple[Form, "array[int]", Numbers, int]]:
    """For each run of equal lines: the form, the squares' columns, the lines, and the gap above."""
    own = "|".join(re.escape(hole) + "++" for hole in holes if not hole.isspace() and hole != "0")
    pattern = re.compile(_TOKEN.replace("HOLES", own or "(?!)"), re.VERBOSE)
    tokenize = lru_cache(4096)(lambda text: _tokenize(text, pattern))
    line, gap = 1, 0
    for run in _LINES.finditer(skeleton):
        text = run[1]
        count = (run.end() - run.start()) // len(text)
        lines_each = text.count("\n") + text.count(JOINED)
        form, columns = tokenize(text)
        if form:
            first = line + text.count(JOINED, 0, len(text) - len(text.lstrip()))
            yield form, columns, first + lines_each * np.arange(count, dtype=np.int64), gap
        line, gap = line + count * lines_each, 0 if form else gap + count


def _tokenize(line: str, pattern: re.Pattern[str]) -> "tuple[Form | None, array[int]]":
    """A blank line or a rule has no form."""
    line = re.sub("  +", " ", line[:-1].replace(JOINED, " ")).strip(" ")
    kinds, counts, texts, columns = bytearray(), bytearray(), [], array("i")
    # `step1` is a word, unless the board is wide enough to have such a column.
    most_letters = 5 if len(line) > 50_000 else 3
    for token in pattern.finditer(line):
        kind, text = token.lastgroup or "", token[0]
        if kind == SQUARE and (column := _column(text, most_letters)) is not None:
            columns.append(column)
        elif kind in (SQUARE, WORD, SYMBOL):
            kind = SYMBOL if kind == SYMBOL else WORD
            texts.append(text)
        if kind:
            kinds.append(ord(kind))
            counts.append(text.count("0"))
    is_bare = "0" not in line and ord(WORD) not in kinds
    if is_bare and (ord(SYMBOL) not in kinds or re.search(r"[-_~*]{3}|[|+:] ?-|==", line)):
        return None, columns
    if ord(WORD) not in kinds and kinds.count(ord(COLON)) > 1 + kinds.count(ord(NUMBER)) // 2:
        # Colons part the cells here, and do not end a label.
        return _tokenize(re.sub("[:=]", " ", line) + "\n", pattern)
    return Form(kinds.decode(), tuple(texts), bytes(counts)), columns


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


# Markup: what a terminal or a language puts around a tour. Afterwards a row of a grid is a line.

_Replacement = str | Callable[[re.Match[str]], str]
EDGE_WORD = r"\\\[\w*Edge\]|\b(?:Und|D)irectedEdge"
_HTML = r"</[a-zA-Z]|<[bB][rR]"
_LATEX_SETTING = r"\\(?:c\w*(?:line|rule)|\w{0,9}color|multicolumn\{\d+\})(?:\[\w+\])?\{[^{}]*+\}"
_INSIDE = r"[^\[\](){}]"
_NOT_A_TOUR = re.compile(r"hole|block|forbid|obstacle|size|shape|dim|offset|delta|start|end", re.I)


def _plain_text(text: str) -> str:
    text = plain_signs(text).replace(JOINED, " ").replace(BREAK, " ")
    for sign, pattern, replacement in _RULES:
        if re.search(sign, text):
            text = re.sub(pattern, replacement, text)
    return text


def _erased(match: re.Match[str]) -> str:
    return " " + JOINED * match[0].count("\n")


def _html_row(match: re.Match[str]) -> str:
    row = re.sub(r"(?i)<t[dh]\b[^<>]*+>", "|", match[0].replace("\n", JOINED))
    return f"{row.replace('&nbsp;', ' ')}|{BREAK}"


def _latex_table(match: re.Match[str]) -> str:
    body = re.sub(r"\\\\(?:\[[^\[\]]*+\])?", BREAK, match[1].replace("\n", JOINED))
    body = re.sub(rf"{_LATEX_SETTING}|\\[a-zA-Z]++|[{{}}$\\~]", " ", body)
    above = match[0].count("\n") - match[1].count("\n")
    return f"table{JOINED * above}{BREAK}{body}"


def _decimal(match: re.Match[str]) -> str:
    whole = match[0].count(".") == 1 and float(match[0]).is_integer() and float(match[0]) < 1e9
    return str(int(float(match[0]))) if whole else " decimal "


def _column_of_decimals(match: re.Match[str]) -> str:
    """Among times such as 0.37, the time 0.00 is no whole number either."""
    has_fraction = re.search(r"\d\.0*+[1-9]\d*+(?![eE])", match[0])
    return re.sub(r"\d++\.\d++", " decimal ", match[0]) if has_fraction else match[0]


def _json_array(match: re.Match[str]) -> str:
    line = BREAK + match[1] + match[0][len(match[1]) + 2 :].replace("\n", JOINED) + BREAK
    return _erased(match) if _NOT_A_TOUR.search(match[1]) else line


def _bracketed_pairs(match: re.Match[str]) -> str:
    """A number left over shows that the commas are in the pairs after all: `Tour 1 0,0 1,2 ...`."""
    return match[0] if match[2] else re.sub(r"(\d++)[^,](\d++)", r"(\1,\2)", match[0])


def _matlab_rows(match: re.Match[str]) -> str:
    has_rows = re.search(r"\d[ ,]++-?\d", match[0])
    return re.sub(r";(?! *+\n)", BREAK, match[0]).replace(";", "") if has_rows else match[0]


# In order: a sign that is quick to find and that few files have, what is replaced, and with what.
_RULES: list[tuple[str, str, _Replacement]] = [
    ("\x1b", r"\x1b\[[\d;?]*+[A-Za-z]", ""),
    # HTML
    (r"</[sS]", r"(?is)<(style|script)\b[^<]*+</\1>", _erased),
    (r"<[tT][rR]\b", r"(?is)<tr\b(?:[^<]++|<(?!/?tr\b|/table))*+(?:</tr>\s*+)?", _html_row),
    (_HTML, r"(?i)</?(?:br|p|div|li|h\d|table|caption)\b[^<>]*+>", rf"\g<0>{BREAK}"),
    (_HTML, r"</?[a-zA-Z!][^<>]*+>", _erased),
    (r"&#?\w+;", r"&(?:#\d{1,6}|[a-z]{2,8});", lambda entity: html.unescape(entity[0])),
    # LaTeX
    (
        r"\\begin",
        r"\\begin\{(?:tabular|array|longtable|\w?matrix)\}(?:\[\w\])?"
        r"(?:\{(?:[^{}]|\{[^{}]*+\})*+\})?((?:[^\\]++|\\(?!end\b|begin\b).)*+)",
        _latex_table,
    ),
    (r"\\[a-z\\]", r"\\(?:hline|to|rightarrow)\b|\\\\(?= *+(?:\\hline *+)?\n)", " "),
    # Markdown and YAML
    (r"\*\*\w", r"\*\*(\w++)\*\*", r" \1 "),
    (r"- \[", r"(?m)^ *+- (?=\[)", ""),
    # Times, dates and decimals are no steps, but 11.0 and 1.1e+01 are.
    (r":\d\d", r"(?<![\d:])\d\d?:\d\d:\d\d(?:[.,]\d++)?(?!:?\d)", " time "),
    (r"-\d\d-", r"(?<![\d-])\d{4}-\d\d-\d\d(?![\d-])", " date "),
    (r"/\d\d?/", r"(?<![\d/])(?:\d\d?/\d\d?/\d{4}|\d{4}/\d\d?/\d\d?)(?![\d/])", " date "),
    (r"[eE][-+]\d\d", r"(?<![\w.])(\d)(?=[eE][-+]\d\d)", r"\1.0"),
    (r"\.\d", r"(?m)(?:^[^\n.]*+(?<=\d)\.\d[^\n.]*+$\n?){5,}+", _column_of_decimals),
    (r"\.\d", r"(?<![\d.])\d++(?:(?:\.\d++){2,}|\.\d++(?:[eE][-+]?\d++)?)", _decimal),
    (r",0+[;\t]", r"(?m)^(?:[ \t;]*+-?\d++,0++){3,}[ \t;]*$", lambda m: re.sub(",0+", "", m[0])),
    # The last square, named once more: `... c5 b3 (ends at b3)`
    (r"end|final|last", r"(?m)(?<=[\d)\]])[ ,;.(]++(?:end|final|last)[a-z :]*+.{2,12}$", " "),
    (r"1st", r"(?<=\d)(?:st|nd|rd|th)\b", ""),
    (r"[(\[]'?[a-zA-Z]'?,", r"[(\[]'?([a-zA-Z])'?, ?(\d++)[)\]]", r" \1\2 "),
    (r"\d: \d+, \d+: \d", r"(?<=\d): (?=\d++[,}\]])", ":"),
    # Mathematica's edges, a variable of an integer program, and Prolog's 1/1-2/3
    (r"\{\d+ ?(?:\\\[|<?->)", r"(\d++) ?(?:\\\[\w*Edge\]|<?->) ?(\d++)(?=[,}])", r"(\1,\2)"),
    (r"Edge|Out\[", rf"{EDGE_WORD}|Out\[\d++\]=", " "),
    (r"_\d+_\d", r"\b[a-zA-Z]++_(\d++)_(\d++)[ =:]++1\b", r"(\1,\2)"),
    (r"\d/\d+-\d", r"(?<![-/\d])(\d++)/(\d++)-(\d++)/(\d++)\b(?![-/])", r"(\1,\2)-(\3,\4)"),
    # Commas between the pairs, and not in them: `1 1, 2 3, 3 5`, or Prolog's [1/1,2/3,3/5]
    (
        r",\s*+\d++[-/*:; ]\d++,",
        r"(?<![\d,/-])(?<!, )\d++([-/*:; ])\d++(?:,\s*+\d++\1\d++){2,}+(,\s*+\d|[-/])?",
        _bracketed_pairs,
    ),
    # NumPy and R
    (r"np\.", r"np\.[a-z]++\d++\((-?\d++)\)", r"\1"),
    (r"dtype", r"dtype=[\w.]++", ""),
    (r"\[,1\]", r"\[, *+(\d++)\]|\[ *+(\d++),\]", r" \1\2 "),
    # MiniZinc
    (r"array\dd", r"array\dd\((?:[\d.]++, ?)++", ""),
    (r"\[\|", r"\[\|[^\[\]\n]*+\]", lambda match: match[0].replace("|", BREAK)),
    # Brackets: JSON, Python, Java, C, MATLAB
    (r'"(?:tour|route)": ?(?:null|\[\s*+[\[\d])', r'": ?"(?:[^"\\\n]|\\.)*+"', '": '),
    (r'": ?\[', r'"(\w++)": ?\[(?:[^:{}\]]*+\])++', _json_array),
    (r";", rf"\[{_INSIDE}*+\]", _matlab_rows),
    # An inner list that was wrapped to fit the screen, or printed one number to a line
    (
        r"[\[({][^\])}\n\[({]*+\n",
        rf"((?:[\[({{]|[\])}}],?)\s*+)([\[({{]{_INSIDE}*+)(?=[\])}}])",
        lambda match: match[1] + match[2].replace("\n", JOINED),
    ),
    (
        r"\][ \v]*+\]|\)\]|\}\}",
        r"([\])}][ \v]*+[\])}],?)(?=[ \v]*+[\[({][ \v]*+[\[({])",
        rf"\1{BREAK}{BREAK}",
    ),
    (
        r"[\[({]",
        r"([\[({](?![0-9]++, ?[0-9]++[\])])"  # most brackets hold a pair: fail early there
        r"(?:[ ,:\t\v]*+[^\s,:\[\](){}]++){3,}+[ ,\t\v]*+[\])}] *+,?)(?=[ \v]*+[\[({])",
        rf"\1{BREAK}",
    ),
]


# A program's source that was pasted with its output. A tour in the source stays.

_SEARCHED = 2**16  # the source comes first, and a large output need not be searched
_SURE = re.compile(
    r"\s*(?:#\s*(?:include|define)\b|import [\w.]+|from [\w.]+ import|package [\w.]+|using \w"
    r"|(?:def|fn|func|function|void|bool|boolean) \w+ ?\(|class \w+.*[:{]|(?:public|static) "
    r"|(?:for|while|if) ?\(|(?:for|while|if) .*[:{]\s*$|return\b|(?:const|let|var|int) \w+.*[=(])"
)
_LIKELY = re.compile(r"[=;{}]|\w[(\[]|^\s*(?:#|//|/?\*)|:\s*$|^\s+[a-z]")
_DATA = re.compile(r"(?<![\w(])[\[{(]\s*\d+(?:,\s*\d+){4}|(?:\d+[ ,()\[\]]+){12}")
_LIST = r"[\[({][-+\d\s,]*+[\])}]"
_LITERAL = re.compile(rf"[\[({{]((?:\s*+{_LIST},?){{3,}}+)\s*+[\])}}]|{_LIST}")


def without_source(text: str) -> str:
    """Lines keep their numbers."""
    has_code = any(map(_SURE.match, text[:_SEARCHED].split("\n")))

    def without_table(literal: re.Match[str]) -> str:
        """A piece's offsets come in opposite pairs. An empty board or its degrees have no 1."""
        values = sorted(map(int, re.findall(r"(?:(?<!\d)-)?\d{1,9}", literal[0]))) or [1]
        are_offsets = len(values) > 3 and values[0] < -1 and values == [-v for v in values[::-1]]
        is_board = literal[1] and 1 not in values and 3 * len(set(values)) <= len(values)
        is_table = are_offsets or (has_code and is_board)
        return " table " + "\n" * literal[0].count("\n") if is_table else literal[0]

    head = _LITERAL.sub(without_table, text[:_SEARCHED])
    lines = head.split("\n")
    in_code = False
    for index, line in enumerate(lines):
        if not re.search(r"[^\W\d]", line):
            in_code = in_code and bool(re.search(r"[\[\](){}]|^\s*$", line))
            continue
        in_code = bool(_SURE.match(line) or (in_code and _LIKELY.search(line)))
        if in_code and not _DATA.search(line):
            lines[index] = "code" + "".join(re.findall(r"[\[{(]+\s*$", line))
    head = "\n".join(lines)
    return text if head == text[:_SEARCHED] else head + text[_SEARCHED:]
