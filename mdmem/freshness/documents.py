"""Checking any Markdown file, such as AGENTS.md: each passage against the commit that last changed it."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from mdmem.errors import InvalidInput
from mdmem.freshness import history, kinds
from mdmem.freshness.claims.mentions import Claims
from mdmem.freshness.claims.prose import Passage, passages
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.evidence import Failure
from mdmem.freshness.examination import failures
from mdmem.freshness.history import Origin
from mdmem.freshness.survey import Survey


class Read(NamedTuple):
    """A passage that refers to code. Without an `origin` it is too new to be wrong."""

    passage: Passage
    claims: Claims
    origin: Origin | None
    failures: list[Failure]


def read(survey: Survey, tree: Tree, path: str, text: str) -> list[Read]:
    origins = history.blame(survey.git, path, text.encode())
    if origins is None:
        raise InvalidInput(f"Git has no history of {path} to compare with. Commit it, then check it later.")
    dated = [(passage, _origin(passage, origins)) for passage in passages(text)]
    dated.sort(key=lambda pair: pair[1].commit if pair[1] else "")  # Each tree is read once.
    return sorted(_examined(survey, tree, path, dated), key=lambda each: each.passage.first_line)


def _origin(passage: Passage, origins: dict[int, Origin]) -> Origin | None:
    lines = [origins.get(number) for number in range(passage.first_line, passage.last_line + 1)]
    return None if None in lines else max(filter(None, lines), key=lambda origin: origin.order)


def _examined(survey: Survey, tree: Tree, path: str, dated: list[tuple[Passage, Origin | None]]) -> Iterator[Read]:
    folder = posixpath.dirname(path)
    for passage, origin in dated:
        claims = Claims(passage.sentences, folder=folder and f"{folder}/")
        then = survey.at(origin.commit) if origin else tree
        claimed = list(kinds.claimed(kinds.find(claims, then), claims)) if then else []
        if claimed or (origin and origin.cut_off and any(map(kinds.paths.is_unmistakable, claims.paths))):
            yield Read(passage, claims, origin, failures(claimed, claims, tree))
