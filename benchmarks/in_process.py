"""The rows that need no second process: the codec and `Transcript`."""

import gc
from collections.abc import Iterator
from functools import partial
from time import perf_counter

import recordings
from contenders import Contender, Msgspec, Ours, Pydantic, agreeing
from report import OURS, PYDANTIC, PYTHON, Row
from timing import Run, apart, medians
from workloads import UPDATE, Author, Workload, workload

from acp_schema import Transcript

ROUNDS = 15
READ_SIZE = 64 * 1024
METHOD = (
    "The codec is timed a message at a call, and one pass at a turn. Each pass has a new connection, new "
    "objects and new ids. msgspec is shown where it is ahead. It and pydantic are told the method, and "
    "check only types."
)


def passes(
    kinds: tuple[type[Contender], ...], direction: str, rounds: int, work: Workload
) -> dict[str, float]:
    """Each contender's median seconds for one message. The collector is on, but spared the inputs."""
    samples: dict[str, list[float]] = {kind.name: [] for kind in kinds}
    for number in range(rounds + 1):
        ready = []
        for kind in kinds:
            lines = work.renamed(number)
            inputs = lines if direction == "receive" else [*map(kind(work).message, lines)]
            ready.append((kind.name, getattr(kind(work), direction), inputs))
        gc.freeze()
        first = number % len(ready)  # Each goes first as often.
        for name, call, inputs in ready[first:] + ready[:first]:
            began = perf_counter()
            for item in inputs:
                call(item)
            seconds = perf_counter() - began
            samples[name] += [seconds / len(inputs)] if number else []  # The first round generates code.
    return medians(samples)


def codec(run: Run) -> Iterator[Row]:
    run.note(METHOD)
    for direction, target in (("receive", 10), ("send", 20)):
        time = partial(apart, passes, recordings.CONTENDERS, direction, run.rounds(ROUNDS))
        yield from recordings.rows(run, f"`{direction}` of an update", time, {PYTHON: target})


def pydantic(run: Run) -> Iterator[Row]:
    run.note(METHOD)
    author, kinds, some = Author(), (Ours, Pydantic, Msgspec), range(300)
    prompt, read = "session/prompt", "fs/read_text_file"
    for work, targets in (
        (workload("a tool call", UPDATE, author.tool_calls(600)), {PYDANTIC: 2}),
        (workload(f"`{prompt}`", prompt, (author.prompt(100) for _ in some)), {PYDANTIC: 1}),
        (workload(f"`{read}`", read, (author.file_to_read() for _ in some)), {PYDANTIC: 1}),
        (workload("a prompt of 100 KB", prompt, (author.prompt(100_000) for _ in range(5))), {}),
        (workload("an image of 5 MB", prompt, [author.image(5_000_000)]), {}),
    ):
        if apart(agreeing, work, kinds) != work.lines:
            raise SystemExit(f"the contenders disagree on {work.name}")
        for direction in ("receive", "send"):
            times = apart(passes, kinds, direction, run.rounds(ROUNDS), work)
            yield Row(f"`{direction}` of {work.name}", times, targets)


def fold(total: int, rounds: int) -> dict[str, float]:
    """Decode a session's chunks a read at a time and apply each read's. Joining their text counts as ours."""
    payloads = list(Author().chunks(1, 10_000))
    work, copies = workload("chunks", UPDATE, payloads), total // len(payloads)
    text = "".join(it["update"]["content"]["text"] for it in payloads)
    samples: dict[str, list[float]] = {OURS: [], "decoding": []}
    gc.disable()  # Its sweeps of this process's heap would fall on decoding, and flatter the transcript.
    for _ in range(rounds):
        receive, transcript, decoding, applying = Ours(work).receive, Transcript(), 0.0, 0.0
        for copy in range(copies):
            stream = b"".join(work.lines).replace(b'"messageId":"', b'"messageId":"%d-' % copy)
            for at in range(0, len(stream), READ_SIZE):
                piece = stream[at : at + READ_SIZE]
                began = perf_counter()
                messages = receive(piece)
                decoded = perf_counter()
                for message in messages:
                    transcript.apply(message.params.update)
                applying += perf_counter() - decoded
                decoding += decoded - began
        began = perf_counter()
        texts = [message.text for message in transcript.messages]
        samples[OURS].append(applying + perf_counter() - began)
        samples["decoding"].append(decoding)
        if "".join(texts) != text * copies:
            raise SystemExit("the transcript does not hold the text that was sent")
    return medians(samples)


def transcript(run: Run) -> Iterator[Row]:
    total = run.size(1_000_000)
    yield Row(f"`Transcript`, {total:,} chunks", apart(fold, total, run.rounds(3)), {"decoding": 1})
