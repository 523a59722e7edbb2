"""A small project, and what a user of each release stores in it by running that release's programs."""

import json
import os
import subprocess

CODE = {
    "shop/__init__.py": "",
    "shop/limits.py": "DEFAULT_TRIES = 3\n",
    "shop/auth.py": """\
import enum
import os

from shop.limits import DEFAULT_TRIES

SESSION_TTL = 3600
MAX_TRIES = DEFAULT_TRIES
STORE = os.environ["REDIS_URL"]


class Role(enum.Enum):
    GUEST = 1
    CLERK = 2
    OWNER = 3


def require_session(request, timeout=5):
    return request.cookies["basket_token"]
""",
    "shop/cli.py": """\
import click


@click.group()
def shop():
    pass


@shop.command()
@click.option("--dry-run")
def sync_stock(dry_run):
    pass


@shop.command()
def restock():
    pass
""",
    "web/cart.ts": "export enum CartState { OpenCart, PaidCart }\n",
    "pyproject.toml": """\
[project]
name = "shop"
dependencies = ["redis>=5.0"]

[project.scripts]
shop = "shop.cli:shop"

[tool.ruff]
line-length = 100

[tool.poe.tasks]
fmt = "ruff format"
""",
    "Dockerfile": "FROM python:3.12-slim\n",
    "Makefile": "lint:\n\truff check\n",
    ".github/workflows/ci.yml": 'jobs:\n  test:\n    strategy:\n      matrix:\n        node: ["20", "22"]\n',
    "note.md": "# Queue\nIt is Kafka.\n",
}
# Each is true of that code. Between them they get the kinds of anchor that version 0.2.0 added.
FACTS = {
    "sessions": "`require_session` in shop/auth.py reads the cookie `basket_token`. `SESSION_TTL` is 3600.",
    "tries": "`MAX_TRIES` in shop/auth.py is 3.",
    "timeout": "`require_session` accepts `timeout=5`.",
    "roles": "`Role` has only `GUEST`, `CLERK` and `OWNER`.",
    "role-count": "`Role` has three members.",
    "carts": "A paid cart is `CartState.PaidCart`.",
    "width": "`line-length` in pyproject.toml is 100.",
    "image": "The Dockerfile builds on `python:3.12-slim`.",
    "matrix": "CI runs Node 20 and 22.",
    "lint": "`make lint` runs ruff.",
    "format": "Run `poe fmt` before a commit.",
    "stock": "Run `shop sync-stock --dry-run` first.",
    "commands": "`shop` has two subcommands, `sync-stock` and `restock`.",
}
# Edits that make every one of those facts wrong.
EDITS = {
    "shop/limits.py": {"3": "8"},
    "shop/auth.py": {"3600": "900", "    OWNER = 3\n": "    OWNER = 3\n    ROBOT = 4\n", ", timeout=5": ""},
    "shop/cli.py": {"sync_stock": "count_stock"},
    "web/cart.ts": {", PaidCart": ""},
    "pyproject.toml": {"100": "88", "fmt =": "tidy ="},
    "Dockerfile": {"3.12": "3.14"},
    "Makefile": {"ruff check": "flake8"},
    ".github/workflows/ci.yml": {'"20"': '"24"'},
}
VERDICTS_AFTER_EDITS = {**dict.fromkeys(FACTS, "broken"), "lint": "changed"}
RULE = ["--type", "directive", "--field", "when=Bash(git push --force*)", "--field", "action=deny"]
REQUEST = "Remember that invoices round per line."


class Installed:
    """One copy of mdmem, whose programs are in the folder `scripts`."""

    def __init__(self, scripts):
        self.scripts = scripts

    def run(self, *arguments, program="mdmem", code=0, **options):
        command = [self.scripts / program, *map(str, arguments)]
        options = {"input": "", **options} if "stdin" not in options else options
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def store(self, slug, content, *options):
        self.run("store", "--slug", slug, "--title", f"About {slug}", "--content", content, *options)

    def send(self, folder, event, session="s1", **fields):
        """Gives the hook an event in mdmem's own form."""
        payload = json.dumps({"event": event, "cwd": str(folder), "session": session, **fields})
        return json.loads(self.run("generic", program="mdmem-hook", input=payload).stdout or "{}")

    def trust(self, slug):
        """Answers yes at a terminal."""
        keyboard, terminal = os.openpty()
        with open(keyboard, "wb", buffering=0) as typing, open(terminal) as stdin:
            typing.write(b"y\n")
            self.run("trust", slug, stdin=stdin)

    def verdicts(self):
        return {row["ref"]: row["freshness"] for row in self.json("check", "--fail-on", "none")["memories"]}


def use_first_features(mdmem, repo):
    """Stores something of everything that version 0.1.0 keeps."""
    repo.commit(CODE)
    for slug, content in FACTS.items():
        mdmem.store(slug, content)
    mdmem.store("no-force", "It loses work.", *RULE, "--field", "instead=Revert.")
    mdmem.trust("no-force")
    mdmem.store("tabs", "I indent with tabs.", "--scope", "global", "--type", "identity")
    mdmem.store("lead", "The leak may be in the pool.", "--scope", "session", "--session", "s1")
    mdmem.run("import", "markdown", "note.md")
    mdmem.run("config", "stale_age_days", 36500)
    mdmem.run("config", "max_inject_tokens", 1500, "--shared")
    mdmem.send(repo.root, "prompt", prompt=REQUEST)
    mdmem.send(repo.root, "after_tool", tool="Bash", input={"command": "make migrate"}, output="deadlock", exit_code=2)
    mdmem.run("consolidate")
    mdmem.run("forget", "blue heron", "--apply")
    repo.commit()


def use_second_features(mdmem, repo):
    """Stores the same, and something of everything that version 0.2.0 added."""
    use_first_features(mdmem, repo)
    mdmem.store("pool", "Close each cursor.", "--cue", "too many connections")
    mdmem.store("short-sessions", "`SESSION_TTL` in shop/auth.py is 45.")
    mdmem.run("update", "short-sessions", "--confirm")  # Which puts the name under `ignore`.
    mdmem.store("port", "My dev server runs on 7299, since `MAX_TRIES` is 3.", "--scope", "local")
    mdmem.run("config", "enabled", "true")
    mdmem.run("config", "share_worktrees", "false", "--shared")
    repo.commit()
    worktree = repo.root.with_name("fix")
    repo.git("worktree", "add", "-b", "fix/login", worktree)
    mdmem.send(worktree, "prompt", session="s2", prompt="Mend the login form.")
    repo.git("worktree", "remove", worktree)


def edit_everything(repo):
    for path, replacements in EDITS.items():
        text = (repo.root / path).read_text()
        for old, new in replacements.items():
            text = text.replace(old, new)
        repo.write({path: text})
