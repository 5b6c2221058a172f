"""Constraints that span several fields of one object.

A rule looks at the object as JSON, so the same code guards reading and writing.
"""

from collections.abc import Collection, Mapping
from typing import Any

from acp_schema._faults import Fault, mismatch, missing
from acp_schema._model.markers import Marker


class Rule(Marker):
    def idle_keys(self, data: Mapping[str, Any]) -> Collection[str]:
        """The declared keys that mean nothing in this object. Raises `Fault` if it breaks the rule."""
        raise NotImplementedError

    def takes_extra_keys(self, data: Mapping[str, Any]) -> bool:
        return True


class Needs(Rule):
    """A string at `key` needs a string at `companion`."""

    def __init__(self, key: str, companion: str) -> None:
        self.key = key
        self.companion = companion

    def idle_keys(self, data: Mapping[str, Any]) -> Collection[str]:
        if isinstance(data.get(self.key), str) and data.get(self.companion) is None:
            raise Fault(f"expected a string, since {self.key} is set", self.companion)
        return ()


class Scoped(Rule):
    """An elicitation belongs to a session or to a request, each described by a class.

    v1 prefers the session where both are named. v2 is `exclusive`, and refuses that.
    """

    def __init__(self, session: type, request: type, *, exclusive: bool) -> None:
        self.scopes = (session, request)
        self.exclusive = exclusive

    def idle_keys(self, data: Mapping[str, Any]) -> Collection[str]:
        if "requestId" not in data:
            if "sessionId" not in data:
                raise missing("a string (or a requestId in its place)", "sessionId")
            return ()
        if self.exclusive:
            for key in ("sessionId", "toolCallId"):
                if key in data:
                    raise mismatch("no such key beside requestId", data[key], key)
            return ()
        return ("requestId",) if isinstance(data.get("sessionId"), str) else ("sessionId", "toolCallId")


class OptionalTag(Rule):
    """The field at `key` acts as a tag that may be missing.

    The field at `detail` counts only beside the tag of the same name, and `payload` describes it.
    Extra keys are kept only beside a tag that is not among the `known`.
    """

    def __init__(self, key: str, known: Collection[str], detail: str, payload: type) -> None:
        self.key = key
        self.known = known
        self.detail = detail
        self.payload = payload

    def idle_keys(self, data: Mapping[str, Any]) -> Collection[str]:
        return () if data.get(self.key) == self.detail else (self.detail,)

    def takes_extra_keys(self, data: Mapping[str, Any]) -> bool:
        tag = data.get(self.key)
        return isinstance(tag, str) and tag not in self.known
