"""The agent that the tests of real pipes run. Its one optional argument is the grace period."""

import asyncio
import os
import select
import subprocess
import sys
import time

from acp_schema import Codec, aio, v1

handlers = aio.Handlers()
cancelled = set()
tokens_sent = 0


@handlers.on(v1.InitializeRequest)
async def initialize(params, client):
    return v1.InitializeResponse(protocol_version=1)


@handlers.on(v1.NewSessionRequest)
async def new_session(params, client):
    commands = v1.AvailableCommandsUpdate(available_commands=[])
    await client.notify(v1.SessionNotification(session_id="s", update=commands))
    return v1.NewSessionResponse(session_id="s")


@handlers.on(v1.PromptRequest)
async def stream(params, client):
    """Count up to the number in the prompt, and wait for nothing but the client."""
    say = client.text_stream(params.session_id)
    for number in range(int(params.prompt[0].text)):
        if params.session_id in cancelled:
            return v1.PromptResponse(stop_reason="cancelled")
        await say(str(number))
    return v1.PromptResponse(stop_reason="end_turn")


@handlers.on(v1.CancelNotification)
async def cancel(params, client):
    cancelled.add(params.session_id)


@handlers.on("_echo")
async def echo(params, client):
    return params


@handlers.on("_pid")
async def pid(params, client):
    return os.getpid()


@handlers.on("_settle")
async def settle(params, client):
    """Answer when every other request has been answered."""
    while len(asyncio.all_tasks()) > 3:  # The main task, this one, and one that awaits notifications.
        await asyncio.sleep(0)
    return {"pending": len(client.pending)}


@handlers.on("_ask")
async def ask(params, client):
    return await client.request(params, "_question")


@handlers.on("_raise")
async def fail(params, client):
    raise ValueError("a secret")


@handlers.on(v1.AuthenticateRequest)
async def return_the_wrong_type(params, client):
    return v1.NewSessionResponse(session_id="s")


@handlers.on("_exit")
async def exit_in_good_order(params, client):
    sys.exit(3)


@handlers.on("_meddle")
async def meddle(params, client):
    print("from print")
    os.write(1, b"from write\n")
    child = subprocess.run(["sh", "-c", "echo from child; ! read word"])
    is_blocking = sys.stderr is None or os.get_blocking(2)
    return {"read": sys.stdin.read(), "child": child.returncode, "blocking": is_blocking}


@handlers.on("_work")
async def work(params, client):
    try:
        say = client.text_stream("s")
        await say("started")
        while params["streams"]:
            await say("more")
        await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0)
        print("cleaned up")


@handlers.on("_block")
async def block(params, client):
    """Block the loop after each token, until the client has written to a FIFO that it has that token."""
    say = client.text_stream("s")
    with open(params["fifo"], "r+b", buffering=0) as receipts:
        for number in range(5):
            time.sleep(0.005)
            await say(str(number))
            assert select.select([receipts], [], [], 10)[0]
            receipts.read(1)


@handlers.on("_pour")
async def pour(params, client):
    global tokens_sent
    say = client.text_stream("s")
    for _ in range(params["count"]):
        await say("x" * params["size"])
        tokens_sent += 1


@handlers.on("_report")
async def report(params, client):
    print(tokens_sent)


if __name__ == "__main__":
    options = {"grace": float(sys.argv[1])} if sys.argv[1:] else {}
    codec = Codec(v1, features=())
    with asyncio.Runner() as runner:
        runner.get_loop().slow_callback_duration = 60  # Or debug mode would report a busy machine.
        runner.run(aio.serve_stdio(handlers, codec, **options))
