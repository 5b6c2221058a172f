"""Times jobs in turns, so that a slow spell of the machine falls on all of them alike."""

import gc
from collections.abc import Callable, Hashable, Mapping, Sequence
from multiprocessing import Pool
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

Key = TypeVar("Key", bound=Hashable)

# A turn is long enough for a job to get the caches and the allocator back from the one before it.
SHORTEST_TURN = 0.01
FEWEST_PASSES = 2


class Job(NamedTuple):
    prepare: Callable[[], Callable[..., Any]]
    """Gives the function to time. It is called before each pass, off the clock."""
    inputs: Sequence[Any]
    second_argument: Any = None

    def results(self) -> list[Any]:
        call, extra = self.prepare(), () if self.second_argument is None else (self.second_argument,)
        return [call(item, *extra) for item in self.inputs]

    def one_pass(self) -> float:
        call, inputs, second = self.prepare(), self.inputs, self.second_argument
        start = perf_counter()
        if second is None:
            for item in inputs:
                call(item)
        else:
            for item in inputs:
                call(item, second)
        return perf_counter() - start


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call in a new process. On a used heap inputs lie scattered, and a job can take thrice as long."""
    with Pool(1) as pool:
        return pool.apply(function, arguments)


def race(jobs: Mapping[Key, Job], rounds: int) -> dict[Key, float]:
    """The seconds that each job's best pass took. The collector is on, but spared the jobs' inputs."""
    gc.freeze()
    best = {key: job.one_pass() for key, job in jobs.items()}
    for _ in range(rounds):
        for key, job in jobs.items():
            end, passes = perf_counter() + SHORTEST_TURN, []
            while perf_counter() < end or len(passes) < FEWEST_PASSES:
                passes.append(job.one_pass())
            best[key] = min(best[key], *passes)
    gc.unfreeze()
    return best
