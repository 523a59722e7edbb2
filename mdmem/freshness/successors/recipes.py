"""What a task runner's recipe that is gone is called now."""

from mdmem.freshness.anchors import Anchor
from mdmem.freshness.code import tasks
from mdmem.freshness.code.source import Source
from mdmem.freshness.kinds.configuration import recipes


def new_recipe(anchor: Anchor, old: Source, new: Source) -> str | None:
    """The recipe that a newer version of a file adds with the very body of an anchor's, if no other could be meant."""
    runner, name = recipes.recipe_of(anchor)
    before, after = tasks.recipes(old, runner) or {}, tasks.recipes(new, runner) or {}
    body = before.get(name, "").split()
    gone = [each for each in before.keys() - after.keys() if before[each].split() == body]
    arrived = [each for each in after.keys() - before.keys() if after[each].split() == body]
    return arrived[0] if body and gone == [name] and len(arrived) == 1 else None
