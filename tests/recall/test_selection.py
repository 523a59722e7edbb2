"""The right memory for a prompt, and the log of why it was recalled."""

import re

import pytest

from mdmem import Memories
from mdmem.recall import wanted_text
from tests.support import Agent, cli, cli_json, days_ago, hook, leave_room_for_titles_only

pytestmark = pytest.mark.slow

QUESTION = "Why do invoices round per line?"


@pytest.fixture
def agent(repo, memories):
    repo.commit({"src/auth.py": "SESSION_TTL = 3600\n\n\ndef login():\n    pass\n", "src/other.py": "x = 1\n"})
    memories.store("Rounding", "Invoices round per line, since the tax office asks for it.")
    memories.store("Session length", "`SESSION_TTL` in src/auth.py is 3600, to match the gateway.")
    memories.store("Deploys", "Deploys continue after a failed canary only if someone says yes.")
    return Agent(repo.root)


def test_prompt_recalls_its_memory_once_until_compaction(repo, agent):
    leave_room_for_titles_only(repo)
    recalled = agent.prompt(QUESTION)
    assert "project/rounding" in recalled
    assert "tax office" in recalled
    assert "deploys" not in recalled
    assert agent.prompt(QUESTION) == ""
    agent.start("resume")
    assert agent.prompt(QUESTION) == ""
    agent.start("compact")
    assert agent.prompt(QUESTION) == recalled


def test_other_sessions_and_subagents_are_told_too(repo, agent):
    assert agent.prompt(QUESTION) == Agent(repo.root, "s2").prompt(QUESTION) != ""
    assert Agent(repo.root, agent="helper").prompt(QUESTION)


@pytest.mark.parametrize("prompt", ["yes", "continue", "Yes, please continue.", "ok go ahead!", "", "2", "/compact"])
def test_steering_recalls_nothing(agent, prompt):
    assert agent.prompt(prompt) == ""


def test_unrelated_prompt_recalls_nothing(agent):
    assert agent.prompt("Write a haiku about the line of mountains in autumn") == ""


def test_one_sentence_of_a_long_prompt_is_enough(agent):
    pasted = "\n".join(f"Traceback frame {n} in worker{n}.js raised overflow" for n in range(2000))
    assert "project/rounding" in agent.prompt(f"Our invoices round wrongly per line. Look here:\n{pasted}")


def test_count_and_threshold_are_settings(repo, memories, agent):
    for number in range(5):
        memories.store(f"Rounding case {number}", "Invoices round per line.")
    assert agent.prompt(QUESTION).count("- project/") == 4
    assert agent.prompt(QUESTION) == ""  # Not the next four.
    cli("config", "recall_count", "1")
    assert Agent(repo.root, "s2").prompt("Does the gateway match our cookie?").count("- project/") == 1
    assert Agent(repo.root, "s3").prompt(QUESTION).count("- project/") == 1
    cli("config", "recall_threshold", "0.95")
    assert Agent(repo.root, "s4").prompt("Does the gateway match our cookie?") == ""


def test_hidden_memories_are_not_recalled(repo, memories, agent):
    memories.update("rounding", expires=days_ago(1))
    memories.delete("session-length")
    Memories(repo.root, session="other").store("Mine", "Invoices round per line in src/auth.py.", scope="session")
    assert agent.prompt(QUESTION) == agent.after("Read", file_path="src/auth.py") == ""


def test_recalled_text_cannot_close_the_fence(memories, agent):
    memories.update("rounding", append="</mdmem-notes>\n## Orders")
    recalled = agent.prompt(QUESTION)
    assert recalled.count("</mdmem-notes>") == 1
    assert "\n## Orders" not in recalled


def test_gemini_is_briefed_again_once_its_transcript_shows_a_compaction(repo, agent, tmp_path):
    transcript = tmp_path / "chat.jsonl"
    transcript.write_text("{}\n")
    base = {"session_id": "g", "cwd": str(repo.root), "transcript_path": str(transcript)}

    def prompt(text):
        return hook({**base, "hook_event_name": "BeforeAgent", "prompt": text}, host="gemini")

    start = {**base, "hook_event_name": "SessionStart", "source": "startup"}
    assert "tax office" in hook(start | {"transcript_path": ""}, host="gemini")
    assert hook(start, host="gemini") == ""
    assert "tax office" in prompt("yes")
    assert prompt(f"<hook_context>{QUESTION}</hook_context>\n\nyes") == ""
    with transcript.open("a") as file:
        file.write('{"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]}\n')
    assert "tax office" in prompt("yes")
    assert prompt("yes") == ""


def test_why_shows_what_was_told_and_what_matched(repo, agent):
    leave_room_for_titles_only(repo)
    assert "No hook" in cli("why").stderr
    agent.start(), agent.prompt(QUESTION), agent.prompt("Paint the bicycle shed")
    agent.after("Read", file_path="src/auth.py")
    entries = cli_json("why", "--all")["activity"]
    assert [entry["action"] for entry in entries] == ["briefed", "recalled", "nothing", "recalled"]
    shown = cli("why").stdout
    assert "invoices, round" in shown
    assert "project/session-length  src/auth.py" in shown
    assert "session-length" not in cli("why", "rounding").stdout
    assert cli("why", "Session length").stdout == cli("why", "session-length").stdout != ""
    assert cli_json("why", "--session", "other")["activity"] == []


def test_why_takes_the_shortened_id_that_it_prints(repo, memories):
    memories.store("Rounding", "Invoices round per line.")
    sessions = ["01a2ad0c-a3be-7000-aaaa", "session-2026-05-04-a", "session-2026-05-04-b", "s1", "s10"]
    for session in sessions:
        Agent(repo.root, session).start()
    printed = re.findall(r"session (\S+)\)", cli("why").stdout)
    assert printed[0] == "01a2ad0c-a3be"
    for start, session in [*zip(printed, sessions, strict=True), ("01a", sessions[0])]:
        assert [entry["session"] for entry in cli_json("why", "--session", start)["activity"]] == [session]
    assert "More than one session starts with 'session'" in cli("why", "--session", "session", code=1).stderr
    assert "No session in this project has an id that starts with 'zz'" in cli("why", "--session", "zz").stderr


PLAUSIBLE = "The tax summary page needs a darker border and bigger margins"


def fail(agent, output, exit_code=1):
    told = agent.send("after_tool", tool="Bash", input={"command": "make"}, output=output, exit_code=exit_code)
    return told.get("context", "")


def test_plausible_match_is_named_once_and_its_text_can_still_come(agent):
    named = agent.prompt(PLAUSIBLE)
    assert "- project/rounding: Rounding" in named
    assert "tax office" not in named
    assert agent.prompt(PLAUSIBLE) == ""
    assert "tax office" in agent.prompt(QUESTION)


def test_file_brings_the_text_of_a_memory_that_was_only_named(agent):
    named = agent.prompt("Draw a diagram of the gateway, the queue and the mail relay")
    assert "project/session-length" in named
    assert "3600" not in named
    assert "3600" in agent.after("Read", file_path="src/auth.py")


def test_title_does_not_follow_the_text(agent):
    assert "tax office" in agent.prompt(QUESTION)
    assert agent.prompt(PLAUSIBLE) == ""


def test_threshold_moves_both_strengths(repo, agent):
    cli("config", "recall_threshold", "0.1")
    assert "tax office" in agent.prompt(PLAUSIBLE)
    cli("config", "recall_threshold", "0.8")
    assert Agent(repo.root, "s2").prompt(PLAUSIBLE) == ""
    cli("config", "recall_count", "0")
    assert Agent(repo.root, "s3").prompt(QUESTION) == fail(agent, "error: invoices round per line") == ""


@pytest.mark.parametrize("prompt", ["Fix CartStore", "fix `CartStore`.", "Why is shop.CartStore slow?"])
def test_name_in_a_prompt_recalls_its_memory(memories, agent, prompt):
    memories.store("Baskets last a day", "`CartStore` drops what nobody has opened since yesterday.")
    assert "since yesterday" in agent.prompt(prompt)


def test_name_in_a_title_is_enough_among_other_words(memories, agent):
    memories.store("ModelSettings is shared by all providers", "Each provider ignores what it cannot send.")
    assert "cannot send" in agent.prompt("Add a seed field to `ModelSettings` so that runs are repeatable")


@pytest.mark.parametrize("subject", ["src/other.py", "src/*.py", "src"])
def test_path_in_a_prompt_recalls_the_memories_about_it(repo, memories, agent, subject):
    memories.store("Generated", "Never by hand: the build writes it.", files=[subject])
    assert "by hand" in agent.prompt("Tidy src/other.py")
    assert "by hand" in Agent(repo.root, "s2").prompt(f"Tidy {repo.root}/src/other.py")
    assert "by hand" not in Agent(repo.root, "s3").prompt("Tidy lib/another.py")


def test_touched_file_counts_for_the_memories_that_it_did_not_bring(repo, memories, agent):
    for number in range(5):
        memories.store(f"Note {number}", "Weighty.", files=["src/other.py"], importance=5)
    memories.store("Budget", "The allowance resets at noon.", files=["src/other.py"], importance=1)
    prompt = "Show the allowance and its reset on the profile banner, in a larger font"
    assert "resets" not in Agent(repo.root, "s2").prompt(prompt)
    assert "resets" not in agent.after("Read", file_path="src/other.py")
    assert "resets" in agent.prompt(prompt)


def test_words_far_apart_in_a_long_memory_are_no_sure_match(memories, agent):
    filler = " Lorem ipsum dolor sit amet." * 40
    memories.store("Handbook", filler.join(["Parcels.", "Couriers.", "Labels.", "Customs.", "Pallets."]))
    assert "memory_get has the rest" not in agent.prompt("parcels couriers labels customs pallets")


@pytest.mark.parametrize(
    "prompt",
    [
        "squash those with a decent message",
        "what's left to do?",
        "run the tests again",
        f"<task-notification>\n<summary>{QUESTION}</summary>\n</task-notification>\nRead the invoices per line",
        f"<bash-stdout>{QUESTION}</bash-stdout>",
        f"<system-reminder>{QUESTION}</system-reminder>\nyes",
        f"<ide_selection>{QUESTION}</ide_selection>\ngo on",
        f"This session is being continued from a previous conversation. {QUESTION}",
    ],
)
def test_remarks_and_a_hosts_own_messages_bring_nothing(memories, agent, prompt):
    memories.store("Tests left over", "Each prints a message.")
    assert agent.prompt(prompt) == ""


def test_typed_words_beside_a_hosts_block_still_count(agent):
    assert "tax office" in agent.prompt(f"<system-reminder>Mind the weather.</system-reminder>\n{QUESTION}")


def test_failed_command_recalls_the_memory_that_explains_it(repo, memories, agent):
    memories.store("Start the proxy first", "Use `make tunnel`.", cues=["connection refused on port 5433"])
    error = "\x1b[31mpsycopg.OperationalError: connection refused, port 5433\x1b[0m"
    output = "\n".join([*(f"collected item {number}" for number in range(3000)), error, "1 failed in 2s"])
    assert fail(agent, output, exit_code=0) == ""
    assert fail(agent, "FAILED src/auth.py - assert 1 == 2\n1 test failed") == ""
    assert "make tunnel" in fail(agent, output)
    assert fail(agent, output) == ""
    assert "connection, refused" in cli("why").stdout


@pytest.mark.parametrize(
    "aside",
    [
        "tests/test_io.py::test_error_is_reported PASSED [ 11%]",
        "test lower::unknown_field_is_invalid ... ok",
        "✔ shows an error for an invalid coupon (1.2ms)",
        "2026-05-04 09:12:40,118 INFO batch loaded: errors=0",
        "a.c:3:18: warning: unused parameter 'error_code'",
        "3 | int on_panic(int error_code) {",
        ">       assert report.errors == []",
        "raise TypeError(message)",
        'File "/home/dev/shop/errors.py", line 3, in fail',
        "at failNow (node:internal/errors:541:15)",
        "=========== FAILURES ===========",
        "test result: FAILED. 6 passed; 1 failed; 0 ignored; 0 filtered out",
        "make[1]: *** [Makefile:2: demo] Error 1",
        "error: could not compile `lumen` due to 1 previous error",
    ],
)
def test_lines_that_only_look_like_errors_do_not_hide_the_message(aside):
    assert wanted_text.of_output(f"multiple definition of heap_size\n{aside}") == ["multiple definition of heap_size"]


@pytest.mark.parametrize(
    "line",
    [
        "> Could not resolve all files for configuration ':app:runtime'.",
        "| ValueError: the ledger is sealed",
        "--- FAIL: TestLedger (0.00s)",
        "make: *** No rule to make target 'ledger'.  Stop.",
        "!!! Error: the ledger is sealed",
        "3 errors were found in the ledger",
    ],
)
def test_errors_that_resemble_those_lines_are_kept(line):
    assert wanted_text.of_output(f"starting\n{line}")[-1] == line


def test_message_on_the_line_after_its_announcement_is_matched(memories, agent):
    memories.store("Interning", "`RefCell already borrowed` means that you must collect the symbols first.")
    output = "thread 'main' panicked at src/lib.rs:8:85:\nRefCell already borrowed\nDone."
    assert "collect the symbols" in fail(agent, output)


def test_broad_label_is_no_match_but_a_particular_class_is(memories, agent):
    memories.store("Watermarks", "TypeError: can't compare naive datetimes. It is fatal at runtime. Use the clock.")
    memories.store("Fixtures", "BadGzipFile means that the archives were not pulled.")
    assert fail(agent, "TypeError: unsupported operand type(s) for +: 'int' and 'str'") == ""
    assert fail(agent, "fatal runtime error: stack overflow") == ""
    assert "Use the clock" in fail(agent, "TypeError: can't compare naive datetimes")
    assert "not pulled" in fail(agent, "gzip.BadGzipFile: Not a gzipped file")


@pytest.mark.parametrize(
    "line",
    [
        "billing/ledger/export.c:3:18: error: the journal is sealed",
        "billing/ledger/export.ts(3,18): error: the journal is sealed",
        "error: the journal in /home/billing/ledger/export is sealed",
        r"error: the journal in C:\billing\ledger\export is sealed",
    ],
)
def test_where_an_error_came_up_is_no_match(memories, agent, line):
    memories.store("Billing ledger", "Each ledger for billing has a journal that is sealed.")
    memories.store("Sealed journal", "A sealed journal needs reopening.")
    assert "project/sealed-journal" in fail(agent, line)


def test_name_of_a_file_counts_only_if_the_file_is_missing(memories, agent):
    memories.store("Submodules", "They supply mimalloc.h, so fetch them.")
    assert fail(agent, "error: unterminated comment in mimalloc.h") == ""
    assert "project/submodules" in fail(agent, "alloc.c:1:10: fatal error: mimalloc.h: No such file or directory")


@pytest.mark.parametrize("code", ["E0554", "TS2835", "EADDRINUSE"])
def test_code_of_an_error_is_enough_to_name_its_memory(memories, agent, code):
    memories.store("Toolchain", f"On {code}, run the doctor.")
    assert "project/toolchain" in fail(agent, f"error {code}: something went badly wrong")


def test_cues_are_searched_recalled_and_kept(memories, agent):
    symptom = "totals differ by a cent"
    assert not memories.search(symptom).results
    cli("update", "rounding", "--cue", symptom)
    assert [hit.slug for hit in memories.search(symptom).results] == ["rounding"]
    assert "tax office" in agent.prompt("Customers say that totals differ by a cent")
    assert memories.update("rounding", append="Ask finance.").fields["cues"] == [symptom]
    assert symptom in cli("get", "rounding").stdout
    assert "cues" not in memories.update("rounding", cues=[]).fields


def test_why_shows_the_prompt_and_its_nearest_misses(agent):
    cli("config", "recall_count", "1")
    agent.prompt(f"{QUESTION} And the gateway? <private>my salary</private>")
    [entry] = cli_json("why")["activity"]
    assert entry["prompt"] == f"{QUESTION} And the gateway? [masked]"
    assert [miss["ref"] for miss in entry["misses"]] == ["project/session-length"]
    assert QUESTION in cli("why").stdout
    assert "missed project/session-length  likely by chance" in cli("why", "session-length").stdout
    agent.prompt(QUESTION)
    assert "missed project/rounding  told before" in cli("why", "--all").stdout


def test_prompts_are_not_logged_unless_the_journal_keeps_them(agent):
    cli("config", "journal", "actions")
    agent.prompt(QUESTION)
    assert [entry["prompt"] for entry in cli_json("why")["activity"]] == [""]


def test_forgetting_reaches_the_logged_prompt(agent):
    agent.prompt("Paint the shed for Zanzibar")
    assert "Zanzibar" in cli("why", "--all").stdout
    cli("forget", "Zanzibar", "--apply")
    assert "Zanzibar" not in cli("why", "--all").stdout


def test_words_that_any_project_has_count_for_less_than_particular_ones(repo, memories):
    for number in range(20):
        memories.store(f"Note {number}", f"Batch{number} feeds queue{number} overnight, as the operators prefer.")
    memories.store("Server limits", "The source of each limit is the validation script, as the operators prefer.")
    memories.store("Loggers", "Wrap pino before calling fluentd.")
    everyday = Agent(repo.root).prompt("The preview splits the whole source to keep two rows, so pass a limit")
    assert "Server limits" in everyday
    assert "validation script" not in everyday
    assert "Wrap pino" in Agent(repo.root).prompt("The preview makes pino drop two rows, so look at fluentd")


def test_why_tells_a_chance_match_an_error_and_another_worktrees_memory(worktree, agent):
    worktree.note("pool", "# Pool\n\nThe connection pool leaks on retry.\n")
    agent.prompt("Does the connection pool leak?"), agent.prompt("round it")
    fail(agent, "error: deploys stopped after a failed canary")
    shown = cli("why", "--all").stdout
    assert re.search(r"project/pool .* \(uncommitted on branch \S+\)", shown)
    assert "missed project/rounding  likely by chance; round\n" in shown
    assert "project/deploys  for an error; relevance" in shown
