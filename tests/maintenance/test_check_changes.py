"""`check --changes`, on its own and on a pull request."""

import pytest
from markdown_it import MarkdownIt

from mdmem import InvalidInput
from tests.freshness.changes.support import BANNER, CLI, FIX, WORK, commit_edit, edit, store
from tests.support import cli, cli_json

pytestmark = pytest.mark.slow


@pytest.fixture
def branch(repo, memories):
    """A branch off a main that has two memories, one of whose functions was edited before the fork."""
    repo.commit({"shop/cli.py": CLI})
    store(repo)
    memories.store("The banner goes to standard output", "`show_banner` prints it.", slug="banner")
    repo.commit()
    commit_edit(repo, *BANNER)
    repo.git("switch", "-c", "work")
    return repo


def edited(*options):
    return [row["slug"] for row in cli_json("check", "--changes", *options)["memories"] if row["changes"]]


def test_with_a_base_only_the_branchs_edits_count(branch):
    assert (edited(), edited("--base", "main")) == (["banner"], [])
    commit_edit(branch, *FIX, "Keep the settings")
    assert (edited(), edited("--base", "main")) == (["banner", "gotcha"], ["gotcha"])
    shown = cli("check", "--base", "main", "--changes").stdout
    assert all(text in shown for text in ("project/gotcha: fresh", FIX[1], "Keep the settings"))
    assert "banner" not in shown


def test_without_the_flag_they_are_not_looked_for(branch):
    assert [row["changes"] for row in cli_json("check")["memories"]] == [None, None]


def test_a_memory_that_the_branch_writes_or_confirms_is_not_listed(branch, memories):
    edit(branch, *FIX)
    memories.store("Settings are kept", "`parse_args` keeps the settings.", slug="new")
    memories.update("gotcha", confirm=True)
    branch.commit()
    assert edited("--base", "main") == []
    commit_edit(branch, *WORK)
    assert edited("--base", "main") == ["gotcha", "new"]


def test_a_memory_that_the_branch_only_adds_to_shows_no_older_edit(branch, memories):
    memories.update("banner", append="Ask the platform team.")
    commit_edit(branch, *FIX)
    assert edited("--base", "main") == ["gotcha"]


def test_one_that_was_broken_before_is_listed_but_fails_nothing(branch, memories):
    memories.update("gotcha", append="See shop/old.py.")
    branch.commit({"shop/old.py": "pass\n"})
    memories.update("gotcha", confirm=True)
    branch.commit({"shop/old.py": None})
    branch.git("switch", "-c", "later")
    assert edited("--base", "work") == []
    commit_edit(branch, *FIX)
    assert edited("--base", "work") == ["gotcha"]


def test_a_base_counts_the_broken_memories_that_it_leaves_out(repo, memories):
    repo.commit({"db.py": "POOL = 5\n", "web.py": "PORT = 80\n"})
    memories.store("Pool", "`POOL` in db.py is 5."), memories.store("Port", "`PORT` in web.py is 80.")
    repo.commit()
    assert "Left out" not in cli("check", "--base", "HEAD").stdout
    repo.commit({"db.py": "POOL = 9\n"})
    assert "1 fresh. Left out 1 memory broken before this change." in cli("check", "--base", "HEAD").stdout
    assert cli_json("check", "--base", "HEAD", "--changes")["already_broken"] == 1

    repo.write({"db.py": "POOL = 12\n"})  # With --changes, this edit puts it back in the report.
    report = cli_json("check", "--base", "HEAD", "--changes")
    assert (report["already_broken"], len(report["memories"])) == (0, 2)


def test_github_gets_a_notice_on_the_code_and_a_job_summary(branch, memories, tmp_path, monkeypatch):
    summary = tmp_path / "summary.md"
    summary.write_text("From an earlier command\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    memories.update("gotcha", title="<img src=x> ``` [link](x)")
    commit_edit(branch, FIX[0], 'options = "```"', "Keep ``` <b>them</b>")
    shown = cli("check", "--base", "main", "--changes", "--format", "github").stdout
    assert "::notice file=shop/cli.py,line=10,title=mdmem changes::Does project/gotcha still hold" in shown

    page = MarkdownIt().render(summary.read_text())
    assert all(text in page for text in ("From an earlier command", "gotcha.md", 'class="language-diff"'))
    assert not any(text in page for text in ("<img", "<b>", "<a ", "banner"))


@pytest.mark.parametrize("other", [{"staged": True}, {"files": ["README.md"]}])
def test_it_is_only_for_memories_in_the_working_tree(memories, other):
    with pytest.raises(InvalidInput, match="cannot go with"):
        memories.check(changes=True, **other)
