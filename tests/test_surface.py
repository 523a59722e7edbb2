"""What programs may depend on, a line each in surface.txt. A line may be added there, but never changed or removed."""

import inspect
import json
import re
import tomllib
from dataclasses import is_dataclass
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints, is_typeddict

import click
import pytest
import yaml

import mdmem
from mdmem.cli import check, main
from mdmem.consolidation.questioning import ModelTally
from mdmem.consolidation.run import ConsolidationReport
from mdmem.core import settings
from mdmem.core.reports import CheckReport, Overview
from mdmem.core.results import Listing, Memory, SearchResult, Written
from mdmem.doctor import Diagnosis
from mdmem.exchange.report import ImportReport
from mdmem.hooks import events
from mdmem.hooks import main as hook
from mdmem.journal.results import Logged, Timeline
from mdmem.journal.transcripts.report import TranscriptReport
from mdmem.maintenance.forget import Forgetting
from mdmem.maintenance.prune import Pruning
from mdmem.maintenance.verify.proposed_updates import ProposedUpdate
from mdmem.maintenance.verify.run import Verification
from mdmem.project import Project
from mdmem.search.entity_lookup import Entity
from mdmem.search.fact_history import History
from mdmem.search.graph import Graph
from mdmem.server import prompts, resources, tools
from mdmem.web import app
from mdmem.web.api_answers import ApiAnswers
from mdmem.web.events import EventName
from tests.support import CHECKOUT, Agent, run, write

pytestmark = pytest.mark.slow

PINNED = Path(__file__).with_name("surface.txt")
NAMED_BY_THE_USER = {"fields", "tags", "entities", "occurs_with", "corrected"}
REPORTS = """
store --title Twin --content Pool; get pool; search pool deadlock; search pool; list; update pool --append More; scan
check; check --file NOTES.md; brief; profile; history pool; entity; entity redis; rename twin other; review; prune
delete other --mode delete; restore; restore other; trust --list; why; log Hello; timeline s1; forget deadlock
consolidate; review --only proposed; config; reindex; approve; export --output out.jsonl; import jsonl out.jsonl
import transcripts; verify; get missing; import keep; embed --off; why --all
"""
# What commands print with --json. Many of the keys appear only with a fix, a change, a model's answer or the like.
RESULTS = {
    "check": CheckReport,
    "consolidate": ConsolidationReport,
    "doctor": Diagnosis,
    "entity": Entity,
    "forget": Forgetting,
    "get": Memory,
    "history": History,
    "import jsonl": ImportReport,
    "import transcripts": TranscriptReport,
    "list": Listing,
    "log": Logged,
    "prune": Pruning,
    "scan": Overview,
    "search": SearchResult,
    "timeline": Timeline,
    "update": Written,
    "verify": Verification,
}


def commands(group, prefix):
    for name in group.list_commands(context := click.Context(group)):
        command = group.get_command(context, name)
        yield f"command {prefix}{name}"
        yield from parameters(command, f"command {prefix}{name}")
        yield from commands(command, f"{prefix}{name} ") if isinstance(command, click.Group) else ()


def parameters(command, prefix):
    for each in command.params:
        for spelling in [*each.opts, *each.secondary_opts]:
            shape = " VALUE" * (isinstance(each, click.Option) and not each.is_flag) + " required" * each.required
            yield f"{prefix} {spelling}{shape}"
        yield from (f"{prefix} {each.opts[0]}={choice}" for choice in getattr(each.type, "choices", ()))


def tool_schemas():
    for tool in tools.TOOLS:
        for name, schema in tool.input_schema["properties"].items():
            yield f"tool {tool.name} {name}: {schema['type']}" + " required" * (
                name in tool.input_schema.get("required", ())
            )
            yield from (f"tool {tool.name} {name}={choice}" for choice in schema.get("enum", ()))


def library():
    yield from (f"python mdmem.{name}" for name in mdmem.__all__)
    yield from (
        f"python mdmem.{name}.code={getattr(mdmem, name).code}"
        for name in mdmem.__all__
        if hasattr(getattr(mdmem, name), "code")
    )
    for name, method in vars(mdmem.Memories).items():
        if name == "__init__" or not name.startswith("_"):
            yield f"python Memories.{name}"
            for place, each in enumerate(list(inspect.signature(method).parameters.values())[1:]):
                default = "" if each.default is each.empty else f"={each.default!r}"
                yield f"python Memories.{name} {'*' if each.kind is each.KEYWORD_ONLY else place} {each.name}{default}"


def keys(value, path):
    if isinstance(value, list):
        yield from (key for item in value for key in keys(item, path))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}{key}"
            if not (key in NAMED_BY_THE_USER and isinstance(item, dict)):
                yield from keys(item, f"{path}{key}.")


def declared(hint, path):
    """The keys that a type gives to JSON, and the words that a key may hold where those are fixed."""
    if get_origin(hint) is Literal:
        *_, owner, key = re.split("[ .]", path.rstrip("."))
        name = f"{owner}.kind" if key == "kind" else key  # Findings, links and problems each have their own kinds.
        yield from (f"word {name}={word}" for word in get_args(hint))
    elif is_dataclass(hint) or is_typeddict(hint):
        for key, inner in get_type_hints(hint, localns={"ModelTally": ModelTally}).items():
            yield f"{path}{key}"
            yield from declared(inner, f"{path}{key}.")
    elif get_origin(hint) is not dict:
        yield from (line for inner in get_args(hint) for line in declared(inner, path))


def names_in_settings():
    """What a user's scripts, workflows and host settings name."""
    yield from (f"command check --fail-on={level}" for level in check.FAIL_ON_CHOICES)
    yield from (f"hook {flag}" for flag in hook.LEVELS if flag)
    for prompt in prompts.PROMPTS:
        yield from (f"prompt {prompt.name} {argument.name}" for argument in prompt.arguments or ())
    scripts = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["scripts"]
    yield from (f"script {name}={entry_point}" for name, entry_point in scripts.items())
    action = yaml.safe_load((CHECKOUT / ".github/actions/check/action.yml").read_text())
    yield from (f"action {name}={each['default']}" for name, each in action["inputs"].items())
    yield from (
        f"pre-commit {each['id']}" for each in yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    )


def reports(repo, memories):
    repo.commit({"db.py": "POOL = 5\n", "NOTES.md": "`POOL` in db.py is 5.\n"})
    memories.store("Pool", "`POOL` in db.py is 5: [[rule]].", entities=["Redis"])
    memories.store("Rule", "See [[pool]].", slug="rule", type="directive", fields={"when": "Bash(rm *)"})
    memories.store("Aside", "Over.", related=["pool"]), memories.store("Freeze", "Past.", expires="2020-01-01")
    memories.update("rule", content="Careful.", title="No rm", fields={"extends": "pool"})
    repo.commit({"db.py": "POOL = 9\n"}), repo.note("odd", "---\nimportance: high\n---\n")
    (agent := Agent(repo.root)).start(), agent.prompt("Remember that a deadlock needs a retry of the whole batch.")
    for _ in range(2):  # The second time, its memory is among the misses.
        Agent(repo.root, "s2").prompt("How large is the POOL in db.py?")
    lines = [line.split() for row in REPORTS.strip().splitlines() for line in row.split("; ")]
    for words in [*lines, ["install", "codex"], ["init"], ["init", "--prompt"], ["doctor"], ["uninstall"]]:
        name = " ".join(words[: 2 if words[0] == "import" else 1])
        yield from keys(json.loads(run("mdmem", *words, "--json").stdout), f"json {name} ")


def routes():
    yield from (f"route {each.path}" for each in app.create(Project(None)).routes if each.path.startswith("/api/"))
    for name, answer in vars(ApiAnswers).items():
        if not name.startswith("_"):
            yield from (f"route parameter {name} {each}" for each in list(inspect.signature(answer).parameters)[1:])
    yield from declared(Graph, "route json graph ")
    yield from (f"route event {name}" for name in get_args(EventName))


def test_public_surface_is_as_pinned(repo, memories):
    found = {*commands(main, ""), *parameters(main, "command"), *tool_schemas(), *library(), *reports(repo, memories)}
    found |= {f"setting {key}" for key in settings.KEYS} | {f"hook {name}" for name in (*hook.HOSTS, *events.KINDS)}
    found |= {f"resource {each}" for each in (resources.BRIEFING, resources.PROFILE, resources.TEMPLATE.uri_template)}
    found |= {f"prompt {each.name}" for each in prompts.PROMPTS} | set(names_in_settings())
    found |= {line for name, result in RESULTS.items() for line in declared(result, f"json {name} ")}
    found |= set(declared(ProposedUpdate, "json review updates."))
    found |= set(routes())
    source = "".join(path.read_text(encoding="utf-8") for path in Path(mdmem.__file__).parent.rglob("*.py"))
    found |= {f"variable {name}" for name in re.findall(r"\bMDMEM_[A-Z_]+", source)}
    pinned = set(PINNED.read_text().splitlines())
    assert not pinned - found, "This would break programs written against a release."
    actual = write(repo.root.parent / PINNED.name, "".join(f"{line}\n" for line in sorted(found)))
    assert not found - pinned, f"This is new, and will be kept for good. If it is meant, copy {actual} here."
