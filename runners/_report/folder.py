"""Writes a document into a folder, in every format, and touches no file that is not the lab's own.

A hidden list holds the digest of each file that was written. A file that still has that digest may
be replaced or cleared away. Any other file is the user's, even one that began as ours.
"""

import base64
import csv
import hashlib
import html
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median

import msgspec

from models.errors import InputError
from models.model.gc_pause import collector_paused
from runners._files import is_full_disk, written_whole
from runners._report.as_latex import escape, latex_document, latex_table, latex_tabular, pgfplots
from runners._report.as_text import csv_plot, csv_table, csv_text, html_document, markdown_document
from runners._report.contents import Report, make_report
from runners._report.grid import Grid
from runners._report.parts import Gallery, Part, Plot, Sections, Table, joined
from runners._report.tables import run_lines

TITLE = "Comparison of models"
# A document with more would not open in a word processor. The table's CSV file has them all.
MOST_ROWS = 2000
_DOCUMENTS = ("{}.md", "{}.html", "{}.tex")
_FILES = {
    Table: ("table-{}.csv", "table-{}.tex", "tabular/{}.tex"),
    Plot: ("{}.png", "{}.pdf", "plot-{}.csv", "plot-{}.tex"),
    Gallery: ("{}.png", "{}.pdf"),
}
# All that the report of `compare` may hold.
_TABLES = (
    *("time", "metric", "range", "values", "success", "before-after", "summary", "families"),
    *("ranking", "ranking-tour", "ranking-no-tour", "size", "effort", "phases", "memory"),
    *("agreement", "models"),
)
_PLOTS = ("cactus", "scaling", "scatter", "progress")
_GALLERIES = ("boards", "starts")


def check_report_folder(out: Path, full: bool = False, more: Iterable[Part] = ()) -> None:
    """For use before any run: refuses a file that could be in the way of the report."""
    parts: list[Part] = [*map(Table, _TABLES), *map(Plot, _PLOTS), *more]
    if full:
        parts += [Gallery(name, "", ()) for name in _GALLERIES]
    check_document(out, "report", parts, ["runs.csv"])


def check_document(out: Path, name: str, parts: Iterable[Part], extra: Iterable[str] = ()) -> None:
    """Refuses a file in the way of a document with these parts, which need only their names."""
    files = [pattern.format(name) for pattern in _DOCUMENTS]
    files += [file for part in parts for file in _file_names(part)]
    try:
        _OwnFiles(out, name).check([*files, *extra])
    except OSError as error:
        raise _unwritable(out, error) from None


@collector_paused()
def write_report(
    grid: Grid,
    out: Path,
    metric: str = "seconds",
    runs: Sequence[Path] = (),
    full: bool = False,
    more: Sections | None = None,
) -> Path:
    """The report with its defaults. `runs` are the folders with the tours. Returns report.md."""
    return save_report(make_report(grid, metric, folders=runs, full=full, more=more), out)


def save_report(report: Report, out: Path) -> Path:
    extra = {"runs.csv": csv_text(run_lines(report.grid)).encode()}
    return write_document(out, "report", TITLE, report.sections, extra, report.tables)


def write_document(
    out: Path,
    name: str,
    title: str,
    sections: Sections,
    extra: Mapping[str, bytes] | None = None,
    tables: Iterable[Table] = (),
) -> Path:
    """NAME.md, .html and .tex, the files of their parts and of further `tables`, and `extra` ones.

    Empty parts and sections are left out. Returns NAME.md.
    """
    sections = {key: shown for key, parts in sections.items() if (shown := [*filter(None, parts)])}
    parts = [part for parts in sections.values() for part in parts if not isinstance(part, str)]
    files = dict(extra or {})
    for part in {(type(part), part.name): part for part in [*parts, *tables]}.values():
        files.update(zip(_file_names(part), _contents(part), strict=True))
    sections = {key: list(map(_cut, parts)) for key, parts in sections.items()}
    files[f"{name}.md"] = markdown_document(title, sections).encode()
    files[f"{name}.html"] = html_document(title, sections, files).encode()
    files[f"{name}.tex"] = latex_document(title, sections).encode()
    try:
        _OwnFiles(out, name).replace_with(files)
    except OSError as error:
        raise _unwritable(out, error) from None
    return out / f"{name}.md"


def _file_names(part: Part) -> list[str]:
    return [] if isinstance(part, str) else [name.format(part.name) for name in _FILES[type(part)]]


def _contents(part: Table | Plot | Gallery) -> list[bytes]:
    if isinstance(part, Table):
        shown = _cut_table(part)
        texts = csv_table(part), latex_table(shown), latex_tabular(shown)
        return [f"{text}\n".encode() for text in texts]
    # Matplotlib takes most of a second to import, which --help should not pay.
    from runners._report.as_image import png_and_pdf

    if isinstance(part, Plot):
        return [*png_and_pdf(part), csv_plot(part).encode(), pgfplots(part).encode()]
    return [*png_and_pdf(part)]


def _cut(part: Part) -> Part:
    return _cut_table(part) if isinstance(part, Table) else part


def _cut_table(table: Table) -> Table:
    if len(table.rows) <= MOST_ROWS:
        return table
    note = f"The first {MOST_ROWS:,} rows; table-{table.name}.csv has all {len(table.rows):,}."
    return replace(table, rows=table.rows[:MOST_ROWS], notes=[*table.notes, note])


def _unwritable(out: Path, error: OSError) -> Exception:
    message = f"cannot write the report to {error.filename or out}: {error.strerror}"
    return OSError(message) if is_full_disk(error) else InputError(message)


# Whose a file is.

_PLAIN_NAME = re.compile(r"(tabular/)?\w[\w.-]*")


class _OwnFiles:
    """The files in a folder that are as the lab wrote them, for the document of this name."""

    def __init__(self, out: Path, name: str) -> None:
        self._out = out
        self._list = out / f".{name}-files.json"
        self._listed: dict[str, list[str]] = {}
        if os.path.lexists(self._list):
            try:
                self._listed = msgspec.json.decode(
                    self._list.read_bytes(), type=dict[str, list[str]]
                )
            except (msgspec.DecodeError, FileNotFoundError, IsADirectoryError):
                raise InputError(f"{self._list} is in the way: the lab did not write it") from None
        self._own = {
            file: digest
            for file, digests in self._listed.items()
            if _PLAIN_NAME.fullmatch(file) and (digest := self._digest_of(file)) in digests
        }
        if name == "report":
            self._own |= {file: self._digest_of(file) for file in _written_by_a_release(out)}

    def check(self, files: Iterable[str]) -> None:
        files = list(files)
        for folder in {self._out, *self._out.parents, *((self._out / f).parent for f in files)}:
            if os.path.lexists(folder) and not folder.is_dir():
                raise InputError(f"cannot write the report to {folder}: it is a file")
        taken = [f for f in files if f not in self._own and os.path.lexists(self._out / f)]
        if not taken:
            return
        paths = joined(str(self._out / file) for file in taken)
        verb, them = ("is", "it") if len(taken) == 1 else ("are", "them")
        why = f"the lab did not write {them}, or someone has edited {them} since"
        if all(file in self._listed for file in taken):
            why = f"someone has changed {them} since the lab wrote {them}"
        raise InputError(
            f"{paths} {verb} in the way: {why}. Move or rename {them}, or give another --out"
        )

    def replace_with(self, files: Mapping[str, bytes]) -> None:
        digests = {file: _digest(content) for file, content in files.items()}
        # What is already there, byte for byte, cannot be lost. So a folder may lose its list.
        same = {file for file in files if self._digest_of(file) == digests[file]}
        self.check(file for file in files if file not in same)
        self._out.mkdir(parents=True, exist_ok=True)
        # Until the last file is written, either version is ours: the command may be interrupted.
        self._save_list(self._own, digests)
        for file, content in files.items():
            if file not in same:
                (self._out / file).parent.mkdir(exist_ok=True)
                self._write(self._out / file, content)
        for file in self._own.keys() - files.keys():
            if not (self._out / file).is_symlink():
                (self._out / file).unlink(missing_ok=True)
        self._save_list(digests)

    def _save_list(self, *versions: Mapping[str, str]) -> None:
        files = sorted({file for digests in versions for file in digests})
        listed = {file: [own[file] for own in versions if file in own] for file in files}
        self._write(self._list, f"{json.dumps(listed, indent=1)}\n".encode())

    def _digest_of(self, file: str) -> str:
        return _digest((self._out / file).read_bytes()) if (self._out / file).is_file() else ""

    @staticmethod
    def _write(path: Path, content: bytes) -> None:
        with written_whole(path) as draft:
            draft.write_bytes(content)


def _digest(content: bytes) -> str:
    # Git may change the line ends of a file that nobody has edited.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


# Versions 0.1.0 and 0.2.0 kept no list. Their files are known by their names and by how they begin
# and end, and an edit shows as words that the rest of the report lacks, or as a later date.

_RELEASED_FILES = {
    r"report\.md": r"# Comparison of models\n\n## Verdict\n\nVerdict: .*",
    r"report\.html": r"<!DOCTYPE html>.*<h1>Comparison of models</h1>\n<h2>Verdict<.*</html>\n",
    r"report\.tex": r"\\documentclass.*models\\par}\n\n\\section\*{Verdict}.*\\end{document}\n",
    r"runs\.csv": r"problem,model,label,repeat,status,stored_status,evidence,.*\n",
    r"table-([a-z-]+)\.tex": r"% Needs \\usepackage{booktabs,longtable,graphicx}.*(}|group)\n",
    r"table-([a-z-]+)\.csv": r"[^\n]+\n.+\n",
    r"plot-([a-z]+)\.tex": r"% \\input it in a document that loads pgfplots.*\\endofplot\n",
    r"plot-([a-z]+)\.csv": r"panel,series,.*\n",
    r"([a-z]+)\.png": r".PNG.*Matplotlib.*",
    r"([a-z]+)\.pdf": r"%PDF(?!.*/CreationDate).*/Creator \(Matplotlib.*",
}
# What their LaTeX and CSV files say besides the report's own words.
_RELEASED_BOILERPLATE = """a4paper article lmodern sty T1 fontenc margin 2cm geometry booktabs
longtable graphicx float table H figure 0pt 1ex document tex pdf width 0 8 height keepaspectratio
Needs 4pt 3 tabular no SAT solver some runs"""
_RELEASED_PARTS = {*_TABLES, "groups", *_PLOTS, *_GALLERIES}
_LATER_BY_SECONDS = 60


def _written_by_a_release(out: Path) -> set[str]:
    files = _in_released_form(out)
    if not any(name.startswith("report.") for name in files):
        return set()
    page, markdown = files.get("report.html", ""), files.get("report.md", "")
    # Each of these two names the report's tables and plots.
    if contents := page + files.get("report.tex", ""):
        parts = set(re.findall(r'(?:id="|alt="|table-|\]{)([a-z-]+)', contents))
        files = {name: text for name, text in files.items() if _part_of(name) in {*parts, ""}}

    in_page = html.unescape(re.sub("<[^>]*>", " ", page.partition("<h1>")[2]))
    in_markdown = re.sub(r"(?m)^!\[\w+\]\(\w+\.png\)$", "", markdown)
    if page and markdown and _words(in_page) != _words(in_markdown):
        # One of them was edited, and nothing tells which.
        del files["report.html"], files["report.md"]
    if page:
        for name in [name for name in files if name.endswith(".png")]:
            if base64.b64encode((out / name).read_bytes()).decode() not in page:
                del files[name]
    return set(files).difference(_with_foreign_words(files, in_page or in_markdown))


def _in_released_form(out: Path) -> dict[str, str]:
    """The text of each file that looks like a release's, and is no younger than the others."""
    files = {}
    for path in out.iterdir() if out.is_dir() else ():
        forms = (form for name, form in _RELEASED_FILES.items() if re.fullmatch(name, path.name))
        form = next(forms, None)
        if form and _part_of(path.name) in {*_RELEASED_PARTS, ""} and path.is_file():
            text = path.read_bytes().decode(errors="replace").replace("\r\n", "\n")
            if re.fullmatch(form, text, re.DOTALL):
                files[path.name] = text
    dates = {name: (out / name).stat().st_mtime for name in files}
    latest = median(dates.values() or [0]) + _LATER_BY_SECONDS
    return {name: text for name, text in files.items() if dates[name] < latest}


def _part_of(name: str) -> str:
    """The table or plot that a file belongs to, if any."""
    if name in ("report.md", "report.html", "report.tex", "runs.csv"):
        return ""
    return re.sub(r"^table-|^plot-|\.\w+$", "", name)


def _with_foreign_words(files: Mapping[str, str], shown: str) -> Iterator[str]:
    """The LaTeX and CSV files that say something that the report, as it is `shown`, does not."""
    text = f"{shown} {_without_commands(escape(shown))}"
    known = set(_words(f"{text} {_RELEASED_BOILERPLATE} {' '.join(_RELEASED_PARTS)}"))
    # A long name may have been broken between lines, anywhere.
    long_names = " ".join({name for name in shown.split() if len(escape(name)) > 6})
    long_names += _without_commands(escape(long_names))
    for name, text in files.items():
        words = []
        if name.endswith(".csv"):
            rows = _csv_rows(text)
            if len(set(map(len, rows))) != 1:
                yield name
            elif name.startswith("table-"):
                # Its numbers have more digits than the report shows.
                cells = (cell for row in rows[:MOST_ROWS] for cell in row)
                words = _words(" ".join(c for c in cells if not re.fullmatch(r"[\d.e+-]+", c)))
        elif name.endswith(".tex") and not name.startswith("plot-"):
            words = _words(_without_commands(text))
        if shown and not all(word in long_names for word in set(words) - known):
            yield name


def _words(text: str) -> list[str]:
    return re.findall("[A-Za-z0-9]+", text)


def _without_commands(latex: str) -> str:
    return re.sub(r"\\\\|\\[A-Za-z]+|\[[tb]\]|@{}[lr]+@{}|\(part \d+ of \d+\)", " ", latex)


def _csv_rows(text: str) -> list[list[str]]:
    with suppress(csv.Error):
        return list(csv.reader(io.StringIO(text)))
    return []
