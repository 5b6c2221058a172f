"""Parses JSON that is nearly all one plain string, as a message with an image is.

orjson asks for twelve times its input in fresh memory, and on megabytes the page faults cost more than
the parsing. So it gets only what surrounds the string.
"""

import os
from contextlib import suppress
from typing import Any

import orjson

LONG = 2 * 1024 * 1024
_PIECE = 256 * 1024
_SMALLEST_SHARE = 0.95


def load_long(data: Any) -> Any:
    """Exactly `orjson.loads(data)`."""
    if type(data) is bytes:
        middle = len(data) // 2
        start, end = data.rfind(b'"', 0, middle) + 1, data.find(b'"', middle)
        if start and end - start > _SMALLEST_SHARE * len(data):
            with suppress(UnicodeDecodeError, orjson.JSONDecodeError):
                text = str(memoryview(data)[start:end], "ascii")
                # It is no JSON outside a string, and no peer can guess it.
                stand_in = f"?{os.urandom(16).hex()}"
                root = [orjson.loads(data[:start] + stand_in.encode() + data[end:])]
                if _needs_no_escapes(text) and _replace(root, stand_in, text):
                    return root[0]
    return orjson.loads(data)


def _needs_no_escapes(text: str) -> bool:
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return all(len(orjson.dumps(piece)) == len(piece) + len('""') for piece in pieces)


def _replace(root: list[Any], stand_in: str, text: str) -> bool:
    containers: list[Any] = [root]
    while containers:
        container = containers.pop()
        for step, item in container.items() if type(container) is dict else enumerate(container):
            if item == stand_in:
                container[step] = text
                return True
            if type(item) is dict or type(item) is list:
                containers.append(item)
    return False
