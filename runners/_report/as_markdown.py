"""Tables and whole reports in GitHub's Markdown."""

import re

from tabulate import tabulate

from runners._report.table import Cell, Plot, Section, Table

# An underscore inside a word is no markup, and option names read better without the backslash.
_MARKUP = re.compile(r"[\\`*\[\]<>|$~&]|(?<![^\W_])_|_(?![^\W_])|^[#+-]")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def markdown_table(table: Table) -> str:
    text = tabulate(
        [[_cell(cell) for cell in row] for row in table.rows],
        [escape(header) for header in table.headers],
        tablefmt="pipe",
        colalign=["left" if side == "l" else "right" for side in table.align if table.rows],
        disable_numparse=True,
    )
    return f"{text}\n\n{escape(' '.join(table.notes))}".rstrip()


def markdown_document(title: str, sections: list[Section]) -> str:
    blocks = [f"# {title}"]
    for section in sections:
        blocks.append(f"## {section.title}")
        for part in section.parts:
            if isinstance(part, Table):
                blocks += [f"**{escape(part.caption)}**", markdown_table(part)]
            elif isinstance(part, Plot):
                blocks += [f"![{part.name}]({part.name}.png)", escape(part.caption)]
            else:
                blocks.append(escape(part))
    return "\n\n".join(blocks) + "\n"


def _cell(cell: Cell) -> str:
    text = f"**{escape(cell.text)}**" if cell.best else escape(cell.text)
    return f"{text} {escape(cell.detail)}".rstrip()
