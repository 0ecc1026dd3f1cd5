"""A model with its options set, as one MODEL argument gives it; and users' files of models."""

import hashlib
import io
import linecache
import site
import sys
import types
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from models.errors import InputError, describe_exception
from models.formats.text_files import read_text
from models.model.command import digests_of
from models.model.declaration import Model, Options
from models.model.options import show_value
from models.model.version import model_version
from models.problem.problem import Problem

_HOW_TO_DECLARE = (
    "put @cnf_model, @cpsat_model, @mip_model or @tour_model (from `models`) on the line before "
    "its function; see docs/own-encoding.md. For a program that prints a tour, use the model "
    "'program:command=python FILE {rows} {columns} {row} {column}'"
)

# The files whose top level is being run at this moment.
being_loaded: list[str] = []
# The modules that the latest file imported from beside it.
_neighbours: list[str] = []


@dataclass(frozen=True, eq=False)
class Choice:
    """`text` is the MODEL as typed, and `label` is the name that tables show.

    A choice from a user's `file` pickles as that file's source, so it runs on another machine.
    """

    model: Model
    options: Options
    text: str
    label: str
    file: "UserFile | None" = None

    @property
    def imports(self) -> tuple[str, ...]:
        return self.model.driver_imports + self.model.imports

    def imports_for(self, problem: Problem, wants_all: bool) -> tuple[str, ...]:
        return self.model.imports_for(problem, wants_all)

    @property
    def shown_options(self) -> dict[str, str]:
        """Every option, defaults included, as it would be typed."""
        return {name: show_value(value) for name, value in self.options.items()}

    @property
    def solver(self) -> str:
        return self.model.solver_setup(self.options)[0]

    @property
    def solver_settings(self) -> dict[str, str]:
        """Those that differ from the solver's own defaults."""
        return {name: str(v) for name, v in self.model.solver_setup(self.options)[1].items()}

    @property
    def engine(self) -> str:
        return self.model.engine_for(self.options)

    @property
    def program(self) -> str:
        """The command of the outside program that it runs, if it runs one."""
        command = self.options.get("command")
        return command if isinstance(command, str) else ""

    @property
    def pinned(self) -> bool:
        """The user vouches, by `version=`, that the outside program is the same as before."""
        if not self.program:
            return False
        return self.options["version"] not in ("", self.model.options["version"].default)

    @cached_property
    def program_version(self) -> str:
        """Its `version=`, or else the digests of the files that the command names."""
        if self.pinned:
            return show_value(self.options["version"])
        return digests_of(self.program) if self.program else ""

    @cached_property
    def version(self) -> str:
        """Changes with the model's code and with its solver's version. It imports no solver."""
        source = self.file.source if self.file else None
        return model_version(self.model, source, self.program_version)

    def __reduce__(self) -> tuple[Any, ...]:
        # The version goes along if it is known, since the other machine may lack what it is from.
        known = {"version": self.version} if "version" in vars(self) else None
        if self.file is None:
            return Choice, (self.model, self.options, self.text, self.label), known
        # A default may be an object of the file's own, which exists only once that is loaded.
        defaults = self.model.resolve_defaults()
        changed = {
            name: value
            for name, value in self.options.items()
            if name not in defaults or value is not defaults[name]
        }
        return _from_file, (self.file, self.model.name, changed, self.text, self.label), known


def _from_file(file: "UserFile", name: str, changed: Options, text: str, label: str) -> Choice:
    # The user has seen what the file prints as it loads, and need not see it for each run.
    with redirect_stderr(io.StringIO()):
        model = models_in(file)[name]
    return Choice(model, {**model.resolve_defaults(), **changed}, text, label, file)


@dataclass(frozen=True)
class UserFile:
    """The file as it was when it was read. It can be loaded where `path` does not exist."""

    path: str
    source: str

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(str(path.absolute()), read_text(str(path)))


@cache
def models_in(file: UserFile) -> dict[str, Model]:
    """The models that the file declares, by name, in its order."""
    module = _run(file)
    found: dict[str, Model] = {}
    for item in vars(module).values():
        declared_here = isinstance(item, Model) and not _imported(item, module)
        if declared_here and found.setdefault(item.name, item) is not item:
            raise InputError(f"{file.path} has two models named '{item.name}'")
    if not found:
        raise InputError(f"{file.path} declares no model: {_HOW_TO_DECLARE}")
    return found


def _run(file: UserFile) -> types.ModuleType:
    digest = hashlib.sha256(repr(file).encode()).hexdigest()[:12]
    module = types.ModuleType(f"_user_models_{digest}")
    module.__file__ = file.path
    # Dataclasses and pickle look a class's module up here.
    sys.modules[module.__name__] = module
    # Tracebacks and `inspect` then show the source that runs, whatever is on disk.
    linecache.cache[file.path] = (len(file.source), None, file.source.splitlines(True), file.path)
    folder = Path(file.path).parent
    _let_neighbours_be_imported(folder)
    loaded_before = set(sys.modules)
    being_loaded.append(file.path)
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(file.source, file.path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(describe_exception(error, file.path, first_line=1)) from None
    finally:
        being_loaded.pop()
        loaded = sys.modules.keys() - loaded_before
        _neighbours[:] = [name for name in loaded if _lies_in(folder, name)]
    return module


def _let_neighbours_be_imported(folder: Path) -> None:
    """old/mine.py and new/mine.py each get their own helper.py. It hides no installed package."""
    for name in _neighbours:
        sys.modules.pop(name, None)
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    after = max((i + 1 for i, entry in enumerate(sys.path) if entry in installed), default=0)
    if str(folder) not in sys.path[:after]:
        sys.path[after:] = [str(folder), *(e for e in sys.path[after:] if e != str(folder))]


def _lies_in(folder: Path, module: str) -> bool:
    package = module.partition(".")[0]
    file = getattr(sys.modules[module], "__file__", None)
    if not file or package in ("models", "runners"):
        return False
    return Path(file) == folder / f"{package}.py" or Path(file).is_relative_to(folder / package)


def _imported(model: Model, module: types.ModuleType) -> bool:
    home = sys.modules.get(model.function.__module__, module)
    return home is not module and any(item is model for item in vars(home).values())
