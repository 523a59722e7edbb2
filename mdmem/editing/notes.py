"""The notes in the reply to a write: warnings, and the memory's place among the others."""

from collections import Counter
from collections.abc import Mapping

from mdmem.core.fixes import shell_line
from mdmem.core.model import Record
from mdmem.core.regex import lazy_regex
from mdmem.core.text import one_line
from mdmem.links import coherence
from mdmem.links.link_index import may_weaken
from mdmem.store.memory_file import Loaded
from mdmem.syntax import call_markup
from mdmem.workspace.view import View

_MOST_CLASHES = 5
_NUMBER = lazy_regex(r"(?<![\w.])v?(\d+(?:[.,]\d+)*)")  # 25, 3,600 or v6.2.4


def on_call_markup(given: Mapping[str, object]) -> list[str]:
    """A warning if an argument contains tool-call markup, as when a model's malformed call runs several into one."""
    leak = call_markup.first_leak(given)
    if not leak:
        return []
    return [f"{leak} Remove it with update, and give them again."]


def on_title(old: Loaded, new: Loaded) -> list[str]:
    """A warning if the title still has a number that an edit has replaced in the text, in any unit."""
    title = new.record.title
    before, after = (Counter(_NUMBER.findall(each.document.content)) for each in (old, new))
    if title != old.record.title or not after - before:
        return []
    replaced = before.keys() - after.keys()
    left = sorted(replaced.intersection(_NUMBER.findall(title))) or _amounts_left(title, old, new)
    if not left:
        return []
    return [f"Its title still says {', '.join(left)}, which the text no longer does. Update the title too if need be."]


def _amounts_left(title: str, old: Loaded, new: Loaded) -> list[str]:
    """The amounts in a title that only the old text gave, as "10 seconds" is for "10000 ms"."""
    from mdmem.freshness.claims.mentions import Claims  # Slow to import, and only a write of text needs it.
    from mdmem.freshness.claims.quantities import quantities

    title_sentence, *old_sentences = Claims.of(title, old.document.content, ()).sentences
    in_title = [each for each in quantities(title_sentence) if each.scales]
    if not in_title:
        return []
    _, *new_sentences = Claims.of(title, new.document.content, ()).sentences
    before = [amount for sentence in old_sentences for amount in quantities(sentence)]
    after = [amount for sentence in new_sentences for amount in quantities(sentence)]
    return [
        title[each.start : each.end]
        for each in in_title
        if any(map(each.is_as_much_as, before)) and not any(map(each.is_as_much_as, after))
    ]


def on_similar(view: View, new: Record, similar: list[Record]) -> list[str]:
    """Advice for a new memory that is much like others. `similar` starts with the closest."""
    if not similar:
        return []
    closest = similar[0]
    named = "; ".join(f"{view.ref(record)} ('{one_line(record.title, 80)}')" for record in similar)
    how = "update this" if may_weaken(new, closest) else f"move this to {closest.scope}"
    ref = view.ref(closest)
    is_agent = view.caller.source == "agent"
    link = f'fields {{"supersedes": "{ref}"}}' if is_agent else shell_line(["--field", f"supersedes={ref}"])
    replacing = f"If this replaces it, {how} with {link}."
    return [f"Similar: {named}. If it is the same fact, update that one and delete this. {replacing} Else keep both."]


def on_links(view: View, record: Record) -> list[str]:
    """Notes on what a memory that was just written supersedes or clashes with, and on its links that have no effect."""
    if not (record.key or record.links or record.valid_from):
        return []
    notes = _on_supersession(view, record)
    for edge in view.links.leaving(record):
        if edge.target and not edge.has_effect and edge.kind in ("supersedes", "exception-to"):
            notes.append(f"Its `{edge.kind}` has no effect on {edge.target.ref} from another scope.")
    clashes = coherence.clashes(view, view.lifetimes)
    own_clashes = [clash for clash in clashes if any(each.ref == record.ref for each in clash.records)]
    for clash in own_clashes[:_MOST_CLASHES]:
        notes.append(f"{clash.label.capitalize()}: {clash.explanation}")
    return notes


def _on_supersession(view: View, record: Record) -> list[str]:
    """Notes on why a memory is hidden, if it is, and on which memories it hides."""
    lifetimes = view.lifetimes
    state = lifetimes.state(record)
    notes = []
    if state == "scheduled":
        notes.append(f"It is hidden until {record.valid_from}.")
    elif state == "superseded":
        notes.append(f"It is hidden, since {view.ref(lifetimes.ends[record.ref].successor)} is later.")
    earlier = [each for each in lifetimes.superseded_by(record) if view.sees(each)]
    if earlier:
        verb = "will supersede" if state == "scheduled" else "supersedes"
        notes.append(f"It {verb} {coherence.names(view, earlier)}.")
    return notes
