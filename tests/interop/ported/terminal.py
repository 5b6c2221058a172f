"""What both clients have in place of an editor."""

import asyncio
import sys
from pathlib import Path


def show(text, end="\n"):
    """Print the agent's text without letting it control the terminal."""
    print(text.encode("unicode_escape").decode(), end=end, flush=True)


async def ask(question):
    """The user's next line, which is empty at the end of the input."""
    show(question)
    return (await asyncio.to_thread(sys.stdin.readline)).strip()


def project_file(path):
    """The text of a file below the working directory, or `None`."""
    file = Path(path).resolve()
    return file.read_text("utf-8") if file.is_relative_to(Path.cwd()) and file.is_file() else None
