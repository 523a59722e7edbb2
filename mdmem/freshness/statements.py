"""A memory's statements one by one, and which of them its verdict rests on."""

from dataclasses import dataclass
from typing import Literal

from mdmem.core.text import one_line
from mdmem.freshness.baselines import baseline_of
from mdmem.freshness.check import outcome_against
from mdmem.freshness.line_history import LineHistory
from mdmem.freshness.parsed_memory import ParsedMemory
from mdmem.freshness.snapshot import Snapshot

Standing = Literal["passes", "fails", "unchecked"]

_MOST_CHARS = 400


@dataclass(frozen=True)
class Statement:
    """A sentence of a memory, its title or an item of its `files`.

    One that `passes` is not thereby true: only the paths, names and values in it were compared with the code.
    """

    text: str
    standing: Standing


def of(memory: ParsedMemory, snapshot: Snapshot) -> list[Statement]:
    """The statements that are checked against the working tree, among the sentences of prose that are not."""
    claims = memory.claims
    baseline = baseline_of(memory, snapshot, LineHistory(snapshot, [memory]))
    outcome = outcome_against(snapshot.working, memory, baseline, snapshot)
    statements = []
    for sentence in [*claims.sentences, *(mention.sentence for mention in claims.files)]:
        text = one_line(sentence.text, _MOST_CHARS)
        if sentence in outcome.failing:
            statements.append(Statement(text, "fails"))
        elif sentence in outcome.statements:
            statements.append(Statement(text, "passes"))
        elif sentence.line and not sentence.fenced:
            statements.append(Statement(text, "unchecked"))
    return statements
