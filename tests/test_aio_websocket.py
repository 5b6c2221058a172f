"""Both ends of a WebSocket, under uvicorn on loopback, and transports of a user's own."""

import asyncio
import json
import logging
import os
import re
import socket
import struct
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import uvicorn
from aio_support import agent_handlers, offer
from websockets.asyncio import client as raw_client
from websockets.asyncio import server as raw_server
from websockets.exceptions import ConnectionClosedError
from websockets.frames import Opcode
from websockets.server import ServerProtocol

from acp_schema import Codec, RpcError, UsageError, aio, v1, v2

CODECS = [Codec(types, features=["unstable_protocol_v2"]) for types in (v1, v2)]
V1 = CODECS[0]
INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}
EXAMPLE = Path(__file__).parents[1] / "examples" / "websocket_agent.py"
BIG = "x" * 100_000


@pytest.fixture(autouse=True)
def nothing_alarming_is_logged(caplog):
    yield
    alarming = [
        record.getMessage()
        for record in caplog.get_records("call")
        if record.levelno >= (logging.ERROR if record.name == "acp_schema" else logging.WARNING)
    ]
    assert alarming == []


@asynccontextmanager
async def serving(app, **settings):
    """Run an application, and give its URL."""
    config = uvicorn.Config(app, log_config=None, lifespan="on", **settings)
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        await server.startup([listener])
        try:
            yield f"ws://127.0.0.1:{listener.getsockname()[1]}/acp", server
        finally:
            await server.shutdown()


@asynccontextmanager
async def agent_at(handlers, codec=V1, **options):
    async with serving(aio.asgi_app(lambda scope: handlers, codec, **options)) as (url, _):
        yield url


@asynccontextmanager
async def scripted_server(play, **settings):
    async with raw_server.serve(play, "127.0.0.1", 0, **settings) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"


@asynccontextmanager
async def initialized(url, handlers=None, codec=V1, **options):
    async with aio.connect(url, handlers or aio.Handlers(), codec, **options) as agent:
        await agent.initialize(offer(codec.types))
        yield agent


async def shake_hands(url, **options):
    async with initialized(url, **options) as agent:
        return agent.initialize_response.protocol_version


def prompt(types=v1, text="Hi", session_id="s"):
    return types.PromptRequest(session_id=session_id, prompt=[types.TextContent(text)])


def agent_with(on_turn, types=v1):
    handlers = agent_handlers(types)
    handlers.on_turn(on_turn)
    return handlers


def listener(types=v1):
    """A client's handlers, and the list of the agent's tokens that they fill."""
    handlers, tokens = aio.Handlers(), []

    @handlers.on(v1.SessionNotification if types is v1 else v2.UpdateSessionNotification)
    async def update(params, agent):
        if isinstance(params.update, types.AgentMessageChunk):
            tokens.append(params.update.content.text)

    return handlers, tokens


class Stuck:
    """A handler that waits until it is cancelled."""

    def __init__(self):
        self.started, self.cleaned_up = asyncio.Event(), asyncio.Event()

    async def handle(self, *_):
        self.started.set()
        try:
            await asyncio.Future()
        finally:
            self.cleaned_up.set()


def reset(transport):
    """End a connection as a crash does."""
    transport.get_extra_info("socket").setsockopt(
        socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
    )
    transport.abort()


async def comes_to_rest(count):
    """The value of a counter, once many passes of the loop have left it alone."""
    last = None
    while last != count():
        last = count()
        for _ in range(200):
            await asyncio.sleep(0)
    return last


@pytest.mark.parametrize("codec", CODECS, ids=["v1", "v2"])
async def test_a_turn_streams_its_tokens_in_order(codec):
    words = [f"é🙂\n{number}" for number in range(500)]

    async def answer(turn):
        for word in words:
            await turn.say(word)

    client, tokens = listener(codec.types)
    async with (
        agent_at(agent_with(answer, codec.types), CODECS) as url,
        initialized(url, client, codec) as agent,
    ):
        end = await agent.prompt(prompt(codec.types))
        assert (end.stop_reason, tokens) == ("end_turn", words)


@pytest.mark.parametrize(
    ("origins", "origin"),
    [
        ([], "https://app.example"),
        ([], "null"),
        (["https://app.example"], "https://app.example.net"),
        (["https://app.example"], "http://app.example"),
    ],
)
async def test_another_origin_is_refused_before_handlers_are_made(origins, origin):
    scopes = []
    async with serving(aio.asgi_app(scopes.append, V1, origins=origins)) as (url, _):
        with pytest.raises(aio.ConnectionClosed, match="403"):
            await shake_hands(url, headers={"Origin": origin})
    assert scopes == []


async def test_an_allowed_origin_is_served():
    async with agent_at(agent_handlers(v1), origins=["https://App.example"]) as url:
        assert await shake_hands(url, headers={"Origin": "https://app.example"}) == 1


def test_one_string_is_not_taken_for_a_list_of_origins():
    with pytest.raises(UsageError, match="a list of origins"):
        aio.asgi_app(lambda scope: None, V1, origins="https://app.example")


@pytest.mark.parametrize("is_async", [False, True])
async def test_make_handlers_sees_the_headers_and_can_refuse(is_async):
    def make(scope):
        is_known = (b"x-key", b"right") in scope["headers"] and scope["path"] == "/acp"
        return agent_handlers(v1) if is_known else None

    async def make_later(scope):
        return make(scope)

    async with serving(aio.asgi_app(make_later if is_async else make, V1)) as (url, _):
        with pytest.raises(aio.ConnectionClosed, match="403"):
            await shake_hands(url, headers={"X-Key": "wrong"})
        assert await shake_hands(url, headers={"X-Key": "right"}) == 1


async def test_handlers_that_cannot_work_fail_the_handshake(caplog):
    async with agent_at(agent_handlers(v2), V1) as url:
        with pytest.raises(aio.ConnectionClosed, match="500"):
            await shake_hands(url)
    assert "can never be called" in caplog.text
    caplog.clear()


async def test_each_connection_gets_an_id_of_its_own():
    async with (
        agent_at(agent_handlers(v1)) as url,
        raw_client.connect(url) as first,
        raw_client.connect(url) as second,
    ):
        assert first.response.headers["Acp-Connection-Id"] != second.response.headers["Acp-Connection-Id"]


async def test_a_redirect_is_not_followed():
    visits = []
    async with serving(aio.asgi_app(visits.append, V1)) as (elsewhere, _):

        async def redirect(reader, writer):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(f"HTTP/1.1 302 Found\r\nLocation: {elsewhere}\r\n\r\n".encode())
            writer.close()

        async with await asyncio.start_server(redirect, "127.0.0.1", 0) as server:
            url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            with pytest.raises(aio.ConnectionClosed, match="302"):
                await shake_hands(url, headers={"X-Key": "secret"})
    assert visits == []


async def test_mistakes_in_the_arguments_are_named_without_their_secrets():
    async with agent_at(agent_handlers(v1)) as url:
        for where, options, words in [
            (url.replace("ws://", "http://me:secret@"), {}, "ws://"),
            (url, {"headers": {"X-Key": "secret\r\nOther: 1"}}, "'X-Key' holds a control character"),
        ]:
            with pytest.raises(UsageError, match=words) as caught:
                await shake_hands(where, **options)
            assert "secret" not in str(caught.value)


async def test_a_port_where_nobody_listens_is_an_os_error():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionRefusedError):
            await shake_hands(f"ws://127.0.0.1:{reserved.getsockname()[1]}")


async def test_the_agent_reads_pretty_frames_and_ignores_binary_ones():
    async with agent_at(agent_handlers(v1)) as url, raw_client.connect(url) as raw:
        await raw.send(json.dumps(INITIALIZE | {"id": "binary"}).encode())
        await raw.send(json.dumps(INITIALIZE, indent=2).replace("\n", "\r\n"))
        frame = await raw.recv()
    assert isinstance(frame, str)
    assert "\n" not in frame
    assert (json.loads(frame)["id"], json.loads(frame)["result"]["protocolVersion"]) == (1, 1)


async def test_the_client_reads_pretty_and_fragmented_frames_and_ignores_binary_ones():
    async def play(raw):
        answer = {"jsonrpc": "2.0", "id": json.loads(await raw.recv())["id"]}
        wrong = json.dumps(answer | {"error": {"code": 1, "message": "binary"}}).encode()
        await raw.send(wrong)
        await raw.send([wrong[:9], wrong[9:]])
        await (await raw.ping())
        await raw.send(json.dumps(answer | {"result": {"protocolVersion": 1}}, indent=2).splitlines(True))
        await raw.wait_closed()
        codes.append(raw.protocol.close_code)

    codes = []
    async with scripted_server(play) as url:
        assert await shake_hands(url) == 1
    assert codes == [1000]


async def test_the_agent_refuses_a_frame_past_its_limit_and_carries_on():
    async def answer(turn):
        pass

    async with agent_at(agent_with(answer), max_line_bytes=1000) as url, initialized(url) as agent:
        with pytest.raises(RpcError, match="limit of 1000 bytes") as caught:
            await agent.prompt(prompt(text=BIG))
        assert caught.value.code == -32600
        assert (await agent.prompt(prompt())).stop_reason == "end_turn"


async def test_uvicorn_closes_on_a_frame_past_its_own_limit():
    app = aio.asgi_app(lambda scope: agent_handlers(v1), V1)
    async with serving(app, ws_max_size=1000) as (url, _), initialized(url) as agent:
        with pytest.raises(aio.ConnectionClosed, match="1009"):
            await agent.prompt(prompt(text="x" * 1000))


async def test_the_client_closes_on_a_frame_past_its_limit():
    async def play(raw):
        await raw.recv()
        await raw.send("x" * 1001)
        with pytest.raises(ConnectionClosedError) as caught:
            await raw.recv()
        codes.append(caught.value.rcvd.code)

    codes = []
    async with scripted_server(play) as url:
        with pytest.raises(aio.ConnectionClosed, match="limit of 1000 bytes"):
            await shake_hands(url, max_line_bytes=1000)
    assert codes == [1009]


async def test_frames_of_megabytes_pass_both_ways():
    async def echo(turn):
        await turn.say(turn.text)

    client, tokens = listener()
    async with agent_at(agent_with(echo)) as url, initialized(url, client) as agent:
        await agent.prompt(prompt(text=BIG * 30))
    assert tokens == [BIG * 30]


async def test_a_client_that_leaves_mid_request_has_the_handler_cleaned_up():
    stuck = Stuck()
    async with agent_at(agent_with(stuck.handle)) as url:
        async with initialized(url) as agent:
            waiting = asyncio.create_task(agent.request(prompt()))
            await stuck.started.wait()
        await stuck.cleaned_up.wait()
        with pytest.raises(aio.ConnectionClosed):
            await waiting


async def test_a_client_that_crashes_mid_stream_ends_the_turn_quietly():
    ended = asyncio.Event()

    async def babble(turn):
        try:
            while True:
                await turn.say("token")
        finally:
            ended.set()

    request = {"jsonrpc": "2.0", "id": 2, "method": "session/prompt"}
    async with agent_at(agent_with(babble)) as url, raw_client.connect(url, max_queue=100_000) as raw:
        await raw.send(json.dumps(INITIALIZE))
        await raw.send(json.dumps(request | {"params": {"sessionId": "s", "prompt": []}}))
        for _ in range(50):
            await raw.recv()
        reset(raw.transport)
        await ended.wait()


@pytest.mark.parametrize(("how", "words"), [("shutdown", "1012"), ("crash", "broken off")])
async def test_a_server_that_goes_mid_request_ends_the_work_on_both_sides(how, words):
    async def ask(turn):
        async with turn.tool_call("Wait") as call:
            await call.ask_permission()

    client, stuck = aio.Handlers(), Stuck()
    client.on(v1.RequestPermissionRequest)(stuck.handle)
    app = aio.asgi_app(lambda scope: agent_with(ask), V1)
    async with serving(app) as (url, server), initialized(url, client) as agent:
        waiting = asyncio.create_task(agent.prompt(prompt()))
        await stuck.started.wait()
        (connection,) = server.server_state.connections
        connection.shutdown() if how == "shutdown" else reset(connection.transport)
        with pytest.raises(aio.ConnectionClosed, match=words):
            await waiting
        await stuck.cleaned_up.wait()
        with pytest.raises(aio.ConnectionClosed):
            await agent.cancel("s")


async def test_the_agent_waits_for_a_client_that_is_not_reading():
    sent = []

    async def flood(turn):
        for number in range(400):
            await turn.say(BIG)
            sent.append(number)

    request = {"jsonrpc": "2.0", "id": 2, "method": "session/prompt"}
    async with agent_at(agent_with(flood)) as url, raw_client.connect(url, compression=None) as raw:
        await raw.send(json.dumps(INITIALIZE))
        await raw.send(json.dumps(request | {"params": {"sessionId": "s", "prompt": []}}))
        await raw.recv()
        await raw.recv()
        assert await comes_to_rest(sent.__len__) < 400
        for _ in range(399):
            assert BIG in await raw.recv()
        assert json.loads(await raw.recv())["result"] == {"stopReason": "end_turn"}


@pytest.mark.parametrize("reads_again", [True, False])
async def test_the_client_waits_for_a_server_that_is_not_reading_but_not_to_close(reads_again):
    go_on, sent, received = asyncio.Event(), [], []

    async def play(raw):
        await go_on.wait()
        if reads_again:
            received.extend([len(message) async for message in raw])
        else:
            raw.transport.abort()

    async def flood(agent):
        for number in range(400):
            await agent.notify({"text": BIG}, "_flood")
            sent.append(number)

    async with scripted_server(play) as url:
        async with aio.connect(url, aio.Handlers(), V1, grace=10 if reads_again else 0.05) as agent:
            flooding = asyncio.create_task(flood(agent))
            assert await comes_to_rest(sent.__len__) < 400
            if reads_again:
                go_on.set()
                await flooding
        go_on.set()
    if reads_again:
        assert len(received) == 400
    else:
        with pytest.raises(aio.ConnectionClosed):
            await flooding


async def test_a_server_that_has_closed_the_socket_itself_ends_the_connection_quietly():
    async def send(event):
        if event["type"] == "websocket.send":  # As uvicorn does after a ping has timed out.
            events.put_nowait({"type": "websocket.disconnect", "code": 1011})
            raise RuntimeError("too late")

    events = asyncio.Queue()
    events.put_nowait({"type": "websocket.connect"})
    events.put_nowait({"type": "websocket.receive", "text": json.dumps(INITIALIZE)})
    app = aio.asgi_app(lambda scope: agent_handlers(v1), V1)
    await app({"type": "websocket", "headers": []}, events.get, send)
    assert events.empty()


async def test_an_idle_client_pings_and_needs_no_pong(monkeypatch):
    monkeypatch.setattr("acp_schema.aio._websocket_link._TIME_BETWEEN_PINGS", 0.001)
    opcodes = asyncio.Queue()

    async def play(reader, writer):
        protocol = ServerProtocol()
        protocol.receive_data(await reader.readuntil(b"\r\n\r\n"))
        writer.write(protocol.accept(*protocol.events_received()).serialize())
        for _ in range(3):
            opcodes.put_nowait((await reader.readexactly(6))[0] & 0x0F)  # A header and a mask.
        writer.close()

    async with await asyncio.start_server(play, "127.0.0.1", 0) as server:
        url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with aio.connect(url, aio.Handlers(), V1):
            assert [await opcodes.get() for _ in range(3)] == [Opcode.PING] * 3


async def test_plain_http_is_told_to_upgrade():
    async with agent_at(agent_handlers(v1)) as url:
        reader, writer = await asyncio.open_connection("127.0.0.1", re.search(r":(\d+)", url)[1])
        writer.write(b"GET /acp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        response = await reader.read()
        writer.close()
    assert response.startswith(b"HTTP/1.1 426 ")
    assert b"\r\nupgrade: websocket\r\n" in response


async def test_the_lifespan_starts_and_stops():
    events, answers = asyncio.Queue(), asyncio.Queue()
    for step in ("startup", "shutdown"):
        events.put_nowait({"type": f"lifespan.{step}"})
    await aio.asgi_app(lambda scope: None, V1)({"type": "lifespan"}, events.get, answers.put)
    assert await answers.get() == {"type": "lifespan.startup.complete"}
    assert await answers.get() == {"type": "lifespan.shutdown.complete"}


async def test_a_missing_extra_gives_a_hint_of_one_line(monkeypatch):
    async with agent_at(agent_handlers(v1)) as url:
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "websockets", None)
            with pytest.raises(UsageError, match=r"\A.*install acp-schema\[websocket\]\Z"):
                await shake_hands(url)


def test_the_application_needs_no_package_beyond_those_of_a_codec():
    program = """
import asyncio, sys
from acp_schema import Codec, v1
codec = Codec(v1, features=[])
codec.decode('{"protocolVersion": 1}', v1.InitializeRequest)
before = set(sys.modules)
from acp_schema import aio

async def main():
    events, sent = asyncio.Queue(), asyncio.Queue()
    app = aio.asgi_app(lambda scope: aio.Handlers(), codec)
    running = asyncio.create_task(app({"type": "websocket", "headers": []}, events.get, sent.put))
    for event in ({"type": "websocket.connect"}, {"type": "websocket.receive", "text": "{"}):
        events.put_nowait(event)
        print((await sent.get())["type"])
    events.put_nowait({"type": "websocket.disconnect", "code": 1000})
    await running

asyncio.run(main())
print(*{name.split(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60)
    assert output.split() == ["websocket.accept", "websocket.send", "acp_schema"]


class Queues:
    def __init__(self, inbound, outbound):
        self.receive, self.send = inbound.get, outbound.put


async def test_a_transport_of_ones_own_carries_a_turn():
    async def echo(turn):
        for letter in turn.text:
            await turn.say(letter)

    up, down = asyncio.Queue(1), asyncio.Queue(1)
    client, tokens = listener()
    async with (
        aio.attach(Queues(up, down), agent_with(echo), V1, side="agent"),
        aio.attach(Queues(down, up), client, V1, side="client") as agent,
    ):
        await agent.initialize(offer(v1))
        await agent.prompt(prompt(text="Hello, world"))
    assert tokens == list("Hello, world")


@pytest.mark.parametrize("method", ["send", "receive"])
@pytest.mark.parametrize(("error", "is_logged"), [(BrokenPipeError, False), (KeyError, True)])
async def test_a_transport_that_fails_closes_the_connection(method, error, is_logged, caplog):
    async def fail(*_):
        raise error

    transport = Queues(asyncio.Queue(), asyncio.Queue())
    setattr(transport, method, fail)
    async with aio.attach(transport, aio.Handlers(), V1, side="client") as agent:
        with pytest.raises(aio.ConnectionClosed, match=error.__name__):
            await agent.request(offer(v1))
    assert ("Traceback" in caplog.text) == is_logged
    caplog.clear()


async def test_the_example_serves_only_the_bearer_of_its_token():
    environment = os.environ | {"ACP_TOKEN": "sesame"}
    process = await asyncio.create_subprocess_exec(
        sys.executable, EXAMPLE, "0", env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    try:
        async for line in process.stderr:
            if address := re.search(r"http://(127\.0\.0\.1:\d+)", line.decode()):
                break
        url = f"ws://{address[1]}/acp"
        for headers in ({}, {"Authorization": "Bearer "}, {"Authorization": "Bearer sesam"}):
            with pytest.raises(aio.ConnectionClosed, match="403"):
                await shake_hands(url, headers=headers)
        client, tokens = listener()
        async with initialized(url, client, headers={"Authorization": "Bearer sesame"}) as agent:
            session = await agent.request(v1.NewSessionRequest(cwd="/repo"))
            await agent.prompt(prompt(session_id=session.session_id))
        assert tokens == ["You said: Hi"]
    finally:
        process.terminate()
        _, log = await process.communicate()
    assert b"Traceback" not in log


def test_the_example_does_not_start_without_a_token():
    environment = os.environ | {"ACP_TOKEN": ""}
    done = subprocess.run([sys.executable, EXAMPLE, "0"], env=environment, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr[:13]) == (1, b"Set ACP_TOKEN")
