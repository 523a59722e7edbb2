"""What must hold for any header, any text and any order of events."""

import json
import os
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from mdmem import Conflict, InvalidInput, Memories, NotFound
from mdmem.editing.merge.driver import merge
from mdmem.journal import entries
from mdmem.store import header, memory_file
from mdmem.store.scalars import as_read
from mdmem.syntax import secrets
from tests.support import private_folder, slugs, write

pytestmark = pytest.mark.slow

# MDMEM_EXAMPLES=20 looks twenty times as long.
EFFORT = int(os.environ.get("MDMEM_EXAMPLES", "1"))


def examples(number, **more):
    quiet = dict(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    return settings(max_examples=number * EFFORT, **quiet, **more)


def made_of(*pieces, most=12):
    """Random characters alone would hardly ever spell what a parser looks for."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=most).map("".join)


@pytest.fixture
def fresh(tmp_path):
    """Gives a new project each time, since one test runs many examples."""
    return lambda: Path(tempfile.mkdtemp(dir=tmp_path.resolve()))


YAML_VALUES = [
    *("", " plain words", " 'it''s'", ' "a \\" # b"', " é😀", "\tx", " ~", " !!str 12", " &name x", " a: b", " *.py"),
    *(" []", " [a, b]", " [a,\n  b]", " [\n  a,\n  'b',\n  ]", " {a: 1}", " {a: [1,\n  2]}", "\n  [a, b]"),
    *(" one\n  two", "\n  below", " 'one\n\n  two'", ' "one\\\n  two"'),
    *("\n- a\n- b", "\n    -   a\n\n    -   b", "\n  - a\n  -", "\n  -\n    a", "\n  - a: 1\n    b:", "\n  - - a"),
    *("\n  a:\n    b: 1", "\n  a: |\n    x", "\n  - >\n    x", "\n\t- a\n\t- b", "\n  - a\n  - a", "\n  - *.py"),
    *(" |\n  one\n   two", " >-\n  one\n\n  two", " |+\n  kept\n", " |", " |2\n    deep", " |\n  a # text"),
]
TOML_VALUES = [
    *('"words"', "'a # b'", "12", "1e3", "true", "2026-01-02", "2026-01-02T03:04:05Z", "[]", '["a", "b"]'),
    *('[\n  "a",\n  "b",\n]', "{a = 1}", '"""\none\nk0 = 2\n"""', "'''é😀'''"),
]
TEXT = made_of("a", "b", " ", "\n", "\r\n", ": ", " #", "'", '"', "---", "+++", "[", "\\", "\x85", "\u2028", most=4)
VALUES = st.one_of(
    st.none(),
    TEXT,
    st.integers(-5, 5),
    st.lists(st.sampled_from("abc") | TEXT, max_size=3),
    st.dictionaries(TEXT, TEXT, max_size=2),
)


@st.composite
def headers(draw):
    """Its fence, and its lines in groups: a key's own, or with None those that belong to no key."""
    is_toml = draw(st.sampled_from([False, False, True]))
    indent, groups = draw(st.sampled_from(["", "", "", "  "])), []
    for number in range(draw(st.integers(0, 4))):
        groups.append((None, draw(st.sampled_from(["", "", "\n", f"# note {number}\n", f"\n# note {number}\n\n"]))))
        name = draw(st.sampled_from(["{}", "{}", '"{}"', "'{}'", "{} "])).format(key := f"k{number}")
        value = draw(st.sampled_from(TOML_VALUES if is_toml else YAML_VALUES))
        lines = f"{name}{'= ' if is_toml else ':'}{value}".split("\n")
        if draw(st.booleans()):
            can_precede = not is_toml and (not lines[0].partition(":")[2] or value[1] in "|>")
            lines[0 if can_precede else -1] += f"  # remark {number}"
        groups.append((key, "".join(f"{line and indent}{line}\n" for line in lines)))
    ends = ["", "# end\n", "\n", "\n[table]\nk1 = 1\n" if is_toml else f"{indent}last: 1\n...\n"]
    return "+++\n" if is_toml else "---\n", [*groups, (None, draw(st.sampled_from(ends)))]


@examples(300)
@given(
    drawn=headers(),
    changes=st.dictionaries(st.sampled_from(["k0", "k1", "k2", "new"]), VALUES, min_size=1, max_size=2),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_update_changes_only_its_own_lines(repo, memories, drawn, changes, newline):
    fence, groups = drawn
    before = f"{fence}{''.join(lines for _, lines in groups)}{fence}Text.\n"
    path = repo.note("a", before.replace("\n", newline))
    old = memory_file.load("project", "a", path.read_bytes()).record
    assert old.readable, old.flaws

    fields = memories.update("a", fields=changes).fields

    assert fields == {key: as_read(value) for key, value in (old.fields | changes).items() if value is not None}
    after = path.read_bytes().decode()
    assert after.count("\n") == after.count(newline)
    rest = after = after.replace(newline, "\n")
    for lines in (fence, *(lines for key, lines in groups if key not in changes), f"{fence}Text.\n"):
        for piece in [lines] if lines.lstrip(" \"'").startswith("k") else lines.splitlines(keepends=True):
            assert piece in rest
            rest = rest.partition(piece)[2]
    kept = [key for key, lines in groups if "# remark" in lines and changes.get(key, "") is not None]
    assert all(f"# remark {key[1:]}" in after for key in kept)


MARKDOWN = made_of(
    *("\n", "\n\n", "\r\n", "\r", "\t", "    ", "---\n", "+++\n", "title: x\n", "# ", "```", "`a.py`", "[[a]]", "word"),
    *("\ufeff", "\0", "\x85", "\u2028", "\xa0", "\x1b[0m", "<<<<<<< a\n", "=======\n", "password", "<!--", "\\"),
)


def as_stored(text):
    """The documented losses: CRLF becomes LF, and blank lines and trailing space around the text go."""
    while "\r\n" in text:
        text = text.replace("\r\n", "\n")
    lines = text.rstrip().split("\n")
    return "\n".join(lines[next((at for at, line in enumerate(lines) if line.strip(" \t")), 0) :])


@examples(100)
@given(title=made_of("a", ": ", " #", "'", '"', "[", "- ", "null", most=4), text=MARKDOWN, more=MARKDOWN)
def test_text_without_a_secret_survives(fresh, title, text, more):
    assume(title.strip() and len(title.splitlines()) == 1 and text.strip() and more.strip())
    assume(not any(secrets.holds_one(each) for each in (title, text, more)))
    root = fresh()
    try:
        Memories(root).store(title, text, slug="a")
        got = Memories(root).get("a")
        assert (got.title, got.content) == (title.strip(), as_stored(text))
        Memories(root).update("a", append=more)
        assert Memories(root).get("a").content == f"{as_stored(text)}\n\n{as_stored(more)}"
    except InvalidInput as error:
        refusal = str(error)
    else:
        return
    assert "conflict markers" in refusal
    assert "<<<<<<< " in text + more


@examples(200)
@given(st.lists(made_of("\n", "\r", "\\", "## ", "## 2026-05-01T10:00:00+00:00 user", " id=1", " "), max_size=4))
def test_journal_entries_keep_their_text(texts):
    written = [entries.Entry("2026-05-01T09:00:00+00:00", "agent", text.strip()) for text in texts]
    read = [entry._replace(id="") for entry, _, _ in entries.parsed("".join(map(entries.written, written)), "day")]
    assert read == written


WORDS = ["walrus", "pelican", "gecko", "marmot"]
SLUGS, WORD = st.sampled_from(["a", "b", "c", "sub/d"]), st.sampled_from(WORDS)


@dataclass(frozen=True)
class Note:
    words: tuple[str, ...]
    tag: str = "red"
    status: str = "active"

    @property
    def text(self):
        return "\n\n".join(self.words)


class Store(RuleBasedStateMachine):
    """`notes` is all that the store should hold. Two instances take turns, as two processes would."""

    def __init__(self, root, cache):
        super().__init__()
        self.root, self.cache, self.notes = root, cache, {}
        self.memories, self.other = Memories(root), Memories(root)
        self.is_looking = True

    def path(self, slug):
        return self.root / f".openmemory/project/{slug}.md"

    def existing(self, data):
        return data.draw(st.sampled_from(sorted(self.notes)))

    @rule(slug=SLUGS, word=WORD)
    def store(self, slug, word):
        self.memories.store("Note", word, slug=slug, tags="red", overwrite=True)
        self.notes[slug] = Note((word,))

    @precondition(lambda self: self.notes)
    @rule(data=st.data(), word=WORD, how=st.sampled_from(["append", "content", "tags", "archive", "revive", "delete"]))
    def change(self, data, word, how):
        note = self.notes.pop(slug := self.existing(data))
        if how == "delete":
            self.memories.delete(slug, mode="delete")
            return
        arguments, values = {
            "append": (dict(append=word), dict(words=(*note.words, word))),
            "content": (dict(content=word), dict(words=(word,))),
            "tags": (dict(tags="blue"), dict(tag="blue")),
            "archive": (dict(status="archived"),) * 2,
            "revive": (dict(status="active"),) * 2,
        }[how]
        self.memories.update(slug, **arguments)
        self.notes[slug] = replace(note, **values)

    @precondition(lambda self: self.notes)
    @rule(data=st.data(), new=SLUGS, by_hand=st.booleans())
    def rename(self, data, new, by_hand):
        slug = self.existing(data)
        if by_hand:
            self.path(new).parent.mkdir(exist_ok=True)
            self.path(slug).replace(self.path(new))
        elif new in self.notes.keys() - {slug}:
            with pytest.raises(Conflict):
                self.memories.rename(slug, new)
            return
        else:
            self.memories.rename(slug, new)
        self.notes[new] = self.notes.pop(slug)

    @rule(slug=SLUGS, word=WORD, encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
    def write_by_hand(self, slug, word, encoding):
        write(self.path(slug), f"---\r\ntitle: Note\r\nTags: Blue\r\n---\r\n{word}\r\n".encode(encoding))
        self.notes[slug] = Note((word,), "blue")

    @precondition(lambda self: self.notes)
    @rule(data=st.data())
    def edit_in_place_keeping_size_and_time(self, data):
        path = self.path(slug := self.existing(data))
        found, text = path.stat(), path.read_bytes()
        if b"walrus" in text:
            path.write_bytes(text.replace(b"walrus", b"marmot"))
            os.utime(path, ns=(found.st_atime_ns, found.st_mtime_ns))
            words = tuple(word.replace("walrus", "marmot") for word in self.notes[slug].words)
            self.notes[slug] = replace(self.notes[slug], words=words)

    @rule(slug=SLUGS)
    def remove_by_hand(self, slug):
        if "/" in slug:
            shutil.rmtree(self.path(slug).parent, ignore_errors=True)
        self.path(slug).unlink(missing_ok=True)
        self.notes.pop(slug, None)

    @rule(how=st.sampled_from(["swap", "reopen", "lose the cache", "look away"]))
    def go_on(self, how):
        if how == "swap":
            self.memories, self.other = self.other, self.memories
        elif how == "reopen":
            self.memories = Memories(self.root)
        elif how == "lose the cache":
            shutil.rmtree(self.cache, ignore_errors=True)
        else:  # So that the index also meets several changes at once.
            self.is_looking = not self.is_looking

    @invariant()
    def agrees_while_looking(self):
        if self.is_looking:
            self.agrees()

    def agrees(self):
        active = {slug: note for slug, note in self.notes.items() if note.status == "active"}
        for word in WORDS:
            assert sorted(slugs(self.memories.search(word))) == sorted(s for s in active if word in active[s].words)
        blue = sorted(slug for slug, note in self.notes.items() if note.tag == "blue")
        assert sorted(slugs(self.memories.search(" ".join(WORDS), tags="blue", status="all"))) == blue
        assert sorted(slugs(self.memories.list())) == sorted(active)
        for slug, note in self.notes.items():
            assert self.memories.get(slug).content == note.text
        if "a" not in self.notes:
            with pytest.raises(NotFound):
                self.memories.get("a")

    def teardown(self):
        self.agrees()


def test_index_agrees_with_a_plain_model(fresh):
    run_state_machine_as_test(
        lambda: Store(fresh(), private_folder("cache")), settings=examples(15, stateful_step_count=20)
    )


ANCHORS = ["path:a.py", "quote:a.py#=One text", "quote:a.py#=Another", "quote:a.py#f=Arc", "quote:a.py#f=Box"]
SIDES = st.fixed_dictionaries(
    {
        "sentences": st.dictionaries(st.integers(0, 4), st.sampled_from(["edit", "drop", "add"]), max_size=2),
        "fields": st.dictionaries(st.sampled_from(["owner", "team", "new"]), st.none() | TEXT, max_size=2),
        "tags": st.sets(st.sampled_from("abcd")),
        "anchors": st.sets(st.sampled_from(ANCHORS), max_size=1),
        "newline": st.sampled_from(["\n", "\r\n"]),
    }
)
UNCHANGED = {"sentences": {}, "fields": {}, "tags": {"a", "b"}, "anchors": set(), "newline": "\n"}
FIELDS = {"owner": "ann", "team": "web"}


def sentences_of(name, side):
    for number in range(5):
        how = side["sentences"].get(number)
        if how != "drop":
            yield f"Fact {number} by {name}." if how == "edit" else f"Fact {number}."
        if how == "add":
            yield f"More {number} by {name}."


def version(name, side, gaps):
    anchors = [each for each in ANCHORS if each not in side["anchors"]]
    values = FIELDS | side["fields"] | {"tags": sorted(side["tags"]), "anchors": anchors}
    lines = "".join(f"{key}: {escaped(value)}\n" for key, value in values.items() if value is not None)
    text = "".join(gaps[int(each[5])] + each for each in sentences_of(name, side)).lstrip()
    return f"---\n{lines}---\n\n{text}\n".replace("\n", side["newline"]).encode()


def escaped(value):
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(value, ensure_ascii=False))


@examples(200)
@given(ours=SIDES, theirs=SIDES, gaps=st.lists(st.sampled_from([" ", "\n", "\n\n", "\n- "]), min_size=5, max_size=5))
def test_merge_loses_neither_sides_change(ours, theirs, gaps):
    sides = {"base": UNCHANGED, "us": ours, "them": theirs}
    try:
        merged = memory_file.load("project", "a", merge(*(version(name, side, gaps) for name, side in sides.items())))
    except Conflict:
        # Dropping the first sentence also changes the space in front of the next.
        near = any(abs(one - other) <= 2 for one in ours["sentences"] for other in theirs["sentences"])
        assert near or ours["fields"].keys() & theirs["fields"].keys()
        return

    def expected(old, one, other):
        return set(old) & set(one) & set(other) | {*one, *other} - set(old)

    said = [list(sentences_of(name, side)) for name, side in sides.items()]
    found = [each.strip(" \n-") + "." for each in merged.document.content.split(".")[:-1]]
    assert sorted(found) == sorted(expected(*said))
    assert set(merged.record.tags) == expected(*(side["tags"] for side in sides.values()))
    assert set(merged.record.anchors) == set(ANCHORS) - ours["anchors"] - theirs["anchors"]
    values = header.read(merged.document.header).values
    for key, value in (pair for side in (ours, theirs) for pair in side["fields"].items()):
        assert value in (FIELDS.get(key), values.get(key))
