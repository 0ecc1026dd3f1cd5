"""From a command that was refused to the one that was probably meant.

Nothing here decides what a command accepts. It is asked only after a refusal, and what it offers is
shown and never run.
"""

import argparse
import difflib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from models.catalog import DEFAULT_MODELS, built_in_models, meant_model, split_models
from models.errors import InputError
from runners._run.rerun import shell_line

# What other programs call a flag of ours. The first that the command has is the one meant.
_SYNONYMS = {
    ("--model", "--models"): "m model models algorithm algo method encoding encodings strategy",
    ("--time-limit",): "t time timeout timelimit max-time",
    ("--memory-limit",): "memory mem max-memory",
    ("--out",): "o output output-dir dir folder save",
    ("--picture",): "plot draw image svg png pdf",
    ("--start",): "s from begin position pos square",
    ("--end",): "to finish target goal",
    ("--closed",): "cycle circuit reentrant re-entrant",
    ("--repeats", "--repeat"): "runs repeat repeats trials repetitions",
    ("--jobs",): "j threads cores parallel",
    ("--proof",): "certify certificate",
}
_PROBLEM_FLAGS = ("n", "size", "sizes", "board", "board-size", "problem", "file", "input", "graph")
_ROWS, _COLUMNS = ("rows", "height"), ("columns", "cols", "width")
_MAXIMISE = ("maximise", "maximize")
_FORMAT_NAMES = ("json", "csv", "latex", "markdown", "grid", "moves", "steps")
_FORMATS = {"md": "markdown", "tex": "latex", "txt": "text", "chess": "moves"}
_UNITS: dict[str, tuple[str, dict[str, float]]] = {
    "--time-limit": ("seconds", {"s": 1, "sec": 1, "ms": 0.001, "m": 60, "min": 60, "h": 3600}),
    "--memory-limit": ("MB", {"m": 1, "mb": 1, "g": 1024, "gb": 1024}),
}
_PAIRS = ("--start", "--end", "--piece")
_SPLIT_PAIR = re.compile(r"\(?(\d+),? ,?(\d+)\)?")
_BARE_OPTION = re.compile(r"\s*:?([A-Za-z][\w-]*=.+)")
_PICTURES = (".svg", ".png", ".pdf")


def correction(parser: argparse.ArgumentParser, words: list[str], refusal: str) -> str:
    """The refusal; or, where the right command can be told, what was wrong and that command."""
    line = _CommandLine(parser)
    line.read(words)
    line.mend_values()
    line.mend_models()
    line.mend_problems()
    if not line.is_mended:
        return refusal
    if line.program == parser.prog and not _parses(parser, line.words()):
        return refusal
    reasons = dict.fromkeys(line.reasons or [refusal])
    why = " ".join(reason if reason.endswith("?") else f"{reason};" for reason in reasons)
    return f"{why} try: {line.program} {shell_line(line.words())}"


def nearest_flag(word: str, flags: Iterable[str]) -> str | None:
    """The dashes are left out of the comparison, or any two short flags would look alike."""
    by_name = {flag.lstrip("-"): flag for flag in flags}
    near = difflib.get_close_matches(word.lstrip("-"), by_name, n=1, cutoff=0.7)
    return by_name[near[0]] if near else None


def _parses(parser: argparse.ArgumentParser, words: list[str]) -> bool:
    try:
        return not parser.parse_known_intermixed_args(words)[1]
    except InputError:
        return False


@dataclass
class _Flag:
    """`value` is None for a switch. `next_words` stood after it, before the next flag."""

    name: str
    value: str | None
    next_words: list[str] = field(default_factory=list)


class _CommandLine:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self.program = parser.prog
        self.known = parser._option_string_actions
        self.positional = next(iter(parser._get_positional_actions()), None)
        self.first_words: list[str] = []
        self.flags: list[_Flag] = []
        self.model_options: list[_Flag] = []
        self.reasons: list[str] = []
        self.is_mended = False

    def words(self) -> list[str]:
        words = [*self.first_words, *(word for flag in self.flags for word in flag.next_words)]
        for flag in self.flags:
            if flag.value is None:
                words.append(flag.name)
            elif flag.value.startswith("-"):
                words.append(f"{flag.name}={flag.value}")
            else:
                words += [flag.name, flag.value]
        return words

    def note(self, reason: str = "") -> None:
        """Without a reason, the refusal itself says what was wrong."""
        self.is_mended = True
        if reason:
            self.reasons.append(reason)

    def read(self, words: list[str]) -> None:
        waiting, sides = list(words), {}
        while waiting:
            word = waiting.pop(0)
            typed, equals, value = word.partition("=")
            name = typed.lstrip("-–—").lower().replace("_", "-")
            is_bare_flag = f"--{name}" in self.known and not os.path.exists(word)
            if not re.match(r"[-–—]+[A-Za-z]", word) and not is_bare_flag:
                (self.flags[-1].next_words if self.flags else self.first_words).append(word)
                continue
            if equals:
                waiting.insert(0, value)
            has_value = bool(equals or (waiting and not waiting[0].startswith("--")))
            if typed in self.known:
                self._add(typed, waiting)
            elif name in (*_ROWS, *_COLUMNS) and has_value:
                sides[name in _COLUMNS] = waiting.pop(0)
                self.note("a board's size is one word, ROWSxCOLUMNS")
            else:
                self._read_unknown(typed, name, waiting, has_value)
        if sides:
            self._add_problem("x".join(sides[side] for side in sorted(sides)))

    def _read_unknown(self, typed: str, name: str, waiting: list[str], has_value: bool) -> None:
        synonyms = (flags for flags, names in _SYNONYMS.items() if name in names.split())
        meant = [f"--{name}", *next(synonyms, ())]
        if has_value and waiting[0].lower().endswith(_PICTURES) and "--out" in meant:
            meant.insert(0, "--picture")
        if flag := next((flag for flag in meant if flag in self.known), None):
            self.note(f"unknown argument '{typed}'; did you mean {flag}?")
            self._add(flag, waiting)
        elif name in _PROBLEM_FLAGS and has_value:
            self.note(f"there is no {typed}")
            self._add_problem(waiting.pop(0))
        elif name == "count" and self.program.endswith(".solve"):
            self.note("counting has a command of its own")
            self.program = "python -m runners.count"
        elif name == "all" and self.program.endswith(".count"):
            self.note("solve lists the tours")
            self.program = "python -m runners.solve"
            self.flags.append(_Flag("--all", None))
        elif name in _MAXIMISE and "--longest" in self.known:
            self.note("only a tour's length can be maximised")
            if has_value and waiting[0].isalpha():
                waiting.pop(0)
            self.flags.append(_Flag("--longest", None))
        elif "--format" in self.known and name in _FORMAT_NAMES:
            self.note(f"{name} is a value of --format")
            self.flags.append(_Flag("--format", name))
        elif has_value and self._model_flag and any(_models_with(name)):
            self.note(f"{name} is an option of a model, and follows its name")
            self.model_options.append(_Flag(name, waiting.pop(0)))
        elif close := nearest_flag(typed, self.known):
            self.note()
            self._add(close, waiting)
        else:
            self.flags.append(_Flag(typed, None))

    def _add(self, name: str, waiting: list[str]) -> None:
        if self.known[name].nargs != 0:
            self.flags.append(_Flag(name, waiting.pop(0) if waiting else None))
            return
        if waiting and waiting[0].lower() in ("true", "yes", "on"):
            self.note(f"{name} takes no value")
            waiting.pop(0)
        self.flags.append(_Flag(name, None))

    def _add_problem(self, text: str) -> None:
        if "--problem" in self.known:
            self.flags.append(_Flag("--problem", text))
        else:
            self.first_words.append(text)

    def mend_values(self) -> None:
        for flag in self.flags:
            value, following = flag.value or "", next(iter(flag.next_words), "")
            if flag.name in _PAIRS and (pair := _SPLIT_PAIR.fullmatch(f"{value} {following}")):
                flag.value = f"{pair[1]},{pair[2]}"
                del flag.next_words[0]
                self.note(f"{flag.name} takes its two numbers as one word, with a comma between")
            elif flag.name in _UNITS and (amount := re.fullmatch(r"(\d+\.?\d*)(\w+)", value)):
                unit, factors = _UNITS[flag.name]
                if factor := factors.get(amount[2].lower()):
                    flag.value = f"{float(amount[1]) * factor:g}"
                    self.note(f"{flag.name} takes a bare number of {unit}")
            elif flag.name == "--format" and value in _FORMATS:
                flag.value = _FORMATS[value]
                self.note(f"there is no format '{value}'")

    @property
    def _model_flag(self) -> str | None:
        """In a report, `--models` picks columns by their labels."""
        if self.positional and self.positional.dest == "folders":
            return None
        return next((flag for flag in ("--model", "--models") if flag in self.known), None)

    def mend_models(self) -> None:
        if self.positional and self.positional.dest == "models":
            self.first_words = list(map(self._meant, self.first_words))
        if not (name := self._model_flag):
            return
        flags = [flag for flag in self.flags if flag.name == name and flag.value]
        models = []
        for flag in flags:
            models += split_models(flag.value or "")
            while flag.next_words and _may_follow_a_model(word := flag.next_words[0].strip(",")):
                models += split_models(flag.next_words.pop(0))
                if not _BARE_OPTION.fullmatch(word):
                    self.note("models have commas between them, and no spaces")
        models = self._with_options_joined(models)
        for words in (self.first_words, *(flag.next_words for flag in self.flags)):
            for word in [word for word in words if _names_a_model(word)]:
                words.remove(word)
                models += split_models(word)
                self.note(f"a model follows {name}")
        models = list(map(self._meant, models))
        for option in self.model_options:
            models = _with_option(models, option, is_single=name == "--model")
        if len(models) > 1 and name == "--model":
            self.reasons.append("solve takes one model, and compare several")
            self.is_mended = self.program.endswith(".solve")
            self.program, name = "python -m runners.compare", "--models"
        if models:
            self.first_words += [word for flag in flags for word in flag.next_words]
            self.flags = [flag for flag in self.flags if flag not in flags]
            self.flags.append(_Flag(name, ",".join(models)))

    def _with_options_joined(self, parts: list[str]) -> list[str]:
        models: list[str] = []
        for part in parts:
            if models and (option := _BARE_OPTION.fullmatch(part)):
                models[-1] += f":{option[1]}"
                self.note("an option follows its model after a colon")
            else:
                models.append(part)
        return models

    def _meant(self, model: str) -> str:
        if meant := meant_model(model):
            self.note(f"unknown model '{model}'; did you mean '{meant.partition(' {')[0]}'?")
        return meant or model

    def mend_problems(self) -> None:
        if not self.positional or not self.positional.dest.startswith("problem"):
            return
        typed = " ".join(self.first_words)
        is_single = self.positional.nargs not in ("*", "+")
        sides = r"(\d+)(?: [x*] |\s?by\s?| |,)(\d+)" if is_single else r"(\d+)(?: x |\s?by\s?)(\d+)"
        if self.program.endswith(".route") and len(self.first_words) == 3:
            *self.first_words, start, end = self.first_words
            self.flags += [_Flag("--start", start), _Flag("--end", end)]
            self.note("the two squares follow --start and --end")
        elif size := re.fullmatch(sides, typed):
            self.first_words = [f"{size[1]}x{size[2]}"]
            self.note("a board's size is one word, ROWSxCOLUMNS")
        elif self.program.endswith(".solve") and re.fullmatch(r"[\dx]+\.\.[\dx.:]+", typed):
            self.program = "python -m runners.compare"
            for flag in self.flags:
                if flag.name == "--model":
                    flag.name = "--models"
            self.note("solve takes one problem, and compare several")
        elif not is_single and (ends := re.fullmatch(r"(\d+)[-:](\d+)", typed)):
            self.first_words = [f"{ends[1]}..{ends[2]}"]
            self.note("a range of sizes has two dots")
        elif not is_single and "," in typed and re.fullmatch(r"[\dx, ]+", typed):
            self.first_words = typed.replace(",", " ").split()
            self.note("problems have spaces between them")


def _names_a_model(word: str) -> bool:
    """Whether it can be a model, and cannot be a problem."""
    name = re.split(r"[:,@]", word)[0]
    if name.endswith(".py") or (name in built_in_models() and not os.path.exists(word)):
        return True
    is_bare_word = re.fullmatch(r"[A-Za-z][\w-]*", name) and not os.path.exists(name)
    return bool(is_bare_word and meant_model(name))


def _may_follow_a_model(word: str) -> bool:
    """On some disks every file is executable, so a program is also told by its ending."""
    is_program = os.path.splitext(word)[1] in ("", ".exe", ".out") and os.path.isfile(word)
    is_option = bool(_BARE_OPTION.fullmatch(word)) and not os.path.exists(word)
    return is_option or _names_a_model(word) or (is_program and os.access(word, os.X_OK))


def _models_with(option: str) -> Iterator[str]:
    models = built_in_models()
    return (name for name in (*DEFAULT_MODELS, *models) if option in models[name].options)


def _with_option(models: list[str], option: _Flag, is_single: bool) -> list[str]:
    """It goes to each model that has it; if none does, to the first built-in one that does."""
    owners, text = list(_models_with(option.name)), f":{option.name}={option.value}"
    takes_it = [model.partition(":")[0] in owners or ".py" in model for model in models]
    if any(takes_it):
        pairs = zip(models, takes_it, strict=True)
        return [model + text if takes else model for model, takes in pairs]
    chosen = next((name for name in owners if _accepts(name, option)), owners[0]) + text
    return [chosen] if is_single else [*models, chosen]


def _accepts(model: str, option: _Flag) -> bool:
    try:
        built_in_models()[model].resolve({option.name: option.value or ""})
    except InputError:
        return False
    return True
