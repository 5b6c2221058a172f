"""Our builds against the digest of the published schemas, which owes nothing to our declarations."""

import runpy
from pathlib import Path

import pytest

drift = runpy.run_path(Path(__file__).parent.parent / "scripts" / "drift.py")


@pytest.mark.parametrize("name", drift["PUBLISHED"])
def test_a_build_states_the_published_facts(name):
    published = drift["summary_in"](drift["DIGEST"].read_text("utf-8"), name)
    ours = drift["summary"](drift["PUBLISHED"][name].json_schema())

    report = [f"{line}  ({'ours' if line in ours else 'published'})" for line in sorted(published ^ ours)]

    assert not report, "\n".join([f"we differ from the published {name}:", *report])
