"""A store that a sparse checkout leaves off the disk."""

import pytest

from mdmem import Conflict
from tests.support import cli, cli_json, run, write

pytestmark = pytest.mark.slow


@pytest.fixture(params=["--cone", "--sparse-index", "--no-cone"])
def sparse(request, repo, memories):
    memories.store("Deploy", "Blue, then green.")
    repo.note("Site Roadmap", "By hand.")
    settings = {".openmemory/config.toml": "stale_age_days = 9\n", ".codex/config.toml": "model = 'x'\n"}
    repo.commit({"web/app.js": "", ".openmemory/.gitignore": "/session/\n.lock\n# Ours.\n", **settings})
    repo.git("sparse-checkout", "set", request.param, "web")
    assert not repo.store.exists()
    return repo


def test_hidden_memory_is_never_written_over(sparse, memories, tmp_path):
    memories.store("Other", "New.")
    for attempt in (
        lambda: memories.store("deploy", "Red."),
        lambda: memories.store("deploy", "Red.", overwrite=True),
        lambda: memories.store("Site roadmap", "Red."),
        lambda: memories.rename("other", "deploy"),
        lambda: memories.update(memories.store("Deploy", "Mine.", scope="global").ref, move_to="project"),
    ):
        with pytest.raises(Conflict, match="already exists, outside this sparse checkout"):
            attempt()
    imported = run("mdmem", "import", "markdown", write(tmp_path / "deploy.md", "# Deploy\nImported."))
    assert "outside this sparse checkout" in imported.stdout + imported.stderr
    assert sparse.git("diff", "--name-only", "HEAD") == ""


def test_hidden_settings_are_never_written_over(sparse):
    assert "outside this sparse checkout" in run("mdmem", "config", "--shared", "journal", "off").stderr
    assert "outside this sparse checkout" in run("mdmem", "install", "--shared", "codex").stderr
    assert sparse.git("diff", "--name-only", "HEAD") == ""


def test_scan_doctor_and_store_say_how_to_bring_it_in(sparse, memories):
    said = "outside this sparse checkout, which hides 2 memories"
    assert said in cli_json("scan")["notes"][0]
    assert said in cli("doctor", code=1).stdout
    assert said in memories.store("Other", "New.").notes[0]
    sparse.git("sparse-checkout", "add", ".openmemory")
    assert memories.get("deploy").content == "Blue, then green."
    assert memories.scan().notes == []
