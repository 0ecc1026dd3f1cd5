"""A whole report as one HTML file.

A word processor drops style sheets when a table is pasted, so cells carry their own styles.
"""

import base64
from html import escape

from runners._report.table import Cell, Plot, Section, Table

_STYLE = """body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 72em;
  padding: 0 1em; color: #111; background: #fff }
.wide { overflow-x: auto }
th, td { padding: 0.15em 0.6em; font-variant-numeric: tabular-nums }
td[align=right] { white-space: nowrap }
figure { margin: 1.5em 0 }
img { max-width: 100%; width: 48em }"""
_SIDES = {"l": "left", "r": "right"}


def html_document(title: str, sections: list[Section]) -> str:
    lines = ["<!DOCTYPE html>", '<html lang="en">', "<head>", '<meta charset="utf-8">']
    lines += ['<meta name="viewport" content="width=device-width">']
    lines += [f"<title>{escape(title)}</title>", f"<style>{_STYLE}</style>", "</head>", "<body>"]
    lines.append(f"<h1>{escape(title)}</h1>")
    for section in sections:
        lines.append(f"<h2>{escape(section.title)}</h2>")
        for part in section.parts:
            if isinstance(part, Table):
                lines += _table(part)
            elif isinstance(part, Plot):
                source = f"data:image/png;base64,{base64.b64encode(part.png).decode()}"
                lines.append(f'<figure><img alt="{part.name}" src="{source}">')
                lines.append(f"<figcaption>{escape(part.caption)}</figcaption></figure>")
            else:
                lines.append(f"<p>{escape(part)}</p>")
    return "\n".join([*lines, "</body>", "</html>", ""])


def _table(table: Table) -> list[str]:
    sides = [_SIDES[side] for side in table.align]
    rule = 'style="border-top:2px solid #000;border-bottom:1px solid #000"'
    heading = "".join(
        f'<th align="{side}" valign="bottom" {rule}>{escape(text)}</th>'
        for text, side in zip(table.headers, sides, strict=True)
    )
    frame = 'style="border-collapse:collapse;border-bottom:2px solid #000"'
    lines = [f"<p><b>{escape(table.caption)}</b></p>"]
    lines += [f'<div class="wide"><table id="{table.name}" {frame}>']
    lines += [f"<thead><tr>{heading}</tr></thead>", "<tbody>"]
    lines += [f"<tr>{''.join(map(_cell, row, sides))}</tr>" for row in table.rows]
    lines.append("</tbody></table></div>")
    if table.notes:
        lines.append(f"<p><small>{escape(' '.join(table.notes))}</small></p>")
    return lines


def _cell(cell: Cell, side: str) -> str:
    text = f"<b>{escape(cell.text)}</b>" if cell.best else escape(cell.text)
    detail = f" <small>{escape(cell.detail)}</small>" if cell.detail else ""
    return f'<td align="{side}">{text}{detail}</td>'
