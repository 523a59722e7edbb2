"""The filters of a search or a list: which memories they admit, and a note on those that they hide."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar, get_args

from mdmem.core import arguments, values
from mdmem.core.model import CURRENT, LEVELS, STATES, Record
from mdmem.links import entities as named_things
from mdmem.syntax import globs
from mdmem.workspace.view import View

T = TypeVar("T")
Test = Callable[[Record], bool]
FilterName = Literal["scope", "type", "tags", "entities", "since", "until", "files", "branch", "status"]

STATUS_FILTERS = (*STATES, "all")
IN_USE = "in-use"  # One more status, for the memories that `check` judges and `scan` counts.
THIS_WORKTREE = "."  # As a `branch`. No real one can have this name.

# Why a memory is hidden: the filter that it fails or, for the status filter, its state.
# A reason's number is its place here, so that NumPy can count them.
_REASONS = ("admitted", "unseen", *get_args(FilterName), *STATES)
ADMITTED = _REASONS.index("admitted")
_UNSEEN = _REASONS.index("unseen")  # These are left out of the note on what is hidden.


class Days(NamedTuple):
    """A span of days, which includes both its ends."""

    first: date
    last: date


class Filters:
    """Decides which memories one search or list may return, from arguments such as `tags` and `since`.

    The filters are scope, status, type, tags, entities, files, freshness, branch, since, until and as_of. `hidden`
    counts the memories tested so far under their codes from `reason`, so that `notes` can say what was left out.
    """

    def __init__(self, view: View, **given: object) -> None:
        def wanted(name: str, convert: Callable[[object], T]) -> T | None:
            return arguments.optional(name, given.get(name), convert)

        self._view = view
        self._lifetimes = view.lifetimes
        self._scope = arguments.scope(given.get("scope"))
        self._type = wanted("type", values.FIELDS["type"])
        self._tags = wanted("tags", values.tags) or ()
        self.entities = wanted("entities", values.names) or ()
        self._since = wanted("since", values.day) or ""
        self._until = wanted("until", values.day) or ""
        self._files = tuple(_as_glob(path, view.root) for path in wanted("files", values.names) or ())
        self._branch = wanted("branch", values.line)
        self._status = wanted("status", _status)
        self.as_of = wanted("as_of", values.day)
        freshness = wanted("freshness", values.choice(LEVELS))
        if freshness and not (self._status or self.as_of):  # So that it gives as many as `scan` has counted.
            self._status = IN_USE
        self._refs_of_freshness = _refs_with_freshness(view, freshness) if freshness else None
        in_use = view.in_use(self._scope) if self._status == IN_USE else ()
        self._refs_in_use = frozenset(record.ref for record in in_use)
        self._tests = self._chosen_tests()
        self.hidden: Counter[int] = Counter()

    @property
    def key(self) -> tuple[object, ...]:
        """A cache key for the filters' answers: two keys are equal only if the filters admit the same memories."""
        circumstances = (self._view.session, self._lifetimes.today, self._lifetimes.version, self._refs_of_freshness)
        labels = (self._scope, self._type, self._status, self._tags, self.entities, self._files, self._branch)
        dates = (self._since, self._until, self.as_of)
        return (*circumstances, self._refs_in_use, *labels, *dates)

    @property
    def days(self) -> Days:
        """The days from which journal entries are wanted."""
        first = date.fromisoformat(self._since) if self._since else date.min
        ends = [date.fromisoformat(day) for day in (self._until, self.as_of) if day]
        return Days(first, min(ends, default=date.max))

    @property
    def admits_episodes(self) -> bool:
        """Whether journal entries can pass these filters, which they can if the request filters only by date."""
        has_only_dates = self._tests.keys() <= {"since", "until", "status"}
        return has_only_dates and self._status in (None, "all") and self._refs_of_freshness is None

    @property
    def notes(self) -> list[str]:
        """A note for the user, such as "Hidden by filters: 2 by tags.", or an empty list if nothing was hidden."""
        counts = []
        for reason, number in sorted(self.hidden.items()):
            if reason in (ADMITTED, _UNSEEN) or not number:
                continue
            name = _REASONS[reason]
            if name in STATES:
                counts.append(f"{number} {name} (see status)")
            else:
                counts.append(f"{number} by {name}")
        if not counts:
            return []
        return [f"Hidden by filters: {', '.join(counts)}."]

    def state(self, record: Record) -> str:
        """A memory's state, such as active or superseded, on the `as_of` day or else today."""
        return self._lifetimes.state(record, self.as_of)

    def reason(self, record: Record) -> int:
        """Tests a memory. Gives `ADMITTED` if it passes every filter, else a code for why it is hidden."""
        if not self._view.sees(record):
            return _UNSEEN
        if self._refs_of_freshness is not None and record.ref not in self._refs_of_freshness:
            return _UNSEEN
        for name, passes in self._tests.items():
            if passes(record):
                continue
            if name == "status":
                return _REASONS.index(self.state(record))
            return _REASONS.index(name)
        return ADMITTED

    def admits(self, record: Record) -> bool:
        """Whether a memory passes every filter. The answer is also counted in `hidden`, for `notes` to report."""
        reason = self.reason(record)
        self.hidden[reason] += 1
        return reason == ADMITTED

    def _chosen_tests(self) -> dict[FilterName, Test]:
        """A test for each filter that is in effect."""
        tests: dict[FilterName, Test] = {}
        if self._scope:
            tests["scope"] = lambda record: record.scope == self._scope
        if self._type:
            tests["type"] = lambda record: record.type == self._type
        if self._tags:
            tests["tags"] = lambda record: all(tag in record.tags for tag in self._tags)
        if self.entities:
            tests["entities"] = self._names_the_entities
        if self._since:
            tests["since"] = lambda record: _first_day(record) >= self._since
        if self._until:
            tests["until"] = lambda record: bool(_first_day(record)) and _first_day(record) <= self._until
        if self._files:
            tests["files"] = self._is_about_the_files
        if self._branch:
            tests["branch"] = lambda record: (record.branch or THIS_WORKTREE) == self._branch
        if self._status != "all":
            tests["status"] = self._status_test()
        return tests

    def _status_test(self) -> Test:
        if self._status is None:
            return lambda record: self.state(record) in CURRENT
        if self._status == IN_USE:
            return lambda record: record.ref in self._refs_in_use
        return lambda record: self.state(record) == self._status

    def _names_the_entities(self, record: Record) -> bool:
        named = named_things.among(self._view.catalog, record, self.entities)
        return len(named) == len(self.entities)

    def _is_about_the_files(self, record: Record) -> bool:
        """Whether a memory is about a wanted file, or about anything in a wanted folder or glob."""
        from mdmem.freshness import subject_files  # Anchors are slow to import, and every command loads this module.

        for subject in subject_files.files_of(record):
            for wanted in self._files:
                if subject_files.takes_in(subject, wanted.removeprefix("./")) or globs.covers(wanted, subject):
                    return True
                if subject.endswith(f"/{wanted}"):  # Only the end of its path was given.
                    return True
        return False


def _status(value: object) -> str:
    return IN_USE if value == IN_USE else values.choice(STATUS_FILTERS)(value)


def _as_glob(path: str, root: Path | None) -> str:
    """A wanted path, folder or glob, from the project's root if it was given in full."""
    if root and path.startswith(f"{root}/"):
        path = "./" + path.removeprefix(f"{root}/")
    return path.rstrip("/")


def _refs_with_freshness(view: View, freshness: str) -> frozenset[str]:
    judged = view.with_verdicts(list(view.findable()))
    return frozenset(record.ref for record, verdict in judged if verdict.freshness == freshness)


def _first_day(record: Record) -> str:
    """The day from which a memory holds. Empty if that is not known."""
    return record.valid_from or record.created or ""
