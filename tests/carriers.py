"""Each route by which JSON of a peer's or a user's choosing gets to be written."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, Literal

import attrs

from acp_schema import Codec, Connection, Invalid, Request, v1


@attrs.define
class Series:
    """A user's class, whose keys and numbers the protocol does not bound."""

    row: list[str | float] | None = None
    table: dict[str, str | float] | None = None
    x: Any = None


def compact(value):
    return json.dumps(value, separators=(",", ":")).encode()


@cache
def codec_of(types):
    codec = Codec(types, keep_unknown=True)
    codec.register("_acme/series", Series)
    codec.register("acme/plain", Any)
    return codec


def received(connection, message):
    [result] = connection.receive(compact(message) + b"\n")
    assert not isinstance(result, Invalid), result.error
    return result


def relay(codec, message):
    client = Connection(codec, side="client")
    return client.send(received(client, message))


def relay_form_answer(codec, message):
    agent, types = Connection(codec, side="agent"), codec.types
    question = types.ElicitationUrlMode(message="", session_id="s", elicitation_id="e", url="a:b")
    agent.send(Request(message["id"], "elicitation/create", question))
    return agent.send(received(agent, message))


def encode(codec, message):
    params = received(Connection(codec, side="client"), message).params
    written = codec.encode(codec.decode(compact(message["params"]), type(params)))
    return compact({**message, "params": None}).replace(b"null", written)


def notify(codec, message):
    params = received(Connection(codec, side="client"), message).params
    agent = Connection(codec, side="agent")
    general, shortcut = agent.notify(params), agent.notify(params)
    assert general == shortcut
    return shortcut


def stream(codec, message):
    meta = message["params"]["update"]["_meta"]
    return Connection(codec, side="agent").text_stream("s", message_id="m", meta=meta)("t")


@attrs.frozen
class Carrier:
    name: str
    message: Callable
    """From a value to the members of the message that holds it, as late as it can."""
    takes: Literal["anything", "object", "flat object", "flat array"] = "object"
    write: Callable = relay
    behind: bytes = b'"params":'
    """What stands ahead of the part of the line that is written in one go."""

    def carry(self, types, value):
        """The line that is written for `value`, which must say what `json` would."""
        message = {"jsonrpc": "2.0", **self.message(value)}
        written = self.write(codec_of(types), message)
        assert _canonical(json.loads(written.decode())) == _canonical(message)
        return written


def _canonical(value):
    """Unlike `==`, this tells 0 from 0.0 and from false."""
    return json.dumps(value, sort_keys=True)


def _update(kind, members):
    return {
        "method": "session/update",
        "params": {"sessionId": "s", "update": {"sessionUpdate": kind, **members}},
    }


def _tool_call(members):
    return _update("tool_call_update", {"toolCallId": "c", **members})


def _chunk(meta):
    content = {"type": "text", "text": "t"}
    return _update("agent_message_chunk", {"messageId": "m", "content": content, "_meta": meta})


def _series(**members):
    return {"method": "_acme/series", "params": members}


def _answer(result):
    return {"id": 0, "result": result}


def _error(data):
    return {"id": 0, "error": {"code": 1, "message": "m", "data": data}}


def deepest(types):
    """The objects that have the most typed levels above them."""
    id_key, group_key = ("id", "group") if types is v1 else ("configId", "groupId")

    def option(members):
        group = {group_key: "g", "name": "G", "options": [{"value": "a", "name": "A", **members}]}
        select = {"type": "select", id_key: "c", "name": "C", "currentValue": "a", "options": [group]}
        return _update("config_option_update", {"configOptions": [select]})

    return [
        Carrier("deepest meta", lambda value: option({"_meta": value})),
        Carrier("deepest unknown keys", option),
    ]


def others(types):
    def form_answer(name, message, takes="object"):
        return Carrier(name, lambda value: _answer(message(value)), takes, relay_form_answer, b'"result":')

    content_takes = "flat object" if types is v1 else "object"
    found = [
        Carrier("meta", lambda value: _tool_call({"_meta": value})),
        Carrier("meta by encode", lambda value: _tool_call({"_meta": value}), write=encode),
        Carrier("raw input", lambda value: _tool_call({"rawInput": value}), "anything"),
        Carrier("raw output", lambda value: _tool_call({"rawOutput": value}), "anything"),
        Carrier("unknown keys", _tool_call),
        Carrier("chunk by notify", _chunk, write=notify, behind=b'"_meta":'),
        Carrier("chunk by text_stream", _chunk, write=stream),
        Carrier("error data", _error, "anything", behind=b'"error":'),
        Carrier("extension params", lambda value: {"id": 0, "method": "_acme/a", "params": value}),
        Carrier("extension result", _answer, "anything", behind=b'"result":'),
        Carrier("registered plain JSON", lambda value: {"method": "acme/plain", "params": value}),
        Carrier("user's list", lambda value: _series(row=value), "flat array"),
        Carrier("user's dict", lambda value: _series(table=value), "flat object"),
        Carrier("user's Any", lambda value: _series(x=value), "anything"),
        form_answer("form content", lambda value: {"action": "accept", "content": value}, content_takes),
        form_answer("catch-all answer", lambda value: {"action": "_acme", **value}),
    ]
    if types is not v1:
        found.append(Carrier("catch-all update", lambda value: _update("_acme", value)))
    return found
