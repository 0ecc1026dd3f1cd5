"""Finds models, and reads MODEL arguments such as `sat-position:amo=ladder` or `mine.py@name`."""

import difflib
import importlib
import importlib.util
import os
import pkgutil
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from models.errors import InputError, unknown
from models.model.choice import Choice, UserFile, models_in
from models.model.declaration import Model

# Those of the default table, which are also suggested first.
DEFAULT_MODELS = (
    "warnsdorff",
    "backtracking",
    "cpsat-circuit",
    "sat-position",
    "sat-crt",
    "sat-cuts",
)

_OPTION = re.compile(r":([A-Za-z][\w-]*)=")
_FILE = re.compile(r"(.+\.py)(?:@([^/\\]*))?", re.IGNORECASE | re.DOTALL)
_MODEL = re.compile(r"\s*(?:[A-Za-z][\w-]*|[^{}]+\.py(?:@[^:]*)?)\s*(?::[A-Za-z][\w-]*=.*)?", re.S)
# Within these, a comma belongs to a program's command or input.
_ENCLOSED = re.compile(r"""'[^']*'|"[^"]*"|\{[^{}]*\}""")
# What textbooks and other programs call our models.
_OTHER_NAMES = {
    "warnsdorff": "greedy heuristic",
    "backtracking": "dfs depth-first recursive recursion search",
    "backtracking:order=plain": "brute-force bruteforce brute naive",
    "cpsat-circuit": "cp cp-sat ortools or-tools",
    "sat-position": "sat cnf",
    "sat-crt:solver=kissat404": "kissat",
    "sat-crt:solver=cadical195": "cadical",
    "sat-crt:solver=glucose4": "glucose",
    "sat-crt:solver=minisat22": "minisat",
    "mip-flow": "ip ilp milp lp",
    "asp-reach": "clingo",
    "frontier": "dp zdd bdd",
    "tiles": "divide-and-conquer parberry",
}
_INTERPRETERS = {".jar": "java -jar", ".java": "java", ".js": "node", ".sh": "sh"}
_TO_COMPILE = (".c", ".cc", ".cpp", ".rs", ".go", ".cs", ".hs", ".pas")
_PROGRAM = "program:command={} {{rows}} {{columns}} {{row}} {{column}}"
_EXTRAS = {"clingo": "asp"}


@cache
def built_in_models() -> dict[str, Model]:
    """Every model in the two packages, by name. Importing their files imports no solver."""
    found: dict[str, Model] = {}
    for package in ("models.search", "models.encodings"):
        for file in pkgutil.iter_modules(importlib.import_module(package).__path__):
            module = importlib.import_module(f"{package}.{file.name}")
            found |= {item.name: item for item in vars(module).values() if isinstance(item, Model)}
    return dict(sorted(found.items()))


def how_to_install(model: Model) -> str | None:
    """What the model lacks and how to get it, or None if it can run."""
    for module in model.imports:
        package = module.partition(".")[0]
        if importlib.util.find_spec(package) is None:
            extra = _EXTRAS.get(package)
            way = f'python -m pip install ".[{extra}]" in the project\'s folder' if extra else "pip"
            return f"needs {package}, which is not installed; install it with {way}"
    return None


def choose_models(lists: Iterable[str], folder: Path | None = None) -> list[Choice]:
    """The models in the comma-separated lists of `--models`. Files are relative to `folder`."""
    parts = [part for text in lists for part in split_models(text, folder)]
    if not parts:
        raise InputError("the list of models is empty; python -m runners.list shows them")
    return with_distinct_labels([choice for part in parts for choice in _choices(part, folder)])


def choose_model(text: str) -> Choice:
    choices = _choices(text, None)
    if len(choices) != 1:
        names = ", ".join(choice.text for choice in choices)
        raise InputError(f"'{text}' stands for several models, and one is needed here: {names}")
    return choices[0]


def with_more_options(choice: Choice, more: Mapping[str, str]) -> Choice:
    name, typed = split_options(choice.text)
    kept = {key: text for key, text in typed.items() if key.replace("_", "-") not in more}
    return _choice(choice.model, name, {**kept, **more}, choice.file)


def choose_declared(model: Model, typed: Mapping[str, str]) -> Choice:
    """A model that is at hand as an object, with options as they would be typed."""
    return _choice(model, model.name, typed, None)


def with_distinct_labels(choices: Sequence[Choice]) -> list[Choice]:
    """Two files may use one name, and then each goes by its path. Other repeats are refused."""
    uses = Counter(choice.label for choice in choices)
    distinct = [
        replace(choice, label=choice.text)
        if choice.file and uses[choice.label] > 1 and ":label=" not in choice.text
        else choice
        for choice in choices
    ]
    for label, count in Counter(choice.label for choice in distinct).items():
        if count > 1:
            raise InputError(
                f"{count} models would be shown as '{label}': "
                "leave one out, or give each its own name with :label=NAME"
            )
    return distinct


def split_models(text: str, folder: Path | None = None) -> list[str]:
    """The MODELs of a list. A comma may also be in a file's name, or in a program's command."""
    file = _FILE.fullmatch(_OPTION.split(text)[0])
    begin = len(file[1]) if file and os.path.isfile(_path(file[1], folder)) else 0
    parts, first = [], 0
    for comma in re.finditer(",", text):
        part, rest = text[first : comma.start()], text[comma.end() :]
        if comma.start() >= begin and not _is_inside_a_command(part, rest):
            parts.append(part)
            first = comma.end()
    return list(filter(str.strip, [*parts, text[first:]]))


def _is_inside_a_command(before: str, after: str) -> bool:
    if not re.search(r":(command|input)=", before):
        return False
    spans = (enclosed.span() for enclosed in _ENCLOSED.finditer(f"{before},{after}"))
    is_enclosed = any(start < len(before) < end for start, end in spans)
    return is_enclosed or (bool(after.strip()) and not _MODEL.fullmatch(after.partition(",")[0]))


def _path(text: str, folder: Path | None) -> Path:
    return (folder or Path()) / os.path.expanduser(text)


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """A MODEL's name or file, and its options as typed."""
    name, *parts = _OPTION.split(text.strip())
    typed = dict(zip(parts[::2], parts[1::2], strict=True))
    for option, count in Counter(part.replace("_", "-") for part in parts[::2]).items():
        if count > 1:
            raise InputError(f"{name}: the option {option} is given {count} times")
    return name, typed


def _choices(text: str, folder: Path | None) -> list[Choice]:
    name, typed = split_options(text)
    if file := _FILE.fullmatch(name):
        return _choices_in_file(file[1], file[2], typed, folder)
    models = built_in_models()
    if name == "all":
        ready = [model for model in models.values() if _is_ready(model)]
        return [choose_declared(model, typed) for model in ready]
    if name not in models:
        raise _no_such_model(name, folder)
    return [choose_declared(models[name], typed)]


def _is_ready(model: Model) -> bool:
    """It is installed, and needs no option."""
    try:
        model.resolve({})
    except InputError:
        return False
    return not how_to_install(model)


def _choices_in_file(
    path: str, name: str | None, typed: Mapping[str, str], folder: Path | None
) -> list[Choice]:
    file = UserFile.read(_path(path, folder))
    models = models_in(file)
    if name is not None:
        model = models.get(name) or models.get(name.replace("_", "-"))
        if model is None:
            raise InputError(f"{path}: {unknown('model', name, models)}")
        return [_choice(model, f"{path}@{name}", typed, file)]
    return [
        _choice(model, f"{path}@{model.name}" if len(models) > 1 else path, typed, file)
        for model in models.values()
    ]


def _choice(model: Model, name: str, typed: Mapping[str, str], file: UserFile | None) -> Choice:
    if lack := how_to_install(model):
        raise InputError(f"{model.name} {lack}")
    try:
        options = model.resolve({key: text for key, text in typed.items() if key != "label"})
    except InputError as error:
        raise InputError(f"{model.name}: {error}") from None
    suffix = "".join(f":{key}={text}" for key, text in typed.items())
    label = typed.get("label", model.name + suffix)
    if not label.strip():
        raise InputError(f"{model.name}: the label is empty")
    return Choice(model, options, name + suffix, label, file)


def _no_such_model(name: str, folder: Path | None) -> InputError:
    models = built_in_models()
    for mark in re.finditer(r"[\s:;,=(]", name):
        head, rest = name[: mark.start()], name[mark.start() :]
        if head in models or _FILE.fullmatch(head):
            if mark[0] == ",":
                return InputError(f"'{name}' lists several models, and one is needed here")
            return InputError(f"{head}: write an option as :name=value, not '{rest}'")
    if name and os.path.isfile(_path(f"{name}.py", folder)):
        return InputError(f"unknown model '{name}'; did you mean the file {name}.py?")
    if meant := meant_model(name, folder):
        return InputError(f"unknown model '{name}'; did you mean '{meant}'?")
    if name.endswith(_TO_COMPILE):
        compiled = _PROGRAM.format(os.path.join(os.curdir, Path(name).stem))
        return InputError(f"{name} must be compiled first; then give the model '{compiled}'")
    if os.path.isfile(_path(name, folder)):
        return InputError(f"{name} is neither a file of models, ending in .py, nor a program")
    if os.path.dirname(name) and not os.path.exists(_path(name, folder)):
        model = _PROGRAM.format(shlex.quote(name))
        return InputError(f"there is no file {name}; a program is given as the model '{model}'")
    return unknown("model", name, dict.fromkeys([*DEFAULT_MODELS, *models]))


def meant_model(text: str, folder: Path | None = None) -> str | None:
    """The MODEL that a text which names none probably stands for."""
    name, options = re.split(r"(?=:[A-Za-z][\w-]*=)|$", text.strip(), maxsplit=1)
    models = built_in_models()
    if not name or name in (*models, "all") or _FILE.fullmatch(name):
        return None
    path = _path(name, folder)
    if os.path.isfile(f"{path}.py"):
        return f"{name}.py{options}"
    if os.path.isfile(path) and path.suffix in _INTERPRETERS:
        return _PROGRAM.format(f"{_INTERPRETERS[path.suffix]} {shlex.quote(name)}") + options
    if os.path.isfile(path) and os.access(path, os.X_OK):
        program = name if os.path.dirname(name) else os.path.join(os.curdir, name)
        return _PROGRAM.format(shlex.quote(program)) + options
    head, _, value = name.partition(":")
    if head in models:
        # An option's value without its name, as in backtracking:plain.
        keys = [key for key, option in models[head].options.items() if value in option.choices]
        return f"{head}:{keys[0]}={value}{options}" if keys else None
    word, names = name.lower().replace("_", "-"), [*DEFAULT_MODELS, *models]
    near = [model for model, others in _OTHER_NAMES.items() if word in others.split()]
    near += [model for model in names if model.startswith(f"{word}-")]
    near += difflib.get_close_matches(word, names, n=1, cutoff=0.75)
    return near[0] + options if near else None
