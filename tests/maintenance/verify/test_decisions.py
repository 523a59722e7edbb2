"""Deciding in `mdmem review` on what `mdmem verify` has proposed."""

import pytest

from mdmem import Conflict
from mdmem.api import open_project
from mdmem.consolidation import proposals, state
from mdmem.interface_api import InterfaceMemories
from mdmem.workspace.caller import Caller
from tests.consolidation.support import state_text
from tests.maintenance.verify.support import (
    EXPORT_WITH_REFUNDS,
    NEW_LINE,
    NOTE,
    answer,
    in_doubt,
    waiting,
)
from tests.support import cli, cli_json

pytestmark = pytest.mark.slow


def opened(repo, caller):
    return InterfaceMemories(open_project(repo.root, caller), caller)


@pytest.fixture
def propose(export, endpoint):
    def run(*arguments, **options):
        endpoint.replies = [answer(*arguments, **options)]
        return cli_json("verify")["proposals"]

    return run


def test_correction_is_shown_with_its_evidence_and_applied_with_one_key(memories, propose):
    propose(title="Invoices are exported with commas")
    corrected = NOTE.replace("semicolons", "commas")

    shown = cli("review", stdin="a").stdout

    for words in (NEW_LINE, "Export with commas", f"- {NOTE}", f"+ {corrected}", "+ title: Invoices are exported"):
        assert words in shown
    [memory] = memories.list().memories
    assert (memory.title, memories.get("export").content) == ("Invoices are exported with commas", corrected)
    assert (waiting(), in_doubt()) == ([], [])
    cli("restore", "export")
    assert memories.get("export").content == NOTE


def test_confirmed_memory_stays_quiet_until_its_code_changes_again(repo, memories, endpoint, propose):
    propose("holds")
    assert "A model proposes to confirm it" in cli("review", stdin="a").stdout
    assert memories.get("export").content == NOTE

    repo.commit({"other.py": "x = 1\n"})
    assert cli("verify").stdout == "Nothing needs verifying.\n"
    assert len(endpoint.requests) == 1

    repo.commit({"export.py": EXPORT_WITH_REFUNDS}, "Export refunds too")
    [memory] = cli_json("verify", "--no-model")["memories"]
    assert [commit["subject"] for commit in memory["changes"][0]["commits"]] == ["Export refunds too"]


def test_obsolete_memory_is_archived(memories, propose):
    propose("obsolete")
    cli("review", "--only", "proposed", stdin="a")
    assert (memories.get("export").status, in_doubt()) == ("archived", [])


def test_rejected_correction_does_not_come_back(repo, export, endpoint, propose):
    before = export.read_bytes()
    propose()
    cli("review", stdin="r")
    assert (propose(), len(endpoint.requests)) == ([], 1)

    repo.commit({"export.py": EXPORT_WITH_REFUNDS})
    assert propose(line='-    return write_csv(kept, delimiter=";")') == []
    endpoint.replies = [answer(edits=[{"find": "semicolons", "replace": "a comma"}])]
    assert cli_json("verify", "--again")["proposals"] == []
    assert (len(endpoint.requests), export.read_bytes()) == (3, before)


@pytest.mark.parametrize("verdict", ["wrong", "holds", "obsolete"])
@pytest.mark.parametrize("what", ["memory", "code"])
def test_proposal_lapses_when_the_memory_or_its_code_changes(repo, export, propose, verdict, what):
    propose(verdict)
    memories = opened(repo, Caller())
    [shown] = memories.proposed_updates(None)
    if what == "memory":
        memories.update("export", tags=["billing"])
    else:
        repo.write({"export.py": EXPORT_WITH_REFUNDS})
    before = export.read_bytes()

    with pytest.raises(Conflict, match="has changed since this was proposed"):
        memories.accept_update(shown.proposal)
    assert (waiting(), export.read_bytes()) == ([], before)


def test_proposal_is_not_offered_in_another_worktree(repo, propose, tmp_path):
    propose()
    repo.git("worktree", "add", tmp_path / "other")
    assert cli_json("review", "--project", tmp_path / "other")["updates"] == []
    assert len(waiting()) == 1


def test_consolidation_neither_applies_nor_sees_a_proposed_update(repo, memories, export, propose):
    before = export.read_bytes()
    propose()

    result = cli_json("consolidate", "--apply")

    assert (result["accepted"], result["problems"], proposals.waiting(repo.root)) == ([], [], [])
    # In this folder, version 0.1.0 forgets text in every file, and takes those that end in .json for new memories.
    assert [file.suffix for file in (state.folder(repo.root) / "waiting").iterdir()] == [".update"]
    assert (export.read_bytes(), memories.list().total, len(waiting())) == (before, 1, 1)


def test_directive_is_changed_only_at_a_terminal(repo, memories, propose):
    memories.update("export", type="directive")
    propose()
    assert "at a terminal" in cli("review", stdin="a").stderr
    assert memories.get("export").content == NOTE

    person = opened(repo, Caller(at_terminal=True))
    person.accept_update(person.proposed_updates(None)[0].proposal)
    assert "commas" in memories.get("export").content


def test_forget_reaches_a_proposal_and_later_answers(repo, propose):
    propose(reason="Bluebird asked for commas.")
    cli("forget", "Bluebird", "--apply")
    assert "Bluebird" not in state_text(repo)

    assert len(propose(reason="Bluebird asked for commas.")) == 1
    assert "Bluebird" not in state_text(repo)


def test_damaged_proposal_is_asked_for_again(repo, propose):
    propose()
    [file] = state.folder(repo.root).glob("waiting/*")
    file.write_text('{"edits": 5}')
    assert waiting() == []
    assert propose() == waiting() != []


def test_correction_keeps_a_files_line_ends(export, propose):
    export.write_bytes(export.read_bytes().replace(b". Its", b".\nIts").replace(b"\n", b"\r\n"))
    propose(edits=[{"find": "rows.\nIts CSV has semicolons", "replace": "rows.\nIts CSV has commas"}])
    cli("review", stdin="a")
    assert b"rows.\r\nIts CSV has commas" in export.read_bytes()
