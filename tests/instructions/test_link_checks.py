"""Links, anchors and imports in instruction files."""

import pytest

from tests.instructions.support import findings, flags, report

pytestmark = pytest.mark.slow

GUIDE = """\
# The `run_all` step: _fast_ & [safe](https://example.com)
## Set-up
## Set-up
## 🚀 Déploiement
<a id="by-hand"></a>

> ### Quoted

```
# In code
```
"""
FILES = {"docs/guide.md": GUIDE, "docs/my notes.md": "", "src/app.py": "a = 1\nb = 2\n", ".gitignore": "out/\n"}


@pytest.mark.parametrize(
    "text",
    [
        "[a](docs/guide.md 'Title') [b](/docs/guide.md) [c](./docs/) [d](mdc:src/app.py) [e](docs/guide)",
        "[a](docs/my%20notes.md) [b](<docs/my notes.md>) [c](docs/guide.md?plain=1) [d](src/app.py:2)",
        "[a](docs/guide.md#the-run_all-step-fast--safe) [b](docs/guide.md#set-up-1) [c](docs/guide.md#quoted)",
        "[a](docs/guide.md#-d%C3%A9ploiement) [b](docs/guide.md#by-hand) [c](src/app.py#L1-L2)",
        "# Here\n\n[a](#here) [b](#) [c](#top)",
        "[a](https://example.com/a.md) [b](mailto:a@example.com) [c](/pricing) [d](../../issues/1) [e](out/a.html)",
        "[text](url) [a](path/to/a.md) [b](docs/{name}.md)",
        "Example: [schema](db/schema.sql)",
        "`[a](gone.md)` <!-- [b](gone.md) -->\n\n```\n[c](gone.md)\n```",
        "[^1]: gone.md",
        "Ask me@example.md or @octocat. Use @pytest.fixture, @types/node, @solana/web3.js and @/lib/db.ts.",
        "@docs/guide.md, @~/.claude/mine.md and `@gone`.",
        "---\ndescription: See [a](gone.md), @gone.md and `src/gone.py`.\n---\nText.",
    ],
)
def test_what_is_sound_or_cannot_be_proved_is_not_reported(repo, text):
    repo.commit({**FILES, "CLAUDE.md": f"{text}\n"})
    assert findings() == []


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("See [a](docs/gone.md).", "link-gone", "there is no docs/gone.md"),
        ("See [`docs/gone.md`](docs/gone.md).", "link-gone", "there is no docs/gone.md"),
        ("[![a](img/gone.png)](docs/guide.md)", "link-gone", "img/gone.png"),
        ('<img alt="a" src="gone.png">', "link-gone", "gone.png"),
        ("[guide]: docs/gone%20away.md", "link-gone", "docs/gone away.md"),
        ("[a](/src/gone.py)", "link-gone", "src/gone.py"),
        ("[a](docs/Guide.md)", "link-gone", "the name is docs/guide.md"),
        ("[a](guide.md)", "link-gone", "but there is docs/guide.md"),
        ("[a](docs/guide.md#setup)", "anchor-gone", "the nearest is #set-up"),
        ("[a](docs/guide.md#set-up-2)", "anchor-gone", "no heading"),
        ("[a](docs/guide.md#in-code)", "anchor-gone", "no heading"),
        ("[a](#nowhere)", "anchor-gone", "CLAUDE.md has no heading"),
        ("[a](src/app.py#L3)", "anchor-gone", "which has 2 lines"),
        ("Follow @docs/gone.md.", "import-gone", "@docs/gone.md"),
        ("- **@gone.md**", "import-gone", "@gone.md"),
        ("#[[file:api.yaml]]", "import-gone", "api.yaml"),
    ],
)
def test_what_leads_nowhere_is_reported_once(repo, text, kind, words):
    repo.commit({**FILES, "CLAUDE.md": f"Notes.\n\n{text}\n"})
    [finding] = findings()
    assert (finding["kind"], finding["line"]) == (kind, 3)
    assert words in finding["detail"]


def test_link_to_a_deleted_file_names_the_commit(repo):
    repo.commit({**FILES, "AGENTS.md": "See [the app](src/app.py).\n"})
    repo.commit({"src/app.py": None}, "Drop the app")
    [finding] = findings()
    assert "Drop the app" in finding["detail"]


def test_import_from_the_root_serves_cursor_but_not_claude_code(repo):
    repo.commit({**FILES, ".cursor/rules/a.mdc": "Read @docs/guide.md\n", ".claude/CLAUDE.md": "@docs/guide.md\n"})
    [finding] = findings()
    assert (finding["file"], finding["now"]) == (".claude/docs/guide.md", "docs/guide.md")


def test_base_reports_only_what_the_branch_broke(repo):
    repo.commit({**FILES, "AGENTS.md": "[a](gone.md)\n\n[b](docs/guide.md#quoted)\n"})
    repo.commit({"docs/guide.md": "# Other\n"})
    assert flags("--base", "HEAD~") == [(3, "anchor-gone")]
    assert [row["first_line"] for row in report("--base", "HEAD~")["passages"]] == [3]


def test_staged_looks_at_the_index(repo):
    repo.commit({**FILES, "AGENTS.md": "[b](docs/guide.md#quoted)\n"})
    repo.write({"docs/guide.md": "# Other\n"})
    assert flags("--staged") == []
    repo.git("add", ".")
    assert flags("--staged") == [(1, "anchor-gone")]


@pytest.mark.parametrize("name", ["##x.md", "docs/C#.md"])
def test_hash_in_a_files_name_starts_no_anchor(repo, name):
    repo.commit({**FILES, "AGENTS.md": f"See [y](<{name}>).\n"})
    [finding] = findings()
    assert (finding["kind"], finding["file"]) == ("link-gone", name)
    repo.commit({name: "Notes\n"})
    assert flags() == []


def test_link_may_spell_a_files_name_without_escapes(repo):
    repo.commit({"docs/#1 a.md": "", "docs/a%20b.md": "", "AGENTS.md": "[a](<docs/#1 a.md>), [b](docs/a%20b.md)\n"})
    assert flags() == []


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_line_ends_and_form_feeds_change_no_finding(repo, end):
    rule = "---\nglobs: lib/**\n---\n\f\n# Top part\n\n[a](#top-part)\n\n[b](#L12)\n\nSee `src/gone.py`.\n"
    repo.commit({**FILES, ".cursor/rules/a.mdc": rule.replace("\n", end)})
    assert flags() == [(2, "glob-unmatched"), (9, "anchor-gone"), (11, "path-gone")]
