"""The requests of both sides that await an answer, in bounded memory."""

from collections import OrderedDict
from collections.abc import Hashable
from hashlib import sha256
from typing import NamedTuple

from acp_schema._model.messages import Id

MOST_IDS = 10_000
_LONGEST_KEPT = 100


class Asked(NamedTuple):
    line: int
    sender: str | None
    """`None` where neither the log nor the method tells, as for an extension."""
    method: str


class Ledger:
    def __init__(self) -> None:
        self._by_id: OrderedDict[Hashable, list[Asked]] = OrderedDict()

    def add(self, id: Id, request: Asked) -> list[Asked]:
        """Take note of a request, and return any that can no longer be matched with an answer."""
        waiting = self._by_id.setdefault(_key(id), [])
        # Each side numbers its own requests, so an id has room for two.
        displaced = [other for other in waiting if request.sender and other.sender == request.sender]
        if not displaced and len(waiting) == 2:
            displaced = [min(waiting, key=lambda other: other.sender is not None)]
        waiting[:] = [other for other in waiting if other not in displaced]
        waiting.append(request._replace(method=request.method[:_LONGEST_KEPT]))
        if len(self._by_id) > MOST_IDS:
            displaced += self._by_id.popitem(last=False)[1]
        return displaced

    def waiting_for(self, id: Id) -> list[Asked]:
        """The latest first, since a request made during another is answered before it."""
        return self._by_id.get(_key(id), [])[::-1]

    def settle(self, id: Id, request: Asked) -> None:
        waiting = self._by_id[_key(id)]
        waiting.remove(request)
        if not waiting:
            del self._by_id[_key(id)]

    def unanswered(self) -> list[Asked]:
        return sorted(request for waiting in self._by_id.values() for request in waiting)


def _key(id: Id) -> Hashable:
    is_long = isinstance(id, str) and len(id) > _LONGEST_KEPT
    return sha256(ascii(id).encode()).digest() if is_long else id
