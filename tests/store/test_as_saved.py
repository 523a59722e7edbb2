"""Files as people and their editors save them give what a clean file gives, or a message that names the cause."""

import json
import re
from datetime import date

import pytest

from mdmem import MdmemError, Memories
from tests.support import CHECKOUT, Agent, cli, cli_json, private_folder, slugs, write

pytestmark = pytest.mark.slow

BODY = "Forcing a push cost Zoë a week, see [[other]] and src/gone.py."
CLEAN = f"""---
title: No force in the café
type: directive
tags: [git, safety]
importance: 4
created: 2026-05-14
when: "Bash(git push --force*)"
action: warn
anchors: ["path:src/gone.py"]
---

{BODY}
"""
TOML = re.sub(r"(?m)^(\w+): (?=[a-zN])(.*)", r'\1: "\2"', CLEAN).replace("git, safety", '"git", "safety"')
TOML = re.sub(r"(?m)^(\w+):", r"\1 =", TOML).replace("---", "+++")

ENCODINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "notepad-unicode": lambda text: f"\ufeff{text}".replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "unmarked-le": lambda text: text.encode("utf-16-le"),
    "unmarked-be": lambda text: text.encode("utf-16-be"),
    "blank-lines": lambda text: f"\n \n{text}\n\n".encode(),
    "trailing-space": lambda text: re.sub(r"(?<!\.)\n", " \n", text).encode(),
    "no-last-line-end": lambda text: text.rstrip().encode(),
}
SPELLINGS = {
    "two-boms": f"\ufeff\ufeff{CLEAN}",
    "indented-rule": f" {CLEAN}",
    "title-case": re.sub(r"(?m)^\w+:", lambda key: key[0].title(), CLEAN),
    "upper-case": re.sub(r"(?m)^\w+:|directive|safety|warn|Bash", lambda word: word[0].upper(), CLEAN),
    "tags-with-commas": CLEAN.replace("[git, safety]", "git, safety"),
    "tags-in-quotes": CLEAN.replace("[git, safety]", '"git; safety"'),
    "tags-with-hashes": CLEAN.replace("[git, safety]", "#git #safety"),
    "tabs-after-colons": CLEAN.replace(": ", ":\t"),
    "tab-indents": CLEAN.replace(" [git, safety]", "\n\t- git\n\t- safety"),
    "mixed-indents": CLEAN.replace(" [git, safety]", "\n \t- git\n\xa0\xa0- safety"),
    "indented-header": re.sub(r"(?m)^(?=\w+:)", "  ", CLEAN),
    "no-break-spaces": CLEAN.replace(": ", ":\xa0").replace("---", "---\xa0"),
    "toml": TOML,
    "toml-from-windows": "\ufeff\r\n" + TOML.replace("\n", "\r\n").replace("title", "Title"),
}
FORMS = {name: save(CLEAN) for name, save in ENCODINGS.items()} | {k: text.encode() for k, text in SPELLINGS.items()}
FORMS["utf-32"] = CLEAN.encode("utf-32")


def each_of(cases):
    return pytest.mark.parametrize("form", cases.values(), ids=cases)


def assert_is_read_as_meant(memory):
    assert (memory.title, memory.type, memory.tags) == ("No force in the café", "directive", ["git", "safety"])
    assert (memory.importance, memory.created) == (4, date(2026, 5, 14))


def assert_works(repo, slug):
    repo.note("other", "Text.")
    memories = Memories(repo.root)
    assert_is_read_as_meant(memories.get(slug))
    assert memories.get(slug).content == BODY
    assert slugs(memories.search("zoë", tags="safety")) == [slug]
    assert "No force in the café" in cli("get", "other").stdout  # As a backlink.
    assert "No force in the café" in Agent(repo.root).after("Bash", command="git push --force")


@each_of(FORMS)
def test_memory_works_and_keeps_its_form(repo, memories, form):
    path = repo.note("a", form)
    assert_works(repo, "a")
    assert memories.check().problems == []
    assert memories.get("a").freshness == "broken"
    assert memories.update("a", importance=5).importance == 5
    lines = zip(form.split(b"\n"), path.read_bytes().split(b"\n"), strict=True)
    assert sum(old != new for old, new in lines) == 1
    assert memories.update("a", append="日本語 too.").content.split() == f"{BODY} 日本語 too.".split()


@pytest.mark.parametrize("name", ["No Force", "🚫 force", "ops 👩‍💻/cafe\u0301", "v1.2 (draft) #3", "no\xa0force"])
def test_any_file_name_will_do(repo, memories, name):
    path = repo.note(name, CLEAN)
    assert_works(repo, name)
    assert memories.update(name, importance=5).path == path
    repo.note("linking", f"See [[{name.replace('#', '').upper()}]].")
    assert memories.check().problems == []


@pytest.mark.parametrize(
    "saved",
    [CLEAN.encode("latin-1"), CLEAN.encode("mac-roman"), CLEAN.encode().replace("é".encode(), b"\xe9")],
    ids=["latin-1", "mac-roman", "mixed"],
)
def test_invalid_unicode_is_read_as_far_as_it_can_be_but_reported_and_never_written(repo, memories, saved):
    path = repo.note("a", saved)
    repo.note("other", "Text.")
    memory = memories.get("a")
    assert (memory.title, memory.type, memory.tags) == ("No force in the caf\ufffd", "directive", ["git", "safety"])
    assert memory.content.startswith("Forcing a push cost Zo")
    assert slugs(memories.search("forcing", tags="safety")) == ["a"]
    assert "No force in the caf" in cli("get", "other").stdout  # As a backlink.
    assert "No force in the caf" in Agent(repo.root).after("Bash", command="git push --force")
    [problem] = memories.check().problems
    assert (problem.line, problem.unreadable) == (2, True)
    with pytest.raises(MdmemError, match=r"a\.md:2: byte 0x.. is not UTF-8; save the file as UTF-8"):
        memories.update("a", importance=5)
    assert path.read_bytes() == saved


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("Привет, мир".encode("cp1251"), "is not UTF-8; save"),
        ("Zoë ".encode() + b"caf\xe9", "is not UTF-8; save"),
        ("Привет, мир".encode("utf-16-le"), "UTF-16 without a byte order mark"),
        ("Text.".encode("utf-16")[:-1], "is not UTF-16-LE; save"),
        (CLEAN.replace("\n", "\r").encode(), "CR alone"),
        (TOML.replace("\n", "\r").encode(), "CR alone"),
        (b"+++\n# Ours.\ntitle = 'A'\n\nText.", "never closed"),
    ],
    ids=["cyrillic", "mixed", "unmarked", "cut-short", "cr", "toml-cr", "unclosed"],
)
def test_what_cannot_be_told_is_named(repo, memories, saved, cause):
    repo.note("a", saved)
    [problem] = memories.check().problems
    assert cause in problem.detail


@pytest.mark.parametrize(
    "spelled",
    [
        *("2026/5/14", "2026.05.14", "20260514", "20260514T083107Z", "2026-05-14 08:31 +0200", "2026年5月14日"),
        *("14.05.2026", "14. 5. 2026", "5/14/2026", "5/14/2026, 8:31:07 AM", "14-May-2026", "14MAY2026", "2026-May-14"),
        *("May 14th, 2026", "14th of May 2026", "Thursday, May 14, 2026 at 8:31 pm", "Thu, 14 May 2026 08:31:07 GMT"),
    ],
)
def test_date_in_another_spelling(repo, memories, spelled):
    repo.note("a", f"---\nCreated: {spelled}\nExpires: NULL\n---\nText.")
    assert memories.get("a").created == date(2026, 5, 14)
    assert memories.check().problems == []


@pytest.mark.parametrize("spelled", ["04/05/2026", "14/05/26", "May 2026", "2026-02-30", "2026514", "4 or 5 May 2026"])
def test_date_that_is_in_doubt_is_named(repo, memories, spelled):
    repo.note("a", f"---\ncreated: {spelled}\n---\nText.")
    [problem] = memories.check().problems
    assert (problem.line, memories.get("a").created) == (2, None)
    assert spelled in problem.detail


@pytest.mark.parametrize("text", ["On call\n=======\n\nRing.", "\ufeff# On call\r\nRing.", "# On call\rRing."])
def test_heading_in_another_style_is_the_title(repo, memories, text):
    repo.note("a", text)
    assert memories.get("a").title == "On call"


SETTINGS = '# For the café.\nstale_age_days = 30\njournal = "actions"\n'
SETTINGS_FORMS = {name: save(SETTINGS) for name, save in ENCODINGS.items()} | {
    "upper-case": SETTINGS.upper(),
    "camel-case": SETTINGS.replace("stale_age_days", "staleAgeDays"),
    "hyphens": SETTINGS.replace("_", "-"),
    "tabs": SETTINGS.replace(" ", "\t"),
    "quoted-number": SETTINGS.replace("30", '"30"'),
    "decimal-point": SETTINGS.replace("30", "30.0"),
}


def settings():
    shown = cli_json("config")
    assert shown["problems"] == []
    return [row["value"] for row in shown["settings"] if row["key"] in ("stale_age_days", "journal")]


@pytest.fixture(params=["user", "project"])
def settings_file(request, repo):
    """Its path, and the options that make `mdmem config` write it."""
    if request.param == "user":
        return private_folder("config") / "config.toml", []
    return repo.root / ".openmemory/config.toml", ["--shared"]


@each_of(SETTINGS_FORMS)
def test_settings_are_read_and_can_be_changed(settings_file, form):
    path, options = settings_file
    write(path, form)
    assert settings() == [30, "actions"]
    cli("config", "stale_age_days", "45", *options)
    cli("config", "journal", "OFF", *options)
    assert settings() == [45, "off"]


@pytest.mark.parametrize(
    ("saved", "line", "cause"),
    [
        (SETTINGS.encode("latin-1"), 1, "is not UTF-8; save"),
        (SETTINGS.replace('"', ""), 3, "not valid TOML"),
        (SETTINGS + "Stale_Age_Days = 5\n", 4, "a second time"),
    ],
    ids=["latin-1", "unquoted", "twice"],
)
def test_settings_in_doubt_are_named(settings_file, saved, line, cause):
    write(settings_file[0], saved)
    [problem] = cli_json("config")["problems"]
    assert problem["line"] == line
    assert cause in problem["detail"]


@each_of(FORMS)
@pytest.mark.parametrize("source", ["markdown", "claude-memory"])
def test_note_is_imported(memories, tmp_path, source, form):
    write(tmp_path / "notes/🚫 No force.md", form)
    assert memories.import_from(source, tmp_path / "notes").problems == []
    [slug] = slugs(memories.list())
    assert_is_read_as_meant(memories.get(slug))
    assert memories.get(slug).content == BODY


LINES = {
    "mcp-memory": {"type": "entity", "name": "Zoë", "entityType": "person", "observations": ["Runs the café."]},
    "jsonl": {"scope": "project", "slug": "zoë", "file": "- Runs the café.\n"},
}


@each_of(ENCODINGS)
@pytest.mark.parametrize("source", LINES)
def test_json_lines_are_imported(memories, tmp_path, source, form):
    path = write(tmp_path / "saved 📦.jsonl", form(json.dumps(LINES[source], ensure_ascii=False) + "\n"))
    assert memories.import_from(source, path).problems == []
    assert memories.get("zoë").content == "- Runs the café."


@pytest.mark.parametrize("source", ["markdown", "claude-memory", *LINES])
def test_import_stores_no_guess_at_latin_1(memories, tmp_path, source):
    text = json.dumps(LINES[source], ensure_ascii=False) if source in LINES else CLEAN
    [problem] = memories.import_from(source, write(tmp_path / "a.md", text.encode("latin-1"))).problems
    assert "is not UTF-8; save" in problem.detail
    assert slugs(memories.list()) == []


@each_of(ENCODINGS)
@pytest.mark.parametrize("name", ["claude-code.jsonl", "codex.jsonl", "gemini.jsonl", "opencode.json"])
def test_transcript_is_imported(memories, tmp_path, name, form):
    sample = CHECKOUT / "tests/journal/transcripts" / name
    path = write(tmp_path / name, saved := form(sample.read_text(encoding="utf-8")))
    if b"\0" in saved and name.endswith(".jsonl"):
        with pytest.raises(MdmemError, match=r"UTF-16.*save it as UTF-8"):
            memories.import_transcripts(path)
    else:
        expected = memories.import_transcripts(sample, dry_run=True).added
        report = memories.import_transcripts(path)
        assert (report.added, report.unreadable, report.problems) == (expected, 0, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_setting_a_value_keeps_the_files_form(encoding):
    path = write(private_folder("config") / "config.toml", "\ufeff# Mine.\r\nrecall_count = 1\r\n".encode(encoding))
    cli_json("config", "stale_age_days", "9")
    assert path.read_bytes().decode(encoding) == "\ufeff# Mine.\r\nrecall_count = 1\r\nstale_age_days = 9\r\n"


def test_upper_case_extension_is_reported(repo, memories):
    write(repo.store / "NOTE.MD", "Text.")
    assert "lower case" in memories.check().problems[0].detail
