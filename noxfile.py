"""`nox` runs every check that needs only Python. The other sessions run when they are named."""

import shutil
import sys
import tarfile
from pathlib import Path

import nox

nox.options.default_venv_backend = "venv"
nox.options.download_python = "never"
nox.options.error_on_missing_interpreters = False

PROJECT = nox.project.load_toml("pyproject.toml")
BUILDS = {
    "none": "",
    "prompt": "unstable_session_system_prompt",
    "prompt_v2": "unstable_session_system_prompt,unstable_protocol_v2",
    "unstable": "unstable",
    "unstable_v2": "unstable,unstable_protocol_v2",
}


FULLEST = "unstable_v2"
# Which test files, by topic, are worth repeating when one thing changes.
FLAG_TESTS = "connection features keep_unknown round_trip schema system_prompt wire_forms"
DEPENDENCY_TESTS = "encoding extensions feel hooks json_text memory_safety shortcuts wire_forms"
PYTHON_TESTS = (
    "aio_* cli cli_logs connection docs encoding extensions feel hooks json_text process transcript"
)
OTHER_PYTHONS = [it for it in nox.project.python_versions(PROJECT) if it != "{}.{}".format(*sys.version_info)]


def install(session: nox.Session, *groups: str, extra: list[str] | None = None) -> None:
    session.install(".", *nox.project.dependency_groups(PROJECT, *groups), *(extra or []))


def run_tests(session: nox.Session, build: str, topics: str, extra: list[str] | None = None) -> None:
    install(session, "tests", extra=extra)
    patterns = [f"test_{topic}.py" for topic in topics.split()]
    selection = [str(file) for pattern in patterns for file in sorted(Path("tests").glob(pattern))]
    environment = {"ACP_SCHEMA_FEATURES": BUILDS[build]}
    session.run("pytest", "--numprocesses=auto", *(session.posargs or selection), env=environment)


@nox.session
def lint(session: nox.Session) -> None:
    """Lint, formatting and spelling."""
    session.install(*nox.project.dependency_groups(PROJECT, "lint"))
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("codespell")
    session.run("lint-imports", "--no-logo", "--no-cache")


@nox.session
def typing(session: nox.Session) -> None:
    """Strict mypy on the source, and two type checkers on what users write."""
    install(session, "typing")
    session.run("mypy")
    session.run("mypy", "tests/typing")
    session.run("pyright", "--project", "tests/typing")


@nox.session
@nox.parametrize("build", list(BUILDS), ids=list(BUILDS))
def tests(session: nox.Session, build: str) -> None:
    """The tests, against the installed package, for one feature set. What no flag affects runs once."""
    run_tests(session, build, "*" if build == FULLEST else FLAG_TESTS)


@nox.session(python=OTHER_PYTHONS)
def pythons(session: nox.Session) -> None:
    """The fullest build on each other supported Python that is installed."""
    run_tests(session, FULLEST, PYTHON_TESTS)


@nox.session
def oldest(session: nox.Session) -> None:
    """The fullest build on the oldest dependencies that we allow."""
    pins = [requirement.replace(">=", "==") for requirement in PROJECT["project"]["dependencies"]]
    run_tests(session, FULLEST, DEPENDENCY_TESTS, extra=pins)


@nox.session
def docs(session: nox.Session) -> None:
    """Fail if a generated file is stale, then build the manual into site/."""
    install(session, "docs")
    session.run("python", "scripts/generate.py", "--check")
    session.run("mkdocs", "build", "--strict")


@nox.session
def package(session: nox.Session) -> None:
    """Build the sdist and, from it, the wheel. Use the wheel from outside the checkout."""
    folder, examples = Path(session.create_tmp()).resolve(), Path("examples").resolve()
    shutil.rmtree(folder)
    session.install("build")
    session.run("python", "-m", "build", "--outdir", folder, silent=True)
    session.install(*folder.glob("*.whl"))
    session.chdir(folder)
    session.run("python", examples / "client.py", "python", examples / "proxy.py")
    Path("stream.jsonl").write_text('{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"s"}}')
    for command in (["features"], ["schema"], ["check", "stream.jsonl"]):
        session.run("acp-schema", *command, silent=True)


@nox.session(default=False)
def generate(session: nox.Session) -> None:
    """Write the schemas and the reference pages."""
    install(session)
    session.run("python", "scripts/generate.py")


@nox.session(default=False)
def drift(session: nox.Session) -> None:
    """Compare with the published schemas and renew their digest. Needs npm. `-- VERSION` picks a release."""
    install(session)
    folder = Path(session.create_tmp()).resolve()
    shutil.rmtree(folder)
    folder.mkdir()
    release = f"@agentclientprotocol/sdk@{session.posargs[0] if session.posargs else '2.14.0'}"
    session.run("npm", "pack", "--silent", "--pack-destination", folder, release, external=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        archive.extractall(folder, filter="data")
    session.run("python", "scripts/drift.py", folder / "package" / "schema")


@nox.session(default=False)
def interop(session: nox.Session) -> None:
    """`aio` against the official Python and TypeScript SDKs, and acpx. Needs Node.js and npm."""
    install(session, "tests", "sdk")
    session.run("pytest", *sorted(map(str, Path("tests/interop").glob("check_*.py"))), *session.posargs)


@nox.session(default=False)
def fuzz(session: nox.Session) -> None:
    """Fuzz `receive` and `decode` for ten minutes. Arguments go to libFuzzer."""
    install(session, "tests", "fuzz")
    corpus = session.cache_dir / "corpus"
    arguments = [corpus, "-max_total_time=600", *session.posargs]
    session.run("python", "tests/fuzz.py", *arguments, env={"PYTHONMALLOC": "debug"})


@nox.session(default=False)
def benchmarks(session: nox.Session) -> None:
    """Time every contender in one run. `-- --help` lists the options."""
    install(session, "benchmarks")
    session.run("python", "benchmarks/run.py", *session.posargs)
