"""The manual's examples run, its links lead somewhere, and it leaves no command or setting out."""

import re
import socket
import subprocess
import sys

import pytest

from mdmem import Memories
from mdmem.cli import COMMANDS
from mdmem.core import settings
from mdmem.core.model import OPERATIONS
from mdmem.journal import files
from mdmem.journal.entries import Entry
from tests.support import CHECKOUT, only_our_programs, write

PAGES = [CHECKOUT / "README.md", CHECKOUT / "DESIGN.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
# .ci/run and the marked groups run these: they install packages, download a model or need a host.
ELSEWHERE = ("python3 -m venv", "pip install", "pipx ", "mdmem embed", "opencode ", "python -m tests", "pytest ")
SERVERS = ("mdmem ui", "mdmem serve")
by_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


# The guide's blocks build on each other, and have a test of their own.
WITH_EXAMPLES = [page for page in PAGES if blocks(page, "(?:sh|python)") and page.name != "guide.md"]


@pytest.fixture
def shell(home, repo, global_folder, monkeypatch):
    """A project with whatever the examples name."""
    repo.commit(
        {"src/auth.py": "def require_session():\n    pass\n", "AGENTS.md": "# Style\nTabs.\n", "meeting.md": "Hi."}
    )
    repo.write({"memory.jsonl": '{"type": "entity", "name": "Redis", "entityType": "db", "observations": ["Fast."]}'})
    repo.write({"docs/adr/0001-use-redis.md": "# Use Redis\n\nIt is fast.", ".serena/memories/style.md": "Tabs."})
    write(home / "vault/Projects/Shop/Plan.md", "Ship it.")
    write(home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repo.root)) / "memory/tip.md", "A tip.")
    Memories(repo.root).store("No force push", "No.", type="directive", fields={"when": "Bash(git push*)"})
    files.append(repo.root, "01a2ad0c-a3be", [Entry("2026-05-04T09:12:40+02:00", "user", "Hello.", id="3fa9c1d2")])
    global_folder.mkdir(parents=True)
    only_our_programs(home, monkeypatch, "curl", "openssl", "true")
    monkeypatch.setenv("BROWSER", "true")


def runnable(block):
    """Servers go to the background, on a free port, and the script goes on once they have printed their address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        block = re.sub(r"\b(?:8080|8765)\b", str(free.getsockname()[1]), block)
    yield "trap 'kill $servers 2>/dev/null || true' EXIT"
    for line in block.splitlines():
        if line.startswith(SERVERS):
            yield f'exec 3< <(exec {line.partition(" #")[0].rstrip(" &")}); servers+=" $!"; read -r -u 3 address'
        elif line.startswith(("mdmem doctor", "mdmem check")):
            yield f"{line.partition(' #')[0]} || [ $? = 1 ]"  # Finding a fault is no failure of the example.
        elif not line.startswith(ELSEWHERE):
            yield line.replace("curl ", "curl --fail --noproxy 127.0.0.1 ")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, shell):
    scripts = [["/bin/bash", "-ec", "\n".join(runnable(block))] for block in blocks(page, "sh")]
    for command in [*scripts, *([sys.executable, "-c", block] for block in blocks(page, "python"))]:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)
        assert succeeded(done), f"{command[-1]}\n{done.stderr}"


def succeeded(done):
    """A crash exits with 1, as a check that finds a fault does, so the exit code alone cannot tell."""
    return done.returncode == 0 and "Traceback (most recent call last)" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(("ending", "is_accepted"), [("raise SystemExit(1)", True), ("raise KeyError", False)])
def test_example_may_find_a_fault_but_not_crash(ending, is_accepted):
    stand_in = f"mdmem() {{ '{sys.executable}' -c '{ending}'; }}"
    script = "\n".join([stand_in, *runnable("mdmem check")])
    assert succeeded(subprocess.run(["/bin/bash", "-ec", script], capture_output=True, text=True)) is is_accepted


@by_page
def test_links_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    dead = []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor and target.exists() else []
        anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
        dead += [f"{file}#{anchor}"] if not target.exists() or (anchor and anchor not in anchors) else []
    assert dead == []


def test_every_command_setting_and_page_is_listed():
    def missing(names, form, page):
        return [name for name in names if form.format(name) not in (CHECKOUT / page).read_text(encoding="utf-8")]

    assert missing(set(COMMANDS) - set(OPERATIONS), "`mdmem {}", "docs/reference.md") == []
    assert missing([name for name in vars(Memories) if name[0] != "_"], "`{}`", "docs/reference.md") == []
    assert missing(settings.KEYS, "`{}`", "docs/settings.md") == []
    assert missing([page.name for page in PAGES[1:]], "{})", "README.md") == []
