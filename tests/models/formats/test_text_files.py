import gzip
import io
import sys

import pytest

from models.errors import InputError
from models.formats import text_files
from models.formats.cells import plain_signs
from models.formats.text_files import decode_text, numbered_lines, read_text


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("utf-8", "Échiquier 棋盘"),
        ("utf-8-sig", "Échiquier"),
        ("utf-16", "棋盘"),
        ("utf-16-le", "Board"),
        ("utf-16-be", "Board"),
        ("utf-32", "棋盘"),
        ("gbk", "第1步：马踏棋盘"),  # noqa: RUF001
        ("cp1252", "Rösselsprung über 8×8"),
        ("shift_jis", "騎士の巡回\u3000結果"),
        ("cp1252", "Orléans, Málaga, Köln"),
        ("utf-8", "■□□■\n□□■□"),
        ("utf-8", "#.\n.#"),
    ],
)
def test_every_encoding_gives_the_same_text(encoding, title, newline):
    text = f"{title}\n..#\n...\n"
    assert decode_text(text.replace("\n", newline).encode(encoding)) == text


@pytest.mark.parametrize(
    ("encoding", "text", "signs"),
    [
        ("cp437", "┌───┬───┐\n│ 1 │\n╚═╩═╝", "+===+===+\n| 1 |\n+=+=+"),
        ("gbk", "┌─┬─┐\n│1│\u3000→", "+=+=+\n|1| →"),
        ("shift_jis", "┌─┬─┐\n│1│\u3000→", "+=+=+\n|1| →"),
        ("cp1252", "8×8\n· · #", "8×8\n. . #"),
        ("cp1252", "#··#\n····", "#..#\n...."),
        ("gbk", "#··#\n····", "#..#\n...."),
        ("cp1252", "#…\xa0–", "#... -"),
    ],
)
def test_frames_and_dots_read_the_same_in_every_encoding(encoding, text, signs):
    assert plain_signs(decode_text(text.encode(encoding))) == signs


def test_standard_input_and_gzip(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"..\r\n"))))
    assert read_text("-") == "..\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04\x14\x00\x06\x00 a workbook", "not a text file"),
        ("1\u30002".encode("utf-16-le"), "not a text file"),  # it would read as 102
        (b"." * 1001, "too large"),
        (gzip.compress(b"." * 1001), "too large"),
        (gzip.compress(b"....")[:-6], "cut short"),
    ],
    ids=["binary", "UTF-16 without a mark", "large", "large once unzipped", "damaged"],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, monkeypatch, data, cause):
    monkeypatch.setattr(text_files, "MAX_FILE_BYTES", 1000)
    (tmp_path / "mine.txt").write_bytes(data)
    with pytest.raises(InputError, match=f"mine.txt: .*{cause}"):
        read_text(str(tmp_path / "mine.txt"))


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_text(str(tmp_path / "absent"))
    with pytest.raises(InputError, match="is a folder"):
        read_text(str(tmp_path))


def test_lines_keep_their_numbers():
    assert list(numbered_lines("\na\n\n\nb\nc")) == [(2, "a"), (5, "b"), (6, "c")]
