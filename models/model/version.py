"""A model's version: a digest of the code that it runs, and of its solver's version.

Code is compared as Python reads it, so comments, docstrings and layout count for nothing, and
neither does what is imported only for a type checker.
"""

import ast
import hashlib
import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType
from typing import Any

from models.model.declaration import Model

_ROOT = Path(__file__).resolve().parents[2]
_SOLVERS = ("pysat", "ortools", "clingo")
_DISTRIBUTIONS = {"pysat": "python-sat"}

# A module, and the name that is taken from it, if any.
Import = tuple[str, str]


@dataclass(frozen=True)
class _Code:
    text: str
    imports: tuple[Import, ...]
    path: Path | None = None


def model_version(model: Model, source: str | None, program_version: str) -> str:
    """`source` is that of the model's file, if it was kept."""
    file = Path(model.filename)
    own = _parsed(source or _read(file), "")
    driver = (type(model).__module__, "models.model.solving", *model.driver_imports)
    first = [*own.imports, *((module, "") for module in (*driver, *model.imports))]
    reached = _reached(first, None if model.built_in else file.parent)
    modules = [module for code in reached for module, _ in code.imports]
    packages = [module for module in modules if module.startswith(_SOLVERS)]
    packages += [module for module, _ in first[len(own.imports) if model.built_in else 0 :]]
    parts = [
        own.text or _pickled(model),
        *sorted({code.text for code in reached}),
        *sorted({_installed_version(module.partition(".")[0]) for module in packages}),
        program_version,
    ]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def local_modules(file: Path) -> list[Path]:
    """The files beside a user's file that it imports, directly or through each other."""
    reached = _reached(list(_parsed(_read(file), "").imports), file.parent)
    paths = {code.path for code in reached if code.path and code.path != file}
    return sorted(path for path in paths if not path.is_relative_to(_ROOT / "models"))


def _reached(imports: list[Import], user_folder: Path | None) -> set[_Code]:
    """The code of those modules that are ours or the user's, and of all that they import."""
    reached, seen = set(), set()
    while imports:
        module, name = wanted = imports.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        is_ours = module.partition(".")[0] == "models"
        # Installed, our package lies among all the others, and they are no part of a model.
        for code, is_package in _files(module, _ROOT if is_ours else user_folder):
            if is_package and name:
                imports.append((f"{module}.{name}", ""))
            if is_package and is_ours and name not in ("", "*"):
                # Our packages only pass names on. The others lead to code that is never run.
                imports += [onward for onward in code.imports if onward[1] == name]
            else:
                reached.add(code)
                imports += code.imports
    return reached


def _files(module: str, folder: Path | None) -> Iterator[tuple[_Code, bool]]:
    if folder is not None:
        path = folder.joinpath(*module.split("."))
        if source := _read(path / "__init__.py"):
            yield replace(_parsed(source, module), path=path / "__init__.py"), True
        elif source := _read(path.with_suffix(".py")):
            code = _parsed(source, module.rpartition(".")[0])
            yield replace(code, path=path.with_suffix(".py")), False
        elif path.is_dir():
            yield _Code("", ()), True


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


@lru_cache(maxsize=512)
def _parsed(source: str | bytes, package: str) -> _Code:
    """`package` is where its relative imports start from."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return _Code(repr(source), ())
    imports: list[Import] = []
    waiting: list[ast.AST] = [tree]
    for node in waiting:
        if isinstance(node, ast.Import):
            imports += [(alias.name, "") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                module = resolve_name("." * node.level + (node.module or ""), package)
                imports += [(module, alias.name) for alias in node.names]
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            statements = getattr(node, block, [])
            statements[:] = [each for each in statements if not _is_never_run(each)]
            waiting += statements
    return _Code(ast.unparse(tree), tuple(imports))


def _is_never_run(statement: ast.AST) -> bool:
    """A docstring, or a block for a type checker."""
    if isinstance(statement, ast.If) and not statement.orelse:
        return isinstance(statement.test, ast.Name) and statement.test.id == "TYPE_CHECKING"
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _pickled(model: Model) -> str:
    """A notebook's cell has no file, so the function's code and what it refers to stand in."""
    import cloudpickle

    class WithoutLineNumbers(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, item: Any) -> Any:
            if isinstance(item, CodeType):
                return tuple, ((item.co_code, item.co_consts, item.co_names, item.co_varnames),)
            return super().reducer_override(item)

    pickled = io.BytesIO()
    WithoutLineNumbers(pickled).dump(model.function)
    return pickled.getvalue().hex()


@lru_cache
def _installed_version(package: str) -> str:
    from importlib import metadata

    if package not in (*sys.stdlib_module_names, "models", "runners"):
        with suppress(metadata.PackageNotFoundError):
            return f"{package} {metadata.version(_DISTRIBUTIONS.get(package, package))}"
    return ""
