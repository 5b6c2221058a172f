"""The tests run once for each feature set, which `ACP_SCHEMA_FEATURES` names."""

import pytest
from hypothesis import HealthCheck, settings
from support import CODECS

from acp_schema import Connection

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
