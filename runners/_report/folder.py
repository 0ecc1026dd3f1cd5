"""Writes a report in every format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from models.errors import InputError
from models.model.gc_pause import collector_paused
from runners._files import is_full_disk, writing
from runners._report.as_latex import latex_document, latex_table, pgfplots
from runners._report.as_text import csv_plot, csv_table, html_document, markdown_document
from runners._report.contents import Report, make_report
from runners._report.grid import Grid
from runners._report.parts import Gallery, Part, Plot, Table
from runners._report.tables import write_runs
from runners._store.agreement import Verdict

TITLE = "Comparison of models"
# A document with more would not open in a word processor. The table's CSV file has them all.
MOST_ROWS = 2000
_FILES = {
    Table: ["table-{}.csv", "table-{}.tex"],
    Plot: ["{}.png", "{}.pdf", "plot-{}.csv", "plot-{}.tex"],
    Gallery: ["{}.png", "{}.pdf"],
}


@collector_paused()
def write_report(
    verdict: Verdict, out: Path, metric: str = "seconds", runs: Sequence[Path] = ()
) -> Path:
    """The report with its defaults. `runs` are the folders with the tours. Returns report.md."""
    return save_report(make_report(Grid(verdict), metric, folders=runs), out)


def save_report(report: Report, out: Path) -> Path:
    try:
        out.mkdir(parents=True, exist_ok=True)
        runs = out / "runs.csv"
        with writing(runs), runs.open("w", encoding="utf-8", newline="") as stream:
            write_runs(stream, report.grid)
        sections = {
            heading: shown
            for heading, parts in report.sections.items()
            if (shown := [saved for part in parts if (saved := _save(part, out))])
        }
        _write(out / "report.md", markdown_document(TITLE, sections))
        _write(out / "report.html", html_document(TITLE, sections, out))
        _write(out / "report.tex", latex_document(TITLE, sections))
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        message = f"cannot write the report to {error.filename or out}: {cause}"
        raise (OSError if is_full_disk(error) else InputError)(message) from None
    return out / "report.md"


def _save(part: Part, out: Path) -> Part:
    """Writes the part's own files, and returns it as the documents show it."""
    if isinstance(part, str):
        return part
    files = [out / name.format(part.name) for name in _FILES[type(part)]]
    if not part:
        # An earlier report may have had it. Nothing else in the folder is ever removed.
        for file in files:
            file.unlink(missing_ok=True)
    elif isinstance(part, Table):
        _write(files[0], csv_table(part) + "\n")
        if len(part.rows) > MOST_ROWS:
            note = f"The first {MOST_ROWS:,} rows; {files[0].name} has all {len(part.rows):,}."
            part = replace(part, rows=part.rows[:MOST_ROWS], notes=[note, *part.notes])
        _write(files[1], latex_table(part) + "\n")
    else:
        # Matplotlib takes most of a second to import, which --help should not pay.
        from runners._report.as_image import save_images

        save_images(part, files[0], files[1])
        if isinstance(part, Plot):
            _write(files[2], csv_plot(part))
            _write(files[3], pgfplots(part))
    return part


def _write(path: Path, text: str) -> None:
    with writing(path):
        path.write_text(text, encoding="utf-8", newline="\n")
