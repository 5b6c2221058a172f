"""The rows that time a client and its agent, in two processes. `peers/jobs.py` says what each job does."""

import json
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from statistics import quantiles

import psutil
import recordings
from processes import Job, clients, race
from report import OURS, PYTHON, TYPESCRIPT, Row, line, verdict
from timing import Run, medians
from workloads import Author, Workload

ROUNDS = 5
MOST_GROWTH = 2**20


def token_file(run: Run, size: int | None = None) -> str:
    author = Author()
    tokens = [author.text(size)["text"] for _ in range(101)] if size else author.tokens(4999)
    path = run.folder / f"tokens-{size}.json"
    path.write_text(json.dumps(tokens))
    return str(path)


def stream(tokens: str, count: int, sessions: int = 1, turns: int = 1) -> Job:
    return {"do": "stream", "tokens": tokens, "count": count, "sessions": sessions, "turns": turns}


def tokens(run: Run) -> Iterator[Row]:
    def job(version: int, sessions: int, number: int, name: str) -> Job:
        total = run.size(48_000) // (10 if (name, version) == (PYTHON, 2) else 1)
        return stream(token_file(run), total // sessions, sessions)

    for version in (1, 2):
        with clients(run, PYTHON, TYPESCRIPT, version=version) as contenders:
            for sessions, name in ((1, "one session"), (64, "64 sessions")):
                times = medians(race(contenders, run.rounds(ROUNDS), partial(job, version, sessions)))
                yield Row(f"A token on pipes, v{version}, {name}", times, {PYTHON: 20, TYPESCRIPT: 8})
    run.note("The Python SDK's experimental v2 is so much slower that it gets a tenth as many tokens.")


def replay(run: Run) -> Iterator[Row]:
    def job(recording: Workload, number: int, name: str) -> Job:
        """Enough copies for the turn's own cost not to count, each under ids that are new to the agent."""
        copies = math.ceil(run.size(2000) / len(recording.lines))
        path = run.folder / "replay.jsonl"
        path.write_bytes(b"".join(b"".join(recording.renamed(number * copies + it)) for it in range(copies)))
        return {"do": "replay", "path": str(path)}

    with clients(run, PYTHON) as contenders:

        def time(recording: Workload) -> dict[str, float]:
            return medians(race(contenders, run.rounds(ROUNDS), partial(job, recording)))

        yield from recordings.rows(run, "An update replayed on pipes", time, {PYTHON: 10}, halves_only=True)


def sizes(run: Run) -> Iterator[Row]:
    jobs = {
        "A token in turns of 100": stream(token_file(run), 100, turns=run.size(50)),
        "A chunk of 4 KB": stream(token_file(run, 4000), run.size(4000)),
    }
    with clients(run, PYTHON, TYPESCRIPT) as contenders:
        for work, job in jobs.items():
            yield Row(work, medians(race(contenders, run.rounds(ROUNDS), job)))


def requests(run: Run) -> Iterator[Row]:
    with clients(run, PYTHON) as contenders:
        for work, count, in_flight, size, targets in (
            ("one at a time", 2000, 1, 100, {PYTHON: 2}),
            ("64 in flight", 3200, 64, 100, {PYTHON: 5}),
            ("for a file of 100 KB", 200, 1, 100_000, {}),
        ):
            job = {"do": "requests", "count": run.size(count), "in_flight": in_flight, "size": size}
            times = medians(race(contenders, run.rounds(ROUNDS), job))
            yield Row(f"A request and its answer, {work}", times, targets)
    run.note("The request is the agent's `fs/read_text_file`.")


def websocket(run: Run) -> Iterator[Row]:
    with clients(run, PYTHON, transport="websocket") as contenders:
        for work, job, targets in (
            ("A token", stream(token_file(run), run.size(10_000)), {PYTHON: 3}),
            ("A chunk of 4 KB", stream(token_file(run, 4000), run.size(3000)), {}),
        ):
            yield Row(f"{work} over WebSocket", medians(race(contenders, run.rounds(ROUNDS), job)), targets)
    run.note("Both WebSocket agents run under uvicorn, without compression.")


def start(run: Run) -> Iterator[Row]:
    with clients(run, PYTHON) as contenders:
        samples = race(contenders, run.rounds(9), {"do": "start", "tokens": token_file(run, 4)})
    for offset, goal in enumerate(("`initialize` answer", "first token")):
        times = medians({name: pairs[offset::2] for name, pairs in samples.items()})
        yield Row(f"From an agent's start to its {goal}", times, {PYTHON: 4})


def latency(run: Run) -> Iterator[Row]:
    jobs = {
        "A lone token": {"do": "lone", "count": run.size(200)},
        "`session/cancel` under 64 streams": {
            "do": "cancels",
            "count": run.size(64),
            "tokens": token_file(run),
        },
    }
    targets = {PYTHON: 1, TYPESCRIPT: 1}
    with clients(run, PYTHON, TYPESCRIPT) as contenders:
        for work, job in jobs.items():
            samples = race(contenders, run.rounds(ROUNDS), job)
            tails = {name: quantiles(times, n=100, method="inclusive")[-1] for name, times in samples.items()}
            yield Row(f"{work}, median", medians(samples), targets)
            yield Row(f"{work}, 99th percentile", tails, targets)
    run.note(
        "A cancel is timed to the end of its turn at the client. For that row the SDKs' agents yield to the "
        "event loop after each token, since they otherwise read a cancel only when the pipe is full."
    )


def growth(run: Run, version: int, job: Job) -> int:
    """By how much either process's peak in the last quarter of a job exceeds that in its second."""
    with clients(run, version=version) as contenders, ThreadPoolExecutor(1) as pool:
        contenders[OURS].do(job | {"turns": 1, "count": 1})
        client = psutil.Process(contenders[OURS].pid)
        samples = {process: [] for process in (client, *client.children())}
        work = pool.submit(contenders[OURS].do, job)
        while not wait([work], timeout=0.02).done:
            for process, sizes in samples.items():
                sizes.append(process.memory_info().rss)
        work.result()
    quarter = len(samples[client]) // 4
    return max(max(sizes[-quarter:]) - max(sizes[quarter : 2 * quarter]) for sizes in samples.values())


def memory(run: Run) -> Iterator[str]:
    count, turns = run.size(5_000_000), run.size(100_000)
    for work, job in (
        (f"{count:,} tokens", stream(token_file(run), count)),
        (f"{turns:,} turns", stream(token_file(run), 1, sessions=20, turns=turns // 20)),
    ):
        grown = max(growth(run, version, job | {"do": "soak"}) for version in (1, 2))
        yield line(
            f"Memory over {work}", f"{grown / 2**20:+.1f} MiB", "", "flat", verdict(grown < MOST_GROWTH)
        )
    run.note(
        "Memory is the growth of the resident peak from the second quarter of the work to the last, in the "
        "worse process and version. Flat is under 1 MiB."
    )
