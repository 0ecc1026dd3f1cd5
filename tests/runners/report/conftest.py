import sys

import pytest

from runners import report
from runners._report import as_image


@pytest.fixture
def without_plots(monkeypatch):
    """Drawing is most of a small report's time."""
    monkeypatch.setattr(as_image, "png_and_pdf", lambda _: (b"", b""))


@pytest.fixture
def main(monkeypatch, tmp_path, without_plots):
    def call(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["report", *arguments])
        return report._main()

    return call
