"""A table that forgets its oldest entries, so that a long connection stays in bounded memory."""

from collections import OrderedDict
from hashlib import blake2b
from typing import Generic, TypeVar

T = TypeVar("T")

MOST_ENTRIES = 10_000


class Recent(Generic[T]):
    """Keyed by a session's id and a name within it.

    It keeps only their hash, since a peer chooses their size.
    """

    def __init__(self) -> None:
        self._entries: OrderedDict[bytes, T] = OrderedDict()

    def get(self, session_id: str, name: str) -> T | None:
        return self._entries.get(_key(session_id, name))

    def put(self, session_id: str, name: str, value: T) -> None:
        self._entries[_key(session_id, name)] = value
        if len(self._entries) > MOST_ENTRIES:
            self._entries.popitem(last=False)

    def discard(self, session_id: str, name: str) -> None:
        self._entries.pop(_key(session_id, name), None)


def _key(session_id: str, name: str) -> bytes:
    return blake2b(ascii((session_id, name)).encode(), digest_size=16).digest()
