"""A folder of runs: reading it, and adding to it.

Its three files hold one JSON object a line. Lines are only ever added, so that the files survive a
kill or a full disk.
"""

import json
import os
import re
import secrets
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import chain, count
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from models.errors import InputError
from models.model.gc_pause import collector_paused
from runners._files import writing
from runners._isolation.messages import Limits
from runners._store.agreement import Verdict, judge
from runners._store.current_runs import Selection, select
from runners._store.record import FORMAT, Certification, Record
from runners._store.record_line import RecordReader, line_of, tour_in
from runners._store.request import Request, RunKey, run_key
from runners._terminal.messages import say

RUNS = "runs.jsonl"
REQUESTS = "requests.jsonl"
CERTIFICATES = "certificates.jsonl"
_LOCK = ".lock"
_BEGINNINGS = [f'{{"format": {FORMAT}, "{key}'.encode() for key in ("problem", "rows")]
_DEFAULT_PARENT = Path("results", "runs")

Item = TypeVar("Item")


class Store:
    """Every attempt at every run, without the tours. With no folder, it is kept in memory alone."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.attempts: dict[RunKey, list[Record]] = {}
        self.requests: list[Request] = []
        # For each problem, the latest attempt at a certificate, and its limits.
        self.certifications: dict[str, tuple[Certification, Limits]] = {}
        if folder:
            with collector_paused():
                for record in read_lines(folder / RUNS, RecordReader()):
                    self._remember(record)
            self.requests += read_requests(folder)
            for attempt, limits in read_lines(folder / CERTIFICATES, _certification):
                self.certifications[attempt.problem_id] = attempt, limits

    def add_request(self, request: Request) -> None:
        if self.folder:
            request = request.seen_from(self.folder)
        if self.requests[-1:] != [request]:
            if self.folder:
                append_line(self.folder / REQUESTS, asdict(request))
            self.requests.append(request)

    def add_run(self, record: Record) -> None:
        if self.folder:
            append_line(self.folder / RUNS, line_of(record))
        self._remember(record.without_tours())

    def add_certification(self, attempt: Certification, problem: str, limits: Limits) -> None:
        if self.folder:
            line = asdict(attempt) | {"problem": problem, "limits": asdict(limits)}
            append_line(self.folder / CERTIFICATES, line)
        self.certifications[attempt.problem_id] = attempt, limits

    @property
    def was_interrupted(self) -> bool:
        """The last command had an id, and did not come to its end."""
        mark = self._mark(self.requests[-1].id) if self.requests else None
        return mark is not None and mark.exists()

    def request_id(self, digest: str) -> str:
        """A new id for the command with this digest, unless it finishes an interrupted one."""
        if self.was_interrupted and self.requests[-1].id.startswith(digest):
            return self.requests[-1].id
        return f"{digest}-{secrets.token_hex(4)}"

    @contextmanager
    def unfinished(self, request_id: str) -> Iterator[None]:
        """Leaves a mark in the folder unless the block comes to its end."""
        if self.requests and (stale := self._mark(self.requests[-1].id)):
            stale.unlink(missing_ok=True)
        if mark := self._mark(request_id):
            mark.touch()
        yield
        if mark:
            mark.unlink(missing_ok=True)

    def _mark(self, request_id: str) -> Path | None:
        if self.folder and re.fullmatch(r"[0-9a-f-]+", request_id):
            return self.folder / f".unfinished-{request_id}"
        return None

    def select(self) -> Selection:
        """The runs that reports show."""
        return select([(self.attempts, self.requests)])

    def judge(self, records: Iterable[Record]) -> Verdict:
        """Every stored certificate and tour is evidence, whether its run is current or not."""
        certifications = [attempt for attempt, _ in self.certifications.values()]
        return judge(records, certifications, self.tours())

    def tours(self) -> Iterator[Record]:
        """Every run that found a tour, current or not."""
        runs = chain.from_iterable(self.attempts.values())
        return (run for run in runs if run.has_tour)

    def _remember(self, record: Record) -> None:
        self.attempts.setdefault(run_key(record), []).append(record)


@contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """The store, for writing, after `check_store_folder`. Its lock ends with the process."""
    from filelock import FileLock, Timeout

    if folder is None:
        yield Store()
        return
    lock = FileLock(folder / _LOCK)
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
            # Reading comes first: a newer format must be refused untouched.
            store = Store(folder)
            (folder / RUNS).open("ab").close()
            for name in (RUNS, REQUESTS, CERTIFICATES):
                with writing(folder / name):
                    mend_last_line(folder / name)
        except Timeout:
            raise InputError(
                f"another command is writing to {folder}: wait for it, or give another --out"
            ) from None
        except OSError as error:
            raise _unwritable(folder, error) from None
        yield store
    finally:
        lock.release()


def in_the_way(path: Path) -> InputError:
    return InputError(
        f"{path} is in the way: the lab needs that name, and did not write this file. "
        "Move it, or give another folder with --out"
    )


def check_store_folder(folder: Path) -> None:
    """Raises InputError if a user's file has the name of one of the store's. It writes nothing."""
    readers: dict[str, Callable[[dict[str, Any]], object]] = {
        RUNS: RecordReader(),
        REQUESTS: _request,
        CERTIFICATES: _certification,
    }
    for name, convert in readers.items():
        if os.path.lexists(folder / name) and not _is_ours(folder / name, convert):
            raise in_the_way(folder / name)
    # Taking the lock empties its file.
    lock = folder / _LOCK
    if os.path.lexists(lock) and not (lock.is_file() and lock.stat().st_size == 0):
        raise in_the_way(lock)


def _is_ours(path: Path, convert: Callable[[dict[str, Any]], object]) -> bool:
    """It has a line that we can read, or no more than the torn beginning of one."""
    if not path.is_file():
        return False
    with path.open("rb") as lines:
        if any(_item_in(line, path, convert) is not None for line in lines):
            return True
        lines.seek(0)
        first = lines.readline()
    if first.endswith((b"\n", b"}")):
        return False
    return any(head.startswith(first) or first.startswith(head) for head in _BEGINNINGS)


def new_folder() -> Path:
    """A folder under results/runs that no other command has, even in the same second."""
    stamp = time.strftime("%Y-%m-%d-%H%M%S")
    try:
        _DEFAULT_PARENT.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            folder = _DEFAULT_PARENT / (stamp if number == 1 else f"{stamp}-{number}")
            with suppress(FileExistsError):
                folder.mkdir()
                break
    except OSError as error:
        raise _unwritable(_DEFAULT_PARENT, error) from None
    return folder


def _unwritable(folder: Path, error: OSError) -> InputError:
    file = f"{error.filename}: " if error.filename not in (None, str(folder)) else ""
    cause = "it is a file" if os.path.isfile(folder) else f"{file}{error.strerror}"
    return InputError(f"cannot store runs in {folder}: {cause}; give another folder with --out")


def read_store(folder: Path) -> Store:
    """The store, for reading. It needs no lock, since a torn last line is left out."""
    if not (folder / RUNS).is_file():
        cause = f"it has no {RUNS}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a folder of runs: {cause}")
    return Store(folder)


def read_folders(folders: Sequence[Path]) -> tuple[Verdict, Selection]:
    """The runs that stand. Those that do not can still refute them."""
    stores = list(map(read_store, folders))
    selection = select([(store.attempts, store.requests) for store in stores])
    if not selection.records:
        raise InputError(f"there are no runs in {', '.join(map(str, folders))}")
    certifications = [attempt for store in stores for attempt, _ in store.certifications.values()]
    tours = (run for store in stores for run in store.tours())
    return judge(selection.records, certifications, tours), selection


def read_requests(folder: Path) -> list[Request]:
    return list(read_lines(folder / REQUESTS, _request))


def read_tours(folders: Iterable[Path], runs: Iterable[Record]) -> dict[str, list[list[int]]]:
    """The tours of a few runs on boards, by problem id. A line may have been stored without."""
    wanted = {(run.problem_id, run.finished) for run in runs}
    stamps = re.compile(
        "|".join(re.escape(finished) for _, finished in wanted if finished).encode()
    )
    tours: dict[str, list[list[int]]] = {}
    for folder in folders if stamps.pattern else ():
        with (folder / RUNS).open("rb") as lines:
            for text in filter(stamps.search, lines):
                with suppress(ValueError, KeyError, TypeError, zlib.error):
                    line = json.loads(text)
                    if (line["problem_id"], line["finished"]) in wanted:
                        tours[line["problem_id"]] = tour_in(line).reshape(-1, 2).tolist()
                if len(tours) == len(wanted):
                    return tours
    return tours


# Lines


def _request(line: dict[str, Any]) -> Request:
    """Unknown keys are ignored: a later release may add some in the same format."""
    return msgspec.convert(line, Request)


def _certification(line: dict[str, Any]) -> tuple[Certification, Limits]:
    return msgspec.convert(line, Certification), msgspec.convert(line.get("limits", {}), Limits)


def read_lines(path: Path, convert: Callable[[dict[str, Any]], Item]) -> Iterator[Item]:
    """Leaves out what `convert` cannot read, with a warning unless it is a torn last line."""
    if not path.is_file():
        return
    damaged = []
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if (item := _item_in(line, path, convert)) is not None:
                yield item
            elif line.endswith(b"\n") and line.strip():
                damaged.append(number)
    if damaged:
        others = f" and {len(damaged) - 1:,} more" if len(damaged) > 1 else ""
        say(f"warning: {path}: left out line {damaged[0]}{others}, which could not be read")


def _item_in(line: bytes, path: Path, convert: Callable[[dict[str, Any]], Item]) -> Item | None:
    try:
        fields = json.loads(_without_tour(line).decode().removeprefix("\ufeff"))
        if fields["format"] > FORMAT:
            raise InputError(
                f"{path} has format {fields['format']}, and this version of "
                f"knights-tour-lab reads format {FORMAT}: upgrade it"
            )
        return convert(fields)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def _without_tour(line: bytes) -> bytes:
    """No reader wants the tour that ends a run's line, and parsing it is most of the work."""
    head, key, tour = line.rpartition(b', "tour": [')
    return head + b"}" if key and tour.translate(None, b"0123456789[], ") == b"}\n" else line


def append_line(path: Path, fields: Mapping[str, Any]) -> None:
    """The line is on the disk when this returns. If it fails, the file is as it was."""
    line = memoryview(json.dumps({"format": FORMAT, **fields}).encode() + b"\n")
    try:
        with path.open("ab", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            try:
                while line:
                    line = line[file.write(line) :]
                os.fsync(file.fileno())
            except OSError:
                with suppress(OSError):
                    file.truncate(size)
                raise
    except OSError as error:
        advice = "The runs stored so far are safe, and the same command resumes"
        raise OSError(error.errno, f"cannot write {path}: {error.strerror}. {advice}") from None


def mend_last_line(path: Path) -> None:
    """Ends a last line that lacks only its newline, and cuts off one that is torn."""
    if not path.exists():
        return
    with path.open("r+b") as file:
        if file.seek(0, os.SEEK_END) == 0:
            return
        file.seek(-1, os.SEEK_END)
        if file.read(1) == b"\n":
            return
        file.seek(0)
        tail = next(line for line in file if not line.endswith(b"\n"))
        size = file.seek(0, os.SEEK_END)
        try:
            json.loads(tail)
        except ValueError:
            file.truncate(size - len(tail))
        else:
            file.write(b"\n")
