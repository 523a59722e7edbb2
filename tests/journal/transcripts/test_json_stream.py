"""Parsing JSON of any size in bounded memory."""

import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdmem.journal.transcripts import json_stream
from tests.journal.transcripts.support import (
    imported,
    texts,
)


@pytest.mark.slow
def test_huge_lines_are_read_in_little_memory(repo, claude):
    claude.prompt(paste := 'é "quoted" \\ word ' * 100_000)
    claude.run("make", 2, "First line\n" + "bulk\n" * 6_000_000)
    claude.add(claude.line("user", [0] * 2_000_000))
    claude.say("Done.")
    imported("--dry-run")  # Loads the modules, which are not what is measured.

    tracemalloc.start()
    report = imported()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 20_000_000 < claude.path.stat().st_size / 2
    prompt, command, answer = texts(repo)
    assert prompt == paste[:12_000] + json_stream.CUT
    assert command.startswith("make\n\nFirst line\nbulk")
    assert (answer, report["unreadable"]) == ("Done.", 1)


_VALUES = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3), max_leaves=6)


@pytest.mark.slow
@settings(deadline=None, database=None)
@given(st.lists(_VALUES, max_size=4), _VALUES, st.integers(1, 9), st.booleans())
def test_json_reads_the_same_however_it_is_split(messages, last, size, escaped):
    data = json.dumps(whole := {"messages": messages, "last": last}, ensure_ascii=escaped).encode()
    chunks = [data[at : at + size] for at in range(0, len(data), size)]

    assert json_stream.parsed_from_chunks(chunks) == whole
    assert list(json_stream.members(chunks, "messages")) == [*(("messages", each) for each in messages), ("last", last)]


@pytest.mark.parametrize("cut", range(1, 25))
def test_number_may_be_cut_anywhere_between_chunks(cut):
    data = b'{"a":1.5e+3,"b":-12.25}\n'
    assert dict(json_stream.members([data[:cut], data[cut:]], "messages")) == {"a": 1500, "b": -12.25}
