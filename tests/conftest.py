"""The tests run once for each feature set, which `ACP_SCHEMA_FEATURES` names."""

import asyncio
import gc
import inspect

import pytest
from hypothesis import HealthCheck, settings
from support import CODECS

from acp_schema import Connection

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

DEADLINE = 30


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run an async test in debug mode.

    It fails if it leaves a task, or if asyncio reports a lost exception.
    """
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    reported = []

    async def run():
        loop = asyncio.get_running_loop()
        loop.slow_callback_duration = DEADLINE
        loop.set_exception_handler(lambda _, context: reported.append(context))
        async with asyncio.timeout(DEADLINE):
            await test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters})
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(run(), debug=True)
    gc.collect(1)
    assert reported == []
    return True


@pytest.fixture(params=CODECS, ids=lambda codec: f"v{codec.version}")
def codec(request):
    """Each version that this build has."""
    return request.param


@pytest.fixture
def types(codec):
    return codec.types


@pytest.fixture
def agent(codec):
    return Connection(codec, side="agent")


@pytest.fixture
def client(codec):
    return Connection(codec, side="client")
