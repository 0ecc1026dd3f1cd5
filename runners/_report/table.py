"""The parts of a report, in no particular format. Their text is plain: formats escape it."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Cell:
    """`detail` follows the text, less prominently. A spreadsheet gets `value`, if there is one."""

    text: str
    detail: str = ""
    best: bool = False
    value: float | None = None

    @property
    def whole(self) -> str:
        return f"{self.text} {self.detail}" if self.detail else self.text


@dataclass(frozen=True)
class Table:
    """`name` is for files. `align` has an l or an r for each column.

    When a wide table is split, its first column is repeated in each part.
    """

    name: str
    caption: str
    headers: list[str]
    align: str
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    png: bytes
    pdf: bytes


@dataclass(frozen=True)
class Section:
    """A string among the parts is a paragraph."""

    title: str
    parts: list[str | Table | Plot]
