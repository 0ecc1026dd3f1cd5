import re
import shutil
import subprocess

import pytest

from runners._report.as_latex import escape


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_sets_every_character_in_its_oldest_fonts(tmp_path):
    text = escape(" ".join(filter(str.isprintable, map(chr, range(0x2300)))))
    assert text.isascii()
    body = re.sub(r"\{\[\}U\+\w+\{\]\} ?", "", text)
    source = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "all.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "all.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120, check=True)
