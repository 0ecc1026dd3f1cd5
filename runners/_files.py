"""Writes files so that none is lost: each appears whole or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yields a draft of the same name, which takes the place of `path` if the block succeeds.

    A link is followed, and an older file's permissions are kept.
    """
    if path.exists() and not (path.is_file() or path.is_dir()):
        # A pipe or a device is written to, and never replaced.
        with writing(path):
            yield path
        return
    target = Path(os.path.realpath(path))
    with writing(path), tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        draft = Path(folder, path.name)
        yield draft
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """An OSError in the block names `path`. A failed write names no file, or a temporary one."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or str(error)
        raise OSError(error.errno or errno.EIO, cause, os.fspath(path)) from None


def is_full_disk(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
