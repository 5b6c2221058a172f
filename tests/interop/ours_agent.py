"""The example agent. Arguments: the version, which it leaves to the client, and the transport."""

import asyncio
import runpy
import sys
from pathlib import Path

import loopback

from acp_schema import Codec, aio, v1, v2

example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "agent.py"))
codecs = [Codec(it, features=example["FEATURES"]) for it in (v1, v2)]

if sys.argv[2] == "websocket":
    loopback.serve(aio.asgi_app(lambda scope: example["agent"], codecs))
else:
    asyncio.run(aio.serve_stdio(example["agent"], codecs))
