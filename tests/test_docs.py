"""The examples in the README and the manual are sessions at the prompt, and run as written."""

import doctest
import re
import sys
from pathlib import Path

import pytest
from support import run_python

ROOT = Path(__file__).parent.parent
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```py" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    sessions = []
    for kind, block in re.findall(r"```(pycon|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        sessions.append(block if kind == "pycon" else f">>> exec({block!r})\n")
    test = doctest.DocTestParser().get_doctest(
        "\n".join(sessions), {"__name__": page.stem}, page.name, None, 0
    )

    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)

    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize(
    ("page", "reply"),
    [("README.md", "Be brief.\n\nAnswer in French. You said: Hello!"), ("docs/index.md", "Hello!? ")],
)
def test_the_first_agent_runs_as_a_program(page, reply):
    program = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[0]
    result = run_python(ROOT / "examples" / "client.py", sys.executable, "-c", program, text=True)

    assert f"{reply}\n[end_turn]" in result.stdout
