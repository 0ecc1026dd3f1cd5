"""The supervisor's replies during one run. A caller that is slow to read never holds it up."""

import threading
from collections.abc import Callable
from queue import SimpleQueue

from runners._isolation.messages import Emitted

_MOST_WAITING_BYTES = 2**20


class Outbox:
    """Make it after the fork and close it before the next: threads and forks do not mix."""

    def __init__(self, reply: Callable[[object], None]) -> None:
        self.caller_is_gone = False
        self._reply = reply
        self._queue: SimpleQueue[object] = SimpleQueue()
        self._bytes_put = self._bytes_sent = 0
        self._room = threading.Event()
        self._thread = threading.Thread(target=self._send_all, daemon=True)
        self._thread.start()

    @property
    def is_empty(self) -> bool:
        return self._queue.empty()

    def wait_for_room(self, seconds: float) -> bool:
        if self._is_full():
            self._room.clear()
            self._room.wait(seconds)
        return not self._is_full()

    def put(self, message: object) -> None:
        self._bytes_put += _size(message)
        self._queue.put(message)

    def close(self) -> None:
        """Waits until everything is sent."""
        self._queue.put(None)
        self._thread.join()

    def _is_full(self) -> bool:
        return self._bytes_put - self._bytes_sent > _MOST_WAITING_BYTES

    def _send_all(self) -> None:
        try:
            while (message := self._queue.get()) is not None:
                self._reply(message)
                self._bytes_sent += _size(message)
                self._room.set()
        except OSError:
            self.caller_is_gone = True


def _size(message: object) -> int:
    return len(message.pickled) if isinstance(message, Emitted) else 0
