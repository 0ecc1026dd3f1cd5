"""Pickles a task, with the functions that the child cannot import: a script's, or a cell's."""

import io
import marshal
from types import CodeType
from typing import Any

import cloudpickle


def pack(task: object) -> bytes:
    with io.BytesIO() as file:
        _Pickler(file).dump(task)
        return file.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, item: object) -> Any:
        # cloudpickle may drop the name of the code's file, and an error's message needs it.
        if isinstance(item, CodeType):
            return marshal.loads, (marshal.dumps(item),)
        return super().reducer_override(item)
