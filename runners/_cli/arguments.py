"""The flags that several commands take, and what they are turned into."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from models.errors import InputError
from models.formats.loading import ProblemOptions
from models.model.options import show_value
from runners._run.checked_run import RunSettings
from runners._run.options import (
    POSITIVE,
    SWITCH,
    Kind,
    ProblemKeywords,
    RunKeywords,
    options_in,
    problem_options_from,
    run_settings_from,
    whole,
)


def _flag_type(kind: Kind) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        try:
            return kind.read(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return read


positive_number = _flag_type(POSITIVE)


def whole_number(*least_and_most: int) -> Callable[[str], int]:
    return _flag_type(whole(*least_and_most))


def folder_path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("it is empty: give a folder")
    # A shell leaves ~ alone after --out=, and on Windows.
    return Path(os.path.expanduser(text))


def add_options(
    parser: argparse.ArgumentParser, title: str, keywords: type, **defaults: Any
) -> None:
    """A flag for each option of a group. `defaults` are those in which this command differs."""
    group = parser.add_argument_group(title)
    for name, option in options_in(keywords).items():
        flag, default = "--" + name.replace("_", "-"), defaults.get(name, option.default)
        shows_default = default is not None and (option.kind is not SWITCH or option.opposite)
        words = option.help + (f" (default: {_shown(default)})" if shows_default else "")
        shared = {"dest": name, "default": default, "help": words}
        if option.kind is not SWITCH:
            group.add_argument(flag, type=_flag_type(option.kind), metavar=option.metavar, **shared)
        elif option.opposite == f"no-{flag[2:]}":
            group.add_argument(flag, action=argparse.BooleanOptionalAction, **shared)
        elif option.opposite:
            either = group.add_mutually_exclusive_group()
            either.add_argument(flag, action="store_true", **shared)
            shared["help"] = f"the opposite of {flag}"
            either.add_argument(f"--{option.opposite}", action="store_false", **shared)
        else:
            group.add_argument(flag, action="store_true", **shared)


def _shown(default: object) -> str:
    return f"{default:g}" if isinstance(default, float) else show_value(default)


def add_problem_options(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "the problem", ProblemKeywords)


def add_run_options(parser: argparse.ArgumentParser, **defaults: Any) -> None:
    add_options(parser, "each run", RunKeywords, **defaults)


def problem_options(arguments: argparse.Namespace) -> ProblemOptions:
    return problem_options_from(vars(arguments))


def run_settings(arguments: argparse.Namespace) -> RunSettings:
    return run_settings_from(vars(arguments))
