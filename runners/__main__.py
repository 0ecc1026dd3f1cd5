"""`python -m runners` lists the commands."""

import sys

from models.errors import InputError, unknown
from runners._cli.command import run_command
from runners._terminal.messages import Exit

_COMMANDS = {
    "compare": "runs every model on every problem, checks every tour, and prints a table",
    "report": "makes tables and plots from stored runs",
    "explain": "says why encodings differ: their constraint families, and their strength",
    "solve": "finds one tour, or all of them",
    "count": "counts the tours",
    "verify": "checks the tours in a file, or a certificate that there is none",
    "route": "finds the fewest jumps between two squares",
    "export": "writes an encoding for another solver, and decodes a SAT solver's answer",
    "check": "tests a model against known answers",
    "list": "lists the models and their options",
}


def _main() -> Exit:
    word = next((word for word in sys.argv[1:] if word not in ("-h", "--help", "help")), None)
    if word in _COMMANDS:
        raise InputError(f"join the command with a dot: python -m runners.{word}")
    if word is not None:
        raise unknown("command", word, _COMMANDS)
    print("usage: python -m runners.COMMAND [ARGUMENT ...]\n")
    print("The knight's tour, stated in several ways and run side by side.\n\ncommands:")
    for name, purpose in _COMMANDS.items():
        print(f"  runners.{name:9}{purpose}")
    print("\nexamples:\n  python -m runners.compare\n  python -m runners.solve 8x8 --closed")
    print("  python -m runners.solve --help")
    return Exit.YES


if __name__ == "__main__":
    run_command(_main)
