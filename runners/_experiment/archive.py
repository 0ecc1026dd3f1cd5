"""Makes a folder of runs stand alone: the user's files as they were, and a file that repeats it.

A copy goes under inputs/DIGEST/, so an edited file never replaces its earlier self. Each command's
request holds that command as an experiment on those copies. `experiment.toml` is made from the
requests, without what later commands have replaced.
"""

import base64
import hashlib
import inspect
import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath
from typing import Any

from models.catalog import split_options
from models.model.choice import Choice, models_in
from models.model.command import command_words, file_digest, files_named_by
from models.model.declaration import Model
from models.model.version import local_modules
from models.problem.problem import Problem
from runners._experiment.experiment import SETTINGS, Family, Table
from runners._experiment.plan import IN_MEMORY, Plan, split_number
from runners._experiment.saved_problem import SUFFIX, saved_problem
from runners._files import writing, written_whole
from runners._store.current_runs import current_entries
from runners._store.request import Request, column_key, relative_to, row_key
from runners._store.store import in_the_way, read_requests

EXPERIMENT = "experiment.toml"
# Its name where `experiment.toml` is the user's own.
EXPERIMENT_AS_RUN = "experiment-as-run.toml"
LARGEST_COPY = 5_000_000  # bytes

# Files by their paths in a folder. A path is copied, and bytes are written.
Files = dict[str, Path | bytes]


class Archive:
    """What one command adds to the folder. Making one writes nothing, but may refuse the folder.

    `experiment` is the file that the command runs, if any.
    """

    def __init__(self, folder: Path, plans: Sequence[Plan], experiment: str | None) -> None:
        self._folder = folder
        self._files: Files = {}
        self._copies: dict[str, str] = {}  # from a problem's file to its path in the experiment
        self._tables = {plan: self._table(plan) for plan in plans}
        self.experiment = _experiment_path(folder, experiment)
        for name, content in self._files.items():
            _check_copy(folder, name, content)

    def request_of(self, plan: Plan) -> Request:
        rows = tuple(replace(r, copy=self._copies.get(r.source, "")) for r in plan.request.rows)
        return replace(plan.request, rows=rows, experiment=self._tables[plan])

    def write_copies(self) -> None:
        for name, content in self._files.items():
            path = self._folder / name
            if not path.exists():
                with writing(path.parent):
                    path.parent.mkdir(parents=True, exist_ok=True)
                with written_whole(path) as draft:
                    draft.write_bytes(_bytes_of(content))
                    if isinstance(content, Path) and os.access(content, os.X_OK):
                        draft.chmod(0o755)

    def write_experiment(self, requests: Sequence[Request]) -> None:
        text = _experiment_text(requests)
        with written_whole(self.experiment) as draft:
            draft.write_text(_signature(text) + text, encoding="utf-8", newline="\n")

    def _keep(self, files: Files) -> str:
        """Returns the folder that the files will be in."""
        digest = hashlib.sha256()
        for name, content in sorted(files.items()):
            digest.update(os.fsencode(name) + hashlib.sha256(_bytes_of(content)).digest())
        folder = f"inputs/{digest.hexdigest()[:12]}"
        self._files |= {f"{folder}/{name}": content for name, content in files.items()}
        return folder

    def _table(self, plan: Plan) -> Table:
        """The plan as an experiment file has it."""
        settings = {name: plan.options.get(name) for name in SETTINGS}
        settings |= {"repeats": plan.repeats, "one_based": plan.one_based or None}
        # A namesake's folder is part of its title, so its copy needs that folder too.
        prefixes = {row.source: row.problem.rpartition("/")[0] for row, _ in plan.problems}
        families: dict[tuple[int, str], Table] = {}
        for family, text, problems in plan.loaded:
            table = _family_table(family, text)
            table = families.setdefault((id(family), table["name"]), table)
            self._add_problems(table, text, problems, prefixes)
        models = [self._model(choice) for choice in plan.choices]
        return {
            "models": models,
            "seeds": list(plan.seeds),
            **_keys(settings),
            "family": list(families.values()),
        }

    # Problems

    def _add_problems(
        self,
        family: Table,
        text: str,
        problems: list[tuple[Problem, str]],
        prefixes: dict[str, str],
    ) -> None:
        for file in dict.fromkeys(file for _, file in problems):
            if not file:
                family["problems"].append(text)
            elif file == IN_MEMORY:
                family["problems"] += [self._save(problem) for problem, _ in problems]
            else:
                if os.path.getsize(file) > LARGEST_COPY:
                    path = relative_to(self._folder, file)
                    family.setdefault("sha256", {})[path] = file_digest(Path(file))
                else:
                    name = PurePosixPath(prefixes.get(file, ""), Path(file).name).as_posix()
                    path = f"{self._keep({name: Path(file)})}/{name}"
                self._copies[file] = path
                number = "" if os.path.basename(text) == Path(file).name else split_number(text)[1]
                family["problems"].append(path + number)

    def _save(self, problem: Problem) -> str:
        name = _file_name(problem.name) + SUFFIX
        return f"{self._keep({name: saved_problem(problem)})}/{name}"

    # Models

    def _model(self, choice: Choice) -> str | Table:
        name, typed = split_options(choice.text)
        files: Files = {}
        if not choice.model.built_in:
            name, files = _model_files(choice)
        if choice.program:
            command, program_files = _program_files(choice)
            files |= program_files
            if command != choice.shown_options["command"]:
                typed["command"] = command
        text = name + "".join(f":{option}={value}" for option, value in typed.items())
        if files:
            return {"model": text, "label": choice.label, "folder": self._keep(files)}
        return {"model": text, "label": choice.label} if "," in text else text


def _family_table(family: Family, text: str) -> Table:
    options = asdict(family.options) | {"one_based": None}
    options["directed"] = options["directed"] or None
    starts = {
        "starts": list(family.starts) or None,
        "random_starts": family.random_starts,
        "all_starts": family.all_starts or None,
    }
    expected = family.expected and family.expected.value
    return _keys(
        {"name": family.name or text, "problems": [], **options, **starts, "expected": expected}
    )


def _keys(values: dict[str, Any]) -> Table:
    return {name.replace("_", "-"): value for name, value in values.items() if value is not None}


def _file_name(name: str) -> str:
    return "-".join(re.findall(r"\w+", name, re.ASCII))[:40] or "unnamed"


def _bytes_of(content: Path | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.read_bytes()


def _check_copy(folder: Path, name: str, content: Path | bytes) -> None:
    path = folder / name
    for parent in PurePosixPath(name).parents[:-1]:
        if os.path.lexists(folder / parent) and not (folder / parent).is_dir():
            raise in_the_way(folder / parent)
    if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == _bytes_of(content)):
        raise in_the_way(path)


# A user's model


def _model_files(choice: Choice) -> tuple[str, Files]:
    """How a MODEL names it among its files, and those files."""
    model = choice.model
    if choice.file:
        file = Path(choice.file.path)
        name = f"{file.name}@{model.name}" if len(models_in(choice.file)) > 1 else file.name
        return name, _with_imports(file) | {file.name: choice.file.source.encode()}
    module = model.function.__module__
    is_imported = module != "__main__" and "." not in module and module in sys.modules
    if is_imported and any(item is model for item in vars(sys.modules[module]).values()):
        file = Path(model.filename)
        if file.is_file() and file.name != "__init__.py":
            return f"{file.name}@{model.name}", _with_imports(file)
    return _pickled_model(model)


def _with_imports(file: Path) -> Files:
    """A Python file and the user's own modules that it imports."""
    return {path.relative_to(file.parent).as_posix(): path for path in [file, *local_modules(file)]}


def _pickled_model(model: Model) -> tuple[str, Files]:
    """A function of a notebook or a script has no file that could be loaded alone."""
    import cloudpickle

    pickled = cloudpickle.dumps(model)
    source = "(Its source is not known.)"
    with suppress(OSError, TypeError):
        source = inspect.getsource(model.function)
    lines = [
        f"# This model was declared in a script or a notebook. Python {sys.version_info.major}."
        f"{sys.version_info.minor} loads it from the",
        "# pickle below, which also holds the values and functions that it used.",
        "#",
        *(f"# {line}".rstrip() for line in source.splitlines()),
        "",
        "import base64",
        "import pickle",
        "",
        f'model = pickle.loads(base64.b64decode("""\n{base64.encodebytes(pickled).decode()}"""))\n',
    ]
    files: Files = {}
    script = sys.modules["__main__"]
    folder = Path(getattr(script, "__file__", "notebook")).absolute().parent
    for module in _modules_beside(folder):
        # A pickle holds the name of each module that it needs, after the name's length.
        stem = module.stem.encode()
        if bytes([len(stem)]) + stem in pickled:
            files |= _with_imports(module)
    name = f"{_file_name(model.name)}-pickled.py"
    return name, files | {name: "\n".join(lines).encode()}


def _modules_beside(folder: Path) -> Iterator[Path]:
    for name, module in list(sys.modules.items()):
        file = folder / f"{name}.py"
        if (loaded := getattr(module, "__file__", None)) and Path(loaded).absolute() == file:
            yield file


def _program_files(choice: Choice) -> tuple[str, Files]:
    """The command for a folder that holds the files which it names, and those files.

    An installed program, such as `java` or `python`, is not copied.
    """
    command = choice.shown_options["command"]
    files: Files = {}
    if not files_named_by(choice.program):
        return command, files
    words = command_words(choice.program)
    as_written = [word.strip('"') for word in shlex.split(command, posix=os.name != "nt")]
    if len(as_written) != len(words):
        as_written = [command]
    for place, (written, word) in enumerate(zip(as_written, words, strict=False)):
        file = Path(word).absolute()
        is_readable = os.path.isfile(file) and os.access(file, os.R_OK)
        if not is_readable or file.stat().st_size > LARGEST_COPY:
            continue
        if place == 0 and _is_installed(written, file):
            continue
        name = PurePosixPath(Path(written).as_posix())
        if Path(written).is_absolute() or ".." in name.parts or written.startswith("~"):
            name = PurePosixPath(file.name)
            if str(name) in files or written not in command:
                continue
            command = command.replace(written, f"./{name}")
        beside = _with_imports(file) if file.suffix == ".py" else {file.name: file}
        files |= {str(name.parent / path): content for path, content in beside.items()}
    return command, files


def _is_installed(written: str, program: Path) -> bool:
    on_path = shutil.which(program.name)
    is_on_path = on_path is not None and program.samefile(on_path)
    # A copy of a virtual environment's Python would not start.
    is_python = (program.parent.parent / "pyvenv.cfg").is_file()
    return written == program.name or is_on_path or is_python


# The experiment file


def _experiment_path(folder: Path, running: str | None) -> Path:
    """A user's own experiment.toml is in the way, unless it belongs with the folder's runs."""
    usual, other = folder / EXPERIMENT, folder / EXPERIMENT_AS_RUN
    if _is_ours(other):
        return other
    if not os.path.lexists(usual) or _is_ours(usual):
        return usual
    is_being_run = running is not None and usual.is_file() and usual.samefile(running)
    requests = read_requests(folder)
    is_from_older_release = bool(requests) and not any(r.experiment for r in requests)
    if not (is_being_run or is_from_older_release):
        raise in_the_way(usual)
    if os.path.lexists(other):
        raise in_the_way(other)
    return other


def _signature(text: str) -> str:
    """The first line. Once the rest is edited, the file is the user's."""
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"# Written by knights-tour-lab ({digest}), which replaces it unless you edit it.\n"


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    first, _, rest = path.read_text(encoding="utf-8", errors="replace").partition("\n")
    return first + "\n" == _signature(rest)


def _experiment_text(requests: Sequence[Request]) -> str:
    tables = _still_wanted(requests)
    lines = ["# To run it again: python -m runners.compare --experiment THIS_FILE"]
    if None in tables:
        lines.append("# It leaves out the runs that a release before 0.3.0 made in this folder.")
    comparisons = [table for table in tables if table]
    for table in comparisons:
        heading = "family"
        if len(comparisons) > 1:
            lines += ["", "[[comparison]]"]
            heading = "comparison.family"
        lines += [_line(key, value) for key, value in table.items() if key != "family"]
        for family in table["family"]:
            lines += ["", f"[[{heading}]]", *(_line(key, value) for key, value in family.items())]
    return "\n".join(lines) + "\n"


def _still_wanted(requests: Sequence[Request]) -> list[Table | None]:
    """The commands that give the folder's table, in order. None is one that was not recorded."""
    rows, columns = current_entries(requests)
    copies = {row.copy for request in requests for row in request.rows if row_key(row) in rows}
    # For each cell, the seeds and presolve of the last command, and the most repeats with those.
    later: dict[Any, tuple[Any, int]] = {}
    tables: list[Table | None] = []
    for request in reversed(requests):
        table = request.experiment
        settings, repeats = (request.seeds, request.presolve), table.get("repeats", 1)
        asked_rows = [key for row in request.rows if (key := row_key(row)) in rows]
        wanted = set()
        for place, column in enumerate(map(column_key, request.columns)):
            for row in asked_rows if column in columns else ():
                last_settings, most_repeats = later.get((row, column), (settings, 0))
                if settings == last_settings and repeats > most_repeats:
                    later[row, column] = settings, repeats
                    wanted.add(place)
        if wanted and not table:
            tables.append(None)
        elif wanted:
            replaced = {row.copy for row in request.rows} - copies - {""}
            models = [table["models"][place] for place in sorted(wanted)]
            families = [_without(family, replaced) for family in table["family"]]
            families = [family for family in families if family["problems"]]
            tables.append(table | {"models": models, "family": families})
    return tables[::-1]


def _without(family: Table, files: set[str]) -> Table:
    kept = [text for text in family["problems"] if split_number(text)[0] not in files]
    return family | {"problems": kept}


def _line(key: str, value: Any) -> str:
    line = f"{key} = {_toml(value)}"
    if len(line) > 100 and isinstance(value, list):
        return "\n".join([f"{key} = [", *(f"    {_toml(item)}," for item in value), "]"])
    return line


def _toml(value: Any) -> str:
    """The standard library reads TOML and writes none. Its scalars are those of JSON."""
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, dict):
        keys = (key if key.isalpha() and key.isascii() else _toml(key) for key in value)
        pairs = (f"{key} = {_toml(item)}" for key, item in zip(keys, value.values(), strict=True))
        return f"{{ {', '.join(pairs)} }}"
    text = json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return text.encode(errors="replace").decode()
