"""The process between the caller and the children: it starts them, measures them and ends them.

It is a program of its own for three reasons. A child never imports the user's `__main__`. A
caller that is killed leaves somebody to clean up. And where processes can fork, it loads the
solver once and serves as the fork server, so that a run starts in milliseconds.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from models.kernels.compiling import load
from runners._isolation import child
from runners._isolation.messages import Ending, Limits
from runners._isolation.outbox import Outbox
from runners._isolation.watch import Watch


def serve() -> None:
    """Reads requests from standard input until it is closed, and answers on standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a model prints must reach neither our replies nor the caller's results.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def reply(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    with suppress(EOFError, OSError, pickle.UnpicklingError):
        forks, preloaded = pickle.load(requests)
        if forks and sys.platform != "win32":
            os.register_at_fork(after_in_child=requests.close)
            os.register_at_fork(after_in_child=replies.close)
            _preload(preloaded)
        context = multiprocessing.get_context("fork" if forks else "spawn")
        while True:
            task, imports, limits = pickle.load(requests)
            if not forks:
                # Kernels are compiled here, where no limit of the run holds.
                _preload(tuple(name for name in imports if name.startswith("models.")))
            reply(_supervise(context, task, imports, limits, reply))
    os._exit(0)


def _preload(imports: tuple[str, ...]) -> None:
    # The child imports what it needs again, and reports an error as its own.
    with suppress(Exception):
        from models.catalog import built_in_models

        built_in_models()
    # NumPy loads its random numbers on first use, which takes longer than a short run.
    for module in ("numpy.random", *imports):
        with suppress(Exception):
            load([module])
    # A child's collector would otherwise walk, and so copy, every page that it inherited.
    gc.freeze()


def _supervise(
    context: Any,
    task: bytes,
    imports: tuple[str, ...],
    limits: Limits,
    reply: Callable[[object], None],
) -> Ending:
    ours, theirs = context.Pipe()
    worker = context.Process(target=child.work, args=(task, imports, theirs, os.getpid()))
    worker.start()
    theirs.close()
    with closing(Outbox(reply)) as outbox, ours:
        return Watch(worker, ours, limits, outbox).follow()
