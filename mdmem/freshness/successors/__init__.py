"""What became of something that is gone: where a file moved to, and what a definition or a recipe is called now.

A good guess is enough for a finding to mention. The `sure` functions ask for more, since a repair rests on them.
"""

from mdmem.freshness.successors.definitions import is_sure_home, new_name, sure_name
from mdmem.freshness.successors.files import is_sure_place, new_place
from mdmem.freshness.successors.recipes import new_recipe

__all__ = ["is_sure_home", "is_sure_place", "new_name", "new_place", "new_recipe", "sure_name"]
