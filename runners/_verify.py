"""Verifies the tours in a file or a text, or a certificate that a problem has no tour."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from models.errors import InputError, unknown
from models.formats.loading import PROBLEM_FORMATS, ProblemOptions, load_problem
from models.formats.text_files import errors_in, read_text, source_name
from models.formats.written import FORMS, Reading, name_lines
from models.no_tour.verifier.certificate import CERTIFICATE, FORMULA, PROOF
from models.problem.problem import Problem
from runners._run.verdict import TourVerdict, verdicts_on
from runners._terminal.picture import check_picture_path, save_picture


@dataclass(frozen=True)
class Findings:
    """`verdicts` has a dictionary for each tour, or one for the certificate."""

    legal: bool
    verdicts: list[dict[str, Any]]
    text: str
    notes: list[str]


def verify(
    path: str,
    problem: Problem | str | None,
    options: ProblemOptions,
    *,
    text: str | None = None,
    route: bool = False,
    picture: str | None = None,
    row_zero_at_bottom: bool = False,
) -> Findings:
    """With `text`, `path` only names it in messages."""
    if path == problem == "-":
        raise InputError("standard input can hold the tour or the problem, but not both")
    if route and options.longest:
        raise InputError("give --route or --longest, not both: each lets squares be left out")
    if options.read_as not in (None, *FORMS, *(PROBLEM_FORMATS if problem else ())):
        raise unknown("value of --read-as", str(options.read_as), FORMS)
    reading = _reading(problem, options, route)
    if picture is not None:
        inputs = [each for each in (path, problem) if isinstance(each, str)]
        check_picture_path(picture, reading.problem, inputs)
    if text is None and path not in ("-", "") and Path(path).is_dir():
        if route:
            raise InputError(f"{Path(path)} is a folder, and --route needs a file")
        return _verify_folder(Path(path), reading, picture, row_zero_at_bottom)
    text = read_text(path) if text is None else text.replace("\r\n", "\n")
    if (file := Path(path)).name in (CERTIFICATE, FORMULA, PROOF):
        raise InputError(f"{file.name} is part of a certificate: give its folder, {file.parent}")
    with errors_in(source_name(path)):
        found = verdicts_on(text, reading)
    illegal = [verdict for verdict in found if verdict.fault]
    if picture is not None:
        _draw((illegal or found)[0], picture, row_zero_at_bottom)
    lines = [verdict.line(route) for verdict in found]
    if len(found) > 1:
        lines = [f"tour {number}: {line}" for number, line in enumerate(lines, 1)]
        lines.append(f"{len(found)} tours: {f'{len(illegal)} illegal' if illegal else 'all legal'}")
    fields = [verdict.fields() for verdict in found]
    return Findings(not illegal, fields, "\n".join(lines), _notes(found, reading))


def of_problem(options: ProblemOptions) -> ProblemOptions:
    """Here --read-as is about the tour, unless it names a format that only a problem can have."""
    return replace(options, read_as=None) if options.read_as in FORMS else options


def _reading(problem: Problem | str | None, options: ProblemOptions, route: bool) -> Reading:
    """Raises InputError for a bad PROBLEM or piece, before the file is read."""
    given = load_problem(problem, of_problem(options)) if isinstance(problem, str) else problem
    options = options if options.read_as in FORMS else replace(options, read_as=None)
    if given and route:
        # Clues, fixed edges and a file's own closure are for tours.
        asked = {name: getattr(given, name) for name in ("start", "end", "symmetry", "uncrossed")}
        closed = bool(options.closed)
        given = Problem(given.name, given.layout, closed, minimise=given.minimise, **asked)
    # The longest tour may leave out squares, and so is read as a route is.
    return Reading(given, options, route or bool((given or options).longest))


def _notes(verdicts: list[TourVerdict], reading: Reading) -> list[str]:
    said = list(dict.fromkeys(hint for each in verdicts for hint in each.hints))
    for first in (0, 1):
        if any(each.written.words.endswith(f"count from {first}") for each in verdicts):
            said.append(
                f"the tour counts from {first}, and the graph does not: it is shifted to fit"
            )
    if any(each.problem.objective and not each.fault for each in verdicts):
        said.append("the tour is measured; whether there is a better one is not checked")
    if skipped := sorted(set(reading.skipped)):
        places = ", ".join(name_lines(*lines) for lines in skipped[:5])
        others = f" and {len(skipped) - 5} more places" if len(skipped) > 5 else ""
        said.append(f"some numbers in {places}{others} are not read as part of a tour")
    return said


def _draw(verdict: TourVerdict, picture: str, row_zero_at_bottom: bool) -> None:
    save_picture(
        picture,
        replace(verdict.problem, closed=verdict.problem.closed and len(verdict.tour) > 0),
        verdict.tour,
        fault=verdict.fault,
        row_zero_at_bottom=row_zero_at_bottom,
        one_based=verdict.one_based,
        step_numbers=verdict.step_numbers,
        chess_axes=verdict.chess_names and not row_zero_at_bottom,
    )


def _verify_folder(
    folder: Path, reading: Reading, picture: str | None, row_zero_at_bottom: bool
) -> Findings:
    from runners._run.certify import certificate_marks, verify_certificate

    problem, one_based = reading.problem, reading.options.one_based
    if problem is None and reading.options != ProblemOptions(one_based=one_based):
        raise InputError("to test what a certificate is about, give --problem with these options")
    if problem is None and picture is not None:
        raise InputError("the picture of a certificate needs its --problem")
    holds, sentence = verify_certificate(folder, problem, one_based)
    said = []
    if holds and problem and picture is not None:
        vertices, edges = certificate_marks(folder, problem)
        save_picture(
            picture,
            problem,
            marked=vertices,
            marked_edges=edges,
            title=sentence,
            row_zero_at_bottom=row_zero_at_bottom,
            one_based=one_based,
        )
    elif picture is not None:
        said.append("no picture is drawn of a certificate that does not hold")
    closed, fault = problem and problem.closed, None if holds else sentence
    fields = {"legal": holds, "closed": closed, "fault": fault, "reason": sentence}
    return Findings(holds, [fields], sentence, said)
