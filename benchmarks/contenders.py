"""Each contender's fastest ordinary way to do each job on one workload."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import acp
import cattrs
import models
import msgspec
import orjson
from acp.experimental.v2 import schema as sdk_v2
from acp.utils import serialize_params, validate_model
from pydantic import TypeAdapter, ValidationError
from timing import Job
from workloads import UPDATE, Workload

from acp_schema import Codec, Connection, Request, v1, v2

Call = Callable[[Any], Any]
READ_SIZE = 64 * 1024
SESSION, MESSAGE = "4f1c2a9e7b3d4c58a6e0f9d2b1c3a4e5", "9d2b1c3a4e54f1c2a9e7b3d4c58a6e0f"


@cache
def codec_for(version: int) -> Codec:
    return Codec((v1, v2)[version - 1], features=["unstable_session_system_prompt", "unstable_protocol_v2"])


def payload_name(workload: Workload) -> str:
    return {
        UPDATE: ("SessionNotification", "UpdateSessionNotification")[workload.version - 1],
        "initialize": "InitializeRequest",
        "session/new": "NewSessionRequest",
        "session/prompt": "PromptRequest",
        "session/list": "ListSessionsResponse",
    }[workload.method]


class Contender:
    """A subclass sets the calls that its library has. Writing is timed on what it has read itself."""

    name: str
    receive: Call
    send: Call
    decode: Call
    encode: Call
    structure: Call | None = None
    unstructure: Call | None = None
    build: Call
    """From a token to the message, or the params, that carry it."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.plain = [message[workload.key] for message in workload.messages]

    def job(self, interface: str) -> Job | None:
        texts = [orjson.dumps(payload) for payload in self.plain]
        match interface:
            case "receive":
                return Job(self.receiver, self.workload.lines)
            case "receive 64K":
                return self.in_pieces(READ_SIZE)
            case "send":
                return Job(self.sender, self.messages())
            case "shortcut":
                return self.shortcut()
            case "decode" | "structure":
                return self.reading(getattr(self, interface), texts if interface == "decode" else self.plain)
            case "encode" | "unstructure" if call := getattr(self, interface):
                return Job(lambda: call, self.reading(self.decode, texts).results())
            case "build" | "text_stream" if self.workload.name == "text chunks":
                tokens = [payload["update"]["content"]["text"] for payload in self.plain]
                return Job(self.streamer if interface == "text_stream" else lambda: self.build, tokens)
        return None

    def in_pieces(self, size: int) -> Job:
        stream = b"".join(self.workload.lines)
        return Job(self.stream_receiver, [stream[at : at + size] for at in range(0, len(stream), size)])

    def reading(self, call: Call | None, inputs: list[Any]) -> Any:
        return call and Job(lambda: call, inputs)

    def messages(self) -> list[Any]:
        return list(map(self.receive, self.workload.lines))

    def receiver(self) -> Call:
        return self.receive

    def sender(self) -> Call:
        return self.send

    def shortcut(self) -> Job:
        return Job(self.sender, self.messages())

    def stream_receiver(self) -> Call:
        receive, unfinished = self.receive, []

        def receive_chunk(chunk: bytes) -> list[Any]:
            *lines, rest = chunk.split(b"\n")
            if lines:
                lines[0] = b"".join([*unfinished, lines[0]])
                unfinished.clear()
            unfinished.append(rest)
            return list(map(receive, lines))

        return receive_chunk

    def streamer(self) -> Call:
        build, send = self.build, self.send
        return lambda token: send(build(token))

    def refuser(self) -> Call:
        """From a bad line to the line that answers it."""
        raise NotImplementedError


class Ours(Contender):
    name = "acp_schema"

    def __init__(self, workload: Workload) -> None:
        super().__init__(workload)
        self.codec = codec = codec_for(workload.version)
        self.type = getattr(codec.types, payload_name(workload))
        self.decode, self.encode = codec.decode, codec.encode
        self.structure, self.unstructure = codec.structure, codec.unstructure
        params, chunk, text = self.type, codec.types.AgentMessageChunk, codec.types.TextContent
        self.build = lambda token: params(session_id=SESSION, update=chunk(text(token), message_id=MESSAGE))

    def reading(self, call: Any, inputs: list[Any]) -> Job:
        return Job(lambda: call, inputs, self.type)

    def messages(self) -> list[Any]:
        return self.receiver()(b"".join(self.workload.lines))

    # Each pass has a new connection, which has no frame for reading. The codec keeps those for writing.
    def receiver(self) -> Call:
        connection = Connection(self.codec, side="agent" if self.workload.is_request else "client")
        if self.workload.key == "result":
            for message in self.workload.messages:
                connection.send(
                    Request(message["id"], "session/list", self.codec.types.ListSessionsRequest())
                )
        return connection.receive

    stream_receiver = receiver

    def writing_end(self) -> Connection:
        return Connection(self.codec, side="client" if self.workload.is_request else "agent")

    def sender(self) -> Call:
        return self.writing_end().send

    def shortcut(self) -> Job:
        payloads = [getattr(message, self.workload.key) for message in self.messages()]
        if self.workload.key == "result":
            request = Request(0, self.workload.method)
            return Job(lambda: partial(self.writing_end().respond, request), payloads)
        name = "request" if self.workload.is_request else "notify"
        return Job(lambda: getattr(self.writing_end(), name), payloads)

    def streamer(self) -> Call:
        return self.writing_end().text_stream(SESSION, message_id=MESSAGE)

    def refuser(self) -> Call:
        receive = self.receiver()
        return lambda line: receive(line)[0].reply


class Sdk(Contender):
    """What the official SDK's connection does for each message, without its queues and tasks."""

    name = "SDK"

    def __init__(self, workload: Workload) -> None:
        super().__init__(workload)
        schema = (acp.schema, sdk_v2)[workload.version - 1]
        model, key = getattr(schema, payload_name(workload)), workload.key
        dumps = json.JSONEncoder(separators=(",", ":")).encode

        def dump_v2(value: Any) -> Any:
            return value.model_dump(mode="json", by_alias=True, exclude_unset=True)

        def receive(line: bytes) -> Any:
            message = json.loads(line)
            message[key] = validate_model(message[key], model)
            return message

        def build(token: str) -> Any:
            content = schema.TextContentBlock(type="text", text=token)
            update = schema.AgentMessageChunk(
                session_update="agent_message_chunk", content=content, message_id=MESSAGE
            )
            return {"jsonrpc": "2.0", "method": UPDATE, "params": model(session_id=SESSION, update=update)}

        self.unstructure = dump = serialize_params if workload.version == 1 else dump_v2
        self.receive, self.build = receive, build
        self.send = lambda message: (dumps(message | {key: dump(message[key])}) + "\n").encode()
        self.decode = lambda text: validate_model(json.loads(text), model)
        self.encode = lambda value: dumps(dump(value)).encode()
        self.structure = lambda plain: validate_model(plain, model)

    def refuser(self) -> Call:
        def refuse(line: bytes) -> bytes | None:
            try:
                self.receive(line)
                return None
            except json.JSONDecodeError:
                error = acp.RequestError.parse_error()
            except ValidationError as failure:
                details = failure.errors(include_context=False, include_input=False)
                error = acp.RequestError.invalid_params({"errors": details})
            reply = {"jsonrpc": "2.0", "id": None, "error": error.to_error_obj()}
            return (json.dumps(reply, separators=(",", ":")) + "\n").encode()

        return refuse


class Modelled(Contender):
    """A general-purpose library, with the models of `models.declare`."""

    library: Any

    def __init__(self, workload: Workload) -> None:
        super().__init__(workload)
        declared = models.declare(self.library, workload.version)
        params = declared[workload.method]
        message = models.envelope(self.library, params, tuple(workload.messages[0]))
        chunk, text = declared["chunk"], declared["text"]
        self.build = lambda token: message(
            jsonrpc="2.0",
            method=UPDATE,
            params=params(sessionId=SESSION, update=chunk(content=text(text=token), messageId=MESSAGE)),
        )
        self.adapt(params, message, chunk, text)

    def adapt(self, params: Any, message: Any, chunk: Any, text: Any) -> None:
        raise NotImplementedError


class Pydantic(Modelled):
    name, library = "pydantic", models.Pydantic

    def adapt(self, params: Any, message: Any, chunk: Any, text: Any) -> None:
        payload, whole = TypeAdapter(params), TypeAdapter(message)
        options = {"by_alias": True, "exclude_none": True}
        self.receive, self.send = whole.validate_json, partial(whole.dump_json, **options)
        self.decode, self.encode = payload.validate_json, partial(payload.dump_json, **options)
        self.structure, self.unstructure = payload.validate_python, partial(payload.dump_python, **options)


class Msgspec(Modelled):
    name, library = "msgspec", models.Msgspec

    def adapt(self, params: Any, message: Any, chunk: Any, text: Any) -> None:
        self.receive, self.decode = (msgspec.json.Decoder(kind).decode for kind in (message, params))
        self.send = self.encode = msgspec.json.Encoder().encode
        self.structure, self.unstructure = partial(msgspec.convert, type=params), msgspec.to_builtins


class Cattrs(Modelled):
    name, library = "cattrs", models.Cattrs

    def adapt(self, params: Any, message: Any, chunk: Any, text: Any) -> None:
        converter = cattrs.Converter(omit_if_default=True, detailed_validation=False)
        read, read_message = map(converter.get_structure_hook, (params, message))
        write, write_message = map(converter.get_unstructure_hook, (params, message))
        self.receive = lambda line: read_message(orjson.loads(line), message)
        self.send = lambda value: orjson.dumps(write_message(value))
        self.decode = lambda data: read(orjson.loads(data), params)
        self.encode = lambda value: orjson.dumps(write(value))
        self.structure, self.unstructure = (lambda plain: read(plain, params)), write
        self.build = lambda token: message(
            "2.0",
            UPDATE,
            params(SESSION, chunk(text(token, type="text"), MESSAGE, sessionUpdate="agent_message_chunk")),
        )


class Orjson(Contender):
    """The floor: no types, no checks and no newline."""

    name = "orjson"

    def __init__(self, workload: Workload) -> None:
        super().__init__(workload)
        self.receive = self.decode = orjson.loads
        self.send = self.encode = orjson.dumps
        self.build = lambda token: {
            "jsonrpc": "2.0",
            "method": UPDATE,
            "params": {
                "sessionId": SESSION,
                "update": {
                    "sessionUpdate": "agent_message_chunk",
                    "messageId": MESSAGE,
                    "content": {"type": "text", "text": token},
                },
            },
        }


CONTENDERS = (Ours, Sdk, Pydantic, Cattrs, Msgspec, Orjson)


def agreeing(workload: Workload) -> list[bool]:
    """For each line, whether every contender reads it and writes the same data back."""
    ours, *rivals = (contender(workload) for contender in CONTENDERS)

    def meaning(line: bytes) -> Any:
        return ours.structure(orjson.loads(line)[workload.key], ours.type)

    def agree(line: bytes) -> bool:
        with suppress(Exception):  # Each library refuses with an exception of its own.
            written = [ours.sender()(*ours.receiver()(line)), *(it.send(it.receive(line)) for it in rivals)]
            return all(meaning(other) == meaning(line) for other in written)
        return False

    verdicts = list(map(agree, workload.lines))
    if workload.name == "text chunks":
        streamed = [meaning(contender.streamer()("é\n")) for contender in (ours, *rivals)]
        verdicts[0] &= streamed == [ours.build("é\n")] * len(CONTENDERS)
    return verdicts
