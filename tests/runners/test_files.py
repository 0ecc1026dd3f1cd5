import errno
import os
import sys

import pytest

from runners._files import is_full_disk, writing, written_whole
from runners._terminal.picture import save_picture
from tests.oracle import board

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes or limits")


@pytest.mark.parametrize("named", [(), ("draft",)])
def test_the_error_names_the_file_that_the_user_knows(named):
    with pytest.raises(OSError) as raised, writing("tour.svg"):
        raise OSError(errno.ENOSPC, "No space left on device", *named)
    assert raised.value.filename == "tour.svg"
    assert is_full_disk(raised.value)


def test_a_file_appears_whole_or_not_at_all(tmp_path):
    path = tmp_path / "a.txt"
    for before in ([], [path]):
        with pytest.raises(KeyboardInterrupt), written_whole(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt
        assert list(tmp_path.iterdir()) == before
        assert not before or path.read_text() == "whole"
        with written_whole(path) as draft:
            draft.write_text("whole")


@posix
def test_a_link_stays_and_its_file_keeps_its_permissions(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    with written_whole(link) as draft:
        draft.write_text("new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with written_whole(tmp_path / "pipe") as draft:
        assert draft.is_fifo()
    assert (tmp_path / "pipe").is_fifo()


@posix
@pytest.mark.parametrize("name", ["a.svg", "a.png", "a.pdf"])
def test_a_picture_that_meets_a_limit_on_size_leaves_the_older_one(tmp_path, name):
    import resource

    path = tmp_path / name
    save_picture(path, board("3"))
    older, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2048, limits[1]))
    try:
        with pytest.raises(OSError) as raised:
            save_picture(path, board("4"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert is_full_disk(raised.value) and raised.value.filename == str(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], older)
