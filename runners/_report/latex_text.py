"""Any text as ASCII LaTeX that pdflatex sets with its standard fonts, in any font encoding."""

import unicodedata
from functools import cache

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # After the end of a table's row, [ and * would be read as its arguments.
    **{character: "{" + character + "}" for character in "[]*`"},
    **{
        letter: rf"\ensuremath{{\{name}}}"
        for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)
    },
    **{
        letter: rf"{{\{name}}}"
        for letter, name in zip(
            "ßæÆœŒøØłŁ", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L"], strict=True
        )
    },
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "×": r"\ensuremath{\times}",
    "∞": r"\ensuremath{\infty}",
}
# Combining marks, and the commands that set them.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)


def code_point(character: str) -> str:
    """Stands for a character that the fonts lack, so that names stay distinct."""
    return f"[U+{ord(character):04X}]"


def settable(text: str) -> str:
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text)
    return "".join(c if _command(c) else code_point(c) for c in text)


def escape(text: str) -> str:
    escaped = "".join(map(_command, settable(text)))
    # Two hyphens would become a dash.
    return escaped.replace("--", "-{}-").replace("--", "-{}-")


@cache
def _command(character: str) -> str:
    """Empty if there is none."""
    if character in _SYMBOLS or character.isascii():
        return _SYMBOLS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    return ""
