"""The examples in the README and the manual are sessions at the prompt, and run as written."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```py" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page):
    sessions = []
    for kind, block in re.findall(r"```(pycon|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        sessions.append(block if kind == "pycon" else f">>> exec({block!r})\n")
    test = doctest.DocTestParser().get_doctest(
        "\n".join(sessions), {"__name__": page.stem}, page.name, None, 0
    )

    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)

    assert attempted > 0
    assert failed == 0
