"""The command that makes one run of a comparison again, for a cell that says `error` or `wrong`.

Its paths are relative to the folder in which the comparison ran.
"""

import os
import re
import shlex
import subprocess

from models.catalog import split_options
from models.formats.loading import ProblemOptions
from models.model.choice import Choice
from models.model.solving import Status
from models.problem.problem import Problem
from runners._store.record import Record


def command_of(record: Record) -> str:
    """Empty where no command can: the problem or the model was made in Python, or read from `-`."""
    if not record.arguments:
        return ""
    words = [*record.arguments, "--repeat", str(record.repeat)]
    if record.seed:
        words += ["--seed", str(record.seed)]
    if not record.presolve:
        words.append("--no-presolve")
    # Any other run ended by itself, and must do so on a slower machine too.
    if record.status == Status.TIMEOUT and record.time_limit:
        words += ["--time-limit", f"{record.time_limit:g}"]
    if record.status == Status.MEMOUT:
        words += ["--memory-limit", f"{record.memory_limit:g}"]
    return shell_line(["python", "-m", "runners.solve", *words])


def shell_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def problem_arguments(problem: Problem, file: str, options: ProblemOptions) -> tuple[str, ...]:
    """For a problem that was loaded with these options: from `file`, or else by its name."""
    if file:
        graph_number = re.search(r"#\d+$", problem.name)
        words = [_relative(file) + (graph_number[0] if graph_number else "")]
    elif problem.name != "stdin":
        # A family's name may end with its piece.
        words = problem.name.split()[:1]
    else:
        return ()
    switches = {
        "closed": problem.closed,
        "open": options.closed is False,
        "directed": options.directed,
        "uncrossed": problem.uncrossed,
        "longest": problem.longest,
    }
    words += [f"--{name}" for name, is_on in switches.items() if is_on]
    values = {
        "start": None
        if problem.start is None
        else problem.layout.vertex_name(problem.start, False),
        "end": None if problem.end is None else problem.layout.vertex_name(problem.end, False),
        "piece": options.piece,
        "hole": options.hole,
        "symmetry": problem.symmetry,
        "minimise": problem.minimise,
        "read-as": options.read_as,
    }
    for name, value in values.items():
        if value is not None:
            words += [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
    return tuple(words)


def model_arguments(choice: Choice) -> tuple[str, ...]:
    name, typed = split_options(choice.text)
    if choice.file:
        name = _relative(choice.file.path)
        if not choice.text.partition(":")[0].lower().endswith(".py"):
            name += f"@{choice.model.name}"
    elif not choice.model.built_in:
        return ()
    typed.pop("label", None)
    if "command" in typed:
        # As it ran: an experiment file's own paths start from its folder.
        typed["command"] = choice.program or typed["command"]
    return "--model", name + "".join(f":{option}={text}" for option, text in typed.items())


def _relative(path: str) -> str:
    try:
        path = os.path.relpath(path)
    except ValueError:  # It is on another drive.
        return path
    # A file may be named like a size or like an option.
    return path if re.fullmatch(r"[^-].*[./\\][^\d]+", path) else os.path.join(os.curdir, path)
