"""Which source file a finding names."""

import pytest

from mdmem import Memories
from tests.freshness.test_code_changes import AUTH, MOVED_FILE, MOVED_FUNCTION, NO_FUNCTION, PROJECT, auth, edit
from tests.support import cli_json

pytestmark = pytest.mark.slow

HOME = "src/shop/auth.py"
NO_MIGRATIONS = {"migrations/001.sql": None}


def relocated(old, new):
    """All of auth.py goes to another file, with one edit."""
    return {HOME: "", "src/oauth.py": AUTH.replace(old, new)}


CASES = [
    ("See src/shop/auth.py.", {HOME: None}, "path-gone", HOME),
    ("See src/shop/auth.py.", MOVED_FILE, "path-gone", HOME),
    ("Import `shop.auth`.", MOVED_FILE, "path-gone", HOME),
    ("Add to migrations/.", NO_MIGRATIONS, "path-gone", "migrations/001.sql"),
    ("Edit `migrations/*.sql`.", NO_MIGRATIONS, "path-gone", "migrations/001.sql"),
    ("Call require_session first.", NO_FUNCTION, "symbol-gone", HOME),
    ("`require_session` is in auth.py.", MOVED_FUNCTION, "symbol-moved", HOME),
    ("Pass `strict_mode`.", auth(", strict_mode=False", ""), "name-gone", HOME),
    ("`SESSION_TTL` is 3600.", auth("3600", "900"), "value-changed", HOME),
    ("`SESSION_TTL` is 3600.", relocated("3600", "900"), "value-changed", "src/oauth.py"),
    ("`SESSION_TTL` is 3600.", relocated("3600", "settings.ttl"), "symbol-changed", "src/oauth.py"),
    ("`require_session` reads the cookie.", relocated(".cookie", ".header"), "words-gone", "src/oauth.py"),
    ("`require_session` takes one argument.", relocated("(request,", "(a, b,"), "signature-changed", "src/oauth.py"),
    ("We are on redis 5.0.", edit("pyproject.toml", "5.0.1", "6.1"), "version-changed", "pyproject.toml"),
    ("Use the tenacity package.", edit("pyproject.toml", ', "tenacity"', ""), "dependency-gone", "pyproject.toml"),
    ("Run `make lint`.", edit("Makefile", "lint", "style"), "command-gone", "Makefile"),
    ("`SESSION_TTL` is 3600.", {HOME: AUTH + "\0"}, "code-unreadable", HOME),
]


def files(memory):
    return [(finding.kind, finding.file) for finding in memory.findings]


@pytest.mark.parametrize(("text", "change", "kind", "file"), CASES)
def test_memory_and_document_name_the_file(repo, memories, text, change, kind, file):
    repo.commit({**PROJECT, "NOTES.md": f"{text}\n"})
    memories.store("Note", text)
    repo.commit()
    repo.commit(change)

    assert files(memories.get("note")) == [(kind, file)]
    assert files(Memories().get("note")) == [(kind, file)]
    exit_code = int(memories.get("note").freshness == "broken")
    [passage] = cli_json("check", "--file", "NOTES.md", code=exit_code)["passages"]
    assert [(finding["kind"], finding["file"]) for finding in passage["findings"]] == [(kind, file)]


def test_file_is_relative_to_a_project_below_the_top(repo):
    repo.commit({"api/auth.py": AUTH})
    memories = Memories(repo.root / "api")
    memories.store("Note", "`SESSION_TTL` is 3600.")
    repo.write({"api/auth.py": AUTH.replace("3600", "900")})
    assert files(memories.get("note")) == [("value-changed", "auth.py")]


def test_folder_that_was_never_committed_has_no_file(repo, memories):
    repo.write({"migrations/001.sql": "select 1;"})
    memories.store("Note", "Add to migrations/.")
    repo.write(NO_MIGRATIONS)
    assert files(memories.get("note")) == [("path-gone", None)]


def test_memory_from_another_branch_names_the_file_that_differs(repo, memories):
    repo.git("switch", "--create", "feature")
    repo.commit({HOME: AUTH})
    memories.store("Note", "Call `require_session`.")
    repo.git("switch", "main")
    assert files(memories.get("note")) == [("other-branch", HOME)]


def test_finding_about_the_header_has_no_file(memories):
    memories.store("Note", "Past.", expires="2020-01-01")
    assert files(memories.get("note")) == [("expired", None)]
