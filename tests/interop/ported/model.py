"""What both agents have in place of a language model."""

import asyncio
import itertools


async def reply(history):
    """The tokens of an answer to the last entry. The answer to "count" has no end."""
    if history[-1] == "count":
        words = itertools.count(1)
    else:
        words = f"Entry {len(history)} has {len(history[-1].split())} words.".split()
    for word in words:
        await asyncio.sleep(0.001)
        yield f"{word} "
