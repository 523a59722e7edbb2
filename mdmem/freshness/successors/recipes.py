"""What a task runner's recipe that is gone is called now."""

from mdmem.core.regex import lazy_regex
from mdmem.freshness.anchors import Anchor
from mdmem.freshness.code import tasks
from mdmem.freshness.code.source import Source
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.configuration import recipes

_OWN_NAME = lazy_regex(r"\$[({]?[@*]|\{\{ ?\.TASK\b")  # A body that uses it does something else under another.


def new_recipe(anchor: Anchor, old: Source, new: Source, tree: Tree) -> str | None:
    """The recipe that a change to a file added with the very body of an anchor's, if no other could be meant."""
    runner, name = recipes.recipe_of(anchor)
    before, after = tasks.recipes(old, runner) or {}, tasks.recipes(new, runner) or {}
    body = before.get(name, "")
    gone = [each for each in before.keys() - after.keys() if before[each].split() == body.split()]
    arrived = [each for each in after.keys() - before.keys() if after[each].split() == body.split()]
    if not body.strip() or _OWN_NAME.search(body) or gone != [name] or len(arrived) != 1:
        return None
    current = tree.source(anchor.file)
    return arrived[0] if current and arrived[0] in (tasks.recipes(current, runner) or ()) else None
