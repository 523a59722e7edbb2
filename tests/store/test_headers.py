"""Files stay as people wrote them."""

import io
from datetime import date

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from mdmem import MdmemError
from tests.support import cli, diff, slugs

pytestmark = pytest.mark.slow


def test_title_with_a_hash_and_a_hand_added_key_survive_an_update(memories):
    path = memories.store("Retry bug, see PR #41", "Text.", slug="retry").path
    path.write_text(path.read_text().replace("type:", "owner: platform\ntype:"))
    before = path.read_text()
    updated = memories.update("retry", importance=5)
    assert (updated.title, updated.fields) == ("Retry bug, see PR #41", {"owner": "platform"})
    assert diff(before, path.read_text()) == ["-importance: 3", "+importance: 5"]


def test_unclosed_list_is_refused_with_file_and_line(repo, memories):
    path = repo.note("db", "---\ntitle: Database\ntags: [db\nstatus: active\n---\nWe use Postgres.\n")
    before = path.read_bytes()
    with pytest.raises(MdmemError, match=r"db\.md:3: the header is not valid YAML"):
        memories.update("db", status="stale")
    assert path.read_bytes() == before
    assert [(p.path, p.line, p.unreadable) for p in memories.check().problems] == [(path, 3, True)]
    [hit] = memories.search("postgres").results
    assert (hit.freshness, hit.findings[0].kind) == ("unknown", "unreadable")


def test_setting_the_status_changes_only_its_line(repo, memories):
    before = "---\n# agreed in March\nstatus: active   # for now\nTitle: 'Kept'\n---\n  Indented.\n\n\n"
    path = repo.note("a", before)
    memories.update("a", status="stale")
    assert path.read_text() == before.replace("status: active", "status: stale")


@pytest.mark.parametrize(
    "title", ["Deploy: use the blue pool", "no", "1.10", "[draft]", "12e4567", "~", "a #b", "Why?", "x\x7fy", "it's"]
)
def test_both_yaml_versions_read_a_stored_title(memories, title):
    header = memories.store(title, "Text.", tags=["on", "3.10", "a?"]).path.read_text().split("---\n")[1]
    for parsed in (yaml.safe_load(header), YAML(typ="safe", pure=True).load(io.StringIO(header))):
        assert (parsed["title"], parsed["tags"]) == (title, ["on", "3.10", "a?"])
        assert isinstance(parsed["git-hash"], str)


@pytest.mark.parametrize("commit", ["0123456", "12e4567"])
def test_hand_typed_hash_stays_text(repo, memories, commit):
    path = repo.note("a", f"---\ngit-hash: {commit}\n---\nText.\n")
    assert memories.get("a").git_hash == commit
    assert memories.update("a", tags="x").git_hash == commit
    assert f"git-hash: {commit}\n" in path.read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_bom_and_crlf_survive(repo, memories, encoding):
    text = "\ufeff---\r\ntitle: From Windows\r\ntags: [a]\r\n---\r\n\r\nOne.\r\nTwo.\r\n"
    path = repo.note("a", text.encode(encoding))
    assert [m.title for m in memories.list().memories] == ["From Windows"]
    assert memories.update("a", tags="b").content == "One.\nTwo."
    assert path.read_bytes() == text.replace("[a]", "[b]").encode(encoding)
    memories.update("a", find="One.\nTwo", replace="One.\n2", append="Three.")
    assert path.read_bytes().decode(encoding).endswith("\r\n---\r\n\r\nOne.\r\n2.\r\n\r\nThree.\r\n")


@pytest.mark.parametrize("body", ["---\nAbove the rule.\n---\nBelow.", "---\ntitle: inner\n---\nText.", "---"])
def test_stored_body_may_open_with_a_rule(memories, body):
    memories.store("Rule", body)
    assert memories.update("rule", importance=1).content == body


def test_bare_file_that_opens_with_a_rule_keeps_its_body(repo, memories):
    repo.note("a", "---\nJust some prose.\n---\nMore.\n")
    assert memories.update("a", importance=1).content == "---\nJust some prose.\n---\nMore."


def test_bare_file_is_titled_by_its_heading_or_name(repo, memories):
    repo.note("team/On Call 📟", "Ring twice.")
    repo.note("b", "```sh\n# a comment\n```\n\n## Using C#\n")
    assert {m.slug: m.title for m in memories.list().memories} == {"team/On Call 📟": "On Call 📟", "b": "Using C#"}


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("title: Deploy: blue pool", "title", "Deploy: blue pool"),
        ("title: Deploy: blue pool # for now", "title", "Deploy: blue pool"),
        ("title: [WIP] x", "title", "[WIP] x"),
        ("title: [draft]", "title", "[draft]"),
        ("title: fix #12", "title", "fix #12"),
        ("title: `make` is slow", "title", "`make` is slow"),
        ('title: "Done" means deployed', "title", '"Done" means deployed'),
        ("title:Tight", "title", "Tight"),
        ("title: >\n  Two\n  lines", "title", "Two lines"),
        ("TYPE: Directive", "type", "directive"),
        ("tags: DB, cache", "tags", ["db", "cache"]),
        ("tags: #db #cache", "tags", ["db", "cache"]),
        ("tags:\n\t- db\n\t- cache", "tags", ["db", "cache"]),
        ("tags: [no, 3.10]", "tags", ["no", "3.10"]),
        ("entities: [@ledger/money, Redis]", "entities", ["@ledger/money", "Redis"]),
        ("files:\n  - **/*.py", "files", ["**/*.py"]),
        ("files: src/*.{ts,tsx}, a.py", "files", ["src/*.{ts,tsx}", "a.py"]),
        ("tags:\n- #db", "tags", ["db"]),
        ("type:\xa0bookmark", "type", "bookmark"),
        ("last reviewed: 2024\nowner: me", "fields", {"last reviewed": "2024", "owner": "me"}),
        ("files: *.py", "files", ["*.py"]),
        ("related: [[other]]", "related", ["other"]),
        ("gitHash: ABC1234", "git_hash", "abc1234"),
        ("created: 2026-05-04T08:31:07.412Z", "created", date(2026, 5, 4)),
        ("created: May 4, 2026", "created", date(2026, 5, 4)),
        ("created: 31.05.2026", "created", date(2026, 5, 31)),
        ("content: x\nhandler: y", "fields", {"content": "x", "handler": "y"}),
        ("note: see this: it matters", "fields", {"note": "see this: it matters"}),
    ],
)
def test_plain_header_is_read_as_meant_and_left_as_written(repo, memories, line, field, value):
    path = repo.note("a", f"\n---\n{line}\n---\nText.\n")
    assert getattr(memories.get("a"), field) == value
    assert [problem for problem in memories.check().problems if problem.kind == "file"] == []
    memories.update("a", importance=4)
    assert path.read_text() == f"\n---\n{line}\nimportance: 4\n---\nText.\n"


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("---\ntitle: A\na: &x [1]\nb: *x\n---\n", 4, "aliases"),
        ("---\na: " + "[" * 11 + "]" * 11 + "\n---\n", 2, "10 levels"),
        ("---\na: " + "[" * 30000 + "]" * 30000 + "\n---\n", 2, "nest"),
        ("---\na: " + "x" * 70000 + "\n---\n", 2, "64 KiB"),
        ("x" * (2**20 + 1), None, "1 MiB"),
        ("---\nstatus: active\nStatus: stale\n---\n", 3, "set twice"),
        ('---\ntitle: "Open\n---\n', 2, "not valid YAML"),
        ("---\ntitle: A\n\nText.\n", 1, "never closed"),
        ('+++\ntitle = "A"\ntags = [a]\n+++\n', 3, "TOML"),
        (b"---\ntitle: A\n---\ncaf\xe9\n", 4, "save the file as UTF-8"),
        ("---\ntitle: A\n---\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", 5, "conflict markers"),
        ("---\n<<<<<<< HEAD\ntitle: A\n=======\ntitle: B\n>>>>>>> other\n---\n", 2, "YAML|conflict markers"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_unreadable_file_is_named_and_the_other_nine_work(repo, memories, content, line, cause):
    for number in range(9):
        repo.note(f"good-{number}", "Gardening advice.")
    path = repo.note("bad", content)
    before = path.read_bytes()
    [problem] = memories.check().problems
    assert (problem.path, problem.line, problem.unreadable) == (path, line, True)
    assert memories.search("gardening").total == 9
    assert str(path) in memories.list().notes[0]
    for write in (lambda: memories.update("bad", importance=1), lambda: memories.delete("bad", mode="delete")):
        with pytest.raises(MdmemError, match=cause):
            write()
    assert path.read_bytes() == before


def test_conflict_markers_in_a_code_fence_are_text(memories):
    text = "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n```"
    assert memories.store("Markers", text).content == text


def test_bad_value_is_reported_and_can_be_put_right(repo, memories):
    repo.note("a", "---\nimportance: high\nexpires: 01/02/2030\ngit-hash: --output=x\n---\nText.")
    problems = memories.check().problems
    assert [(p.line, p.unreadable) for p in problems] == [(2, False), (3, False), (4, False)]
    assert "ambiguous" in problems[1].detail
    assert slugs(memories.list()) == ["a"]
    memories.update("a", importance=4, expires="", confirm=True)
    assert memories.check().problems == []


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("tags:\n- a # why\n# more\n- b\nx: 1", dict(tags="a,c,d"), "tags:\n- a # why\n# more\n- c\n- d\nx: 1"),
        ("tags:\n    - b\n\n# next\nx: 1", dict(tags="a,b"), "tags:\n    - a\n    - b\n\n# next\nx: 1"),
        ("tags: [a,\n  b] # why\nx: 1", dict(tags="c"), "tags: [c] # why\nx: 1"),
        ("tags:\n  - a\nx: 1", dict(tags=[]), "x: 1"),
        ("tags:\nx: 1", dict(tags="a"), "tags: [a]\nx: 1"),
        ("tags: # none yet\nx: 1", dict(tags="a"), "tags: [a] # none yet\nx: 1"),
        ("a: |\n  one\n  two\n\n# kept\nb: 1", dict(fields={"a": "x"}), "a: x\n\n# kept\nb: 1"),
        ("a:\n  b:\n    - 1\n# kept\nc: 😀", dict(fields={"a": None, "c": "d"}), "# kept\nc: d"),
        ('tags: [\n  a, # why\n  "b #c",\n]', dict(tags="a,d"), "tags: [a, d]\n# why"),
        ("status: 'active'", dict(status="stale"), "status: 'stale'"),
        ("Importance: 1", dict(importance=2), "Importance: 2"),
        ('a: "x"', dict(fields={"a": "y"}), 'a: "y"'),
        ("  a: 1", dict(importance=2), "  a: 1\n  importance: 2"),
        ("a: 1", dict(fields={"b": {"c": [1, True, "on"]}}), 'a: 1\nb: {c: [1, true, "on"]}'),
    ],
)
def test_update_keeps_the_layout(repo, memories, before, change, after):
    path = repo.note("a", f"---\n{before}\n---\nText.")
    memories.update("a", **change)
    assert path.read_text() == f"---\n{after}\n---\nText."


def test_reading_changes_nothing(repo, memories):
    repo.note("a", "Text.")
    repo.commit()
    memories.get("a"), memories.search("text"), memories.list(), memories.scan(), memories.check()
    assert repo.git("status", "--porcelain", "--ignored") == ""


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(value=st.text(), items=st.lists(st.text(), max_size=3))
def test_any_field_value_reads_back_and_leaves_other_lines_alone(repo, memories, value, items):
    path = repo.note("a", "---\n# top\none: 1\nmid: 'x'\ntwo:\n  - y\nend: z\n---\nText.\n")
    fields = memories.update("a", fields={"one": value, "two": items}).fields
    assert fields == {"one": value, "mid": "x", "two": items, "end": "z"}
    assert {"# top", "mid: 'x'", "end: z", "Text."} <= set(path.read_text().split("\n"))


def test_toml_header_is_read_and_stays_toml(repo, memories):
    before = '+++\n# Ours.\nTitle = "Pool"\ntags = ["db"]\nimportance = 2 # Low.\n'
    before += "created = 2026-01-02\n\n[extra]\na = 1\n+++\nText.\n"
    path = repo.note("a", before)
    read = memories.get("a")
    assert (read.title, read.tags, read.importance, str(read.created)) == ("Pool", ["db"], 2, "2026-01-02")
    assert (read.fields, read.content) == ({"extra": {"a": "1"}}, "Text.")
    memories.update("a", importance=5, status="stale")
    assert sorted(diff(before, path.read_text())) == [
        "+importance = 5 # Low.",
        '+status = "stale"',
        "-importance = 2 # Low.",
    ]
    assert memories.update("a", append="See README.md.").freshness == "changed"
    assert memories.get("a").fields == read.fields


@pytest.mark.parametrize(
    "line",
    [
        "created: {{date}}",
        "title: {{title}}",
        "created: {{date:YYYY-MM-DD}} {{time}}  # filled in by the editor",
        "created: <% tp.date.now() %>",
        'created: "<% tp.date.now("YYYY: MM") %>"\nexpires: {{ .Date }}',
        "tags: [{{tag}}]",
        "tags: [db, {{tag}},\n  ${other}]",
        "tags:\n  - {{tag}}\n  - db",
        "related: [[{{date}}]]",
        "meta:\n  by: {{author}}\n  at: {place: {{place}}}",
        "{{name}}: {{value}}\n{{other}}: {{{raw}}}",
        "{{#if draft}}\ndraft: true\n{{/if}}",
    ],
)
def test_unfilled_placeholder_is_at_most_a_bad_value(repo, memories, line):
    before = f"---\nimportance: 2\n{line}\nstatus: active\n---\nWe use Postgres.\n"
    path = repo.note("a", before)
    assert (memories.get("a").freshness, memories.get("a").importance) == ("fresh", 2)
    assert not any(problem.unreadable for problem in memories.check().problems)
    memories.update("a", importance=5, status="stale")
    assert path.read_text() == before.replace(": 2\n", ": 5\n").replace("active", "stale")


def test_placeholder_is_reported_as_typed_and_can_be_replaced(repo, memories):
    path = repo.note("a", "---\ncreated: {{date}}\nupdated: {{date}}  # auto\ntags:\n  - {{tag}}\n---\nText.\n")
    assert [(p.line, "not '{{date}}'" in p.detail) for p in memories.check().problems] == [(2, True), (3, True)]
    memories.update("a", title='Write {{ "x" }}', tags=["{{tag}}", "db"])
    kept = f"---\ncreated: {{{{date}}}}\nupdated: {date.today()}  # auto\ntags:\n  - {{{{tag}}}}\n  - db\n"
    assert path.read_text().startswith(kept)
    assert memories.get("a").title == 'Write {{ "x" }}'


def test_placeholder_in_a_toml_header_is_at_most_a_bad_value(repo, memories):
    before = '+++\ncreated = {{ .Date }}\ntitle = "{{ f "-" }}"\ntags = ["db", {{tag}}]\nimportance = 2\n+++\nText.\n'
    path = repo.note("a", before)
    assert memories.update("a", importance=5).title == '{{ f "-" }}'
    assert path.read_text() == before.replace("= 2", "= 5")


def test_memories_from_one_template_do_not_supersede_each_other(repo, memories):
    for name, day in (("a", "2024-01-01"), ("b", "2025-01-01")):
        repo.note(name, f"---\nkey: {{{{key}}}}\ncreated: {day}\n---\nText {name}.\n")
    assert [memory.state for memory in memories.list().memories] == ["active", "active"]


def test_check_tells_of_an_unreadable_file_once(repo):
    repo.note("a", "---\ntitle: A\n---\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    [line] = [line for line in cli("check", code=1).stdout.splitlines() if "conflict markers" in line]
    assert "a.md:5" in line
