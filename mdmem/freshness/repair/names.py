"""Corrections for a definition or a recipe that has been renamed."""

import re

from mdmem.core.regex import lazy_regex
from mdmem.freshness.anchors import Failure
from mdmem.freshness.claims import recipe_calls
from mdmem.freshness.claims.mentions import Claims, Mention, is_distinctive, parts
from mdmem.freshness.claims.sentences import Sentence
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.configuration import recipes
from mdmem.freshness.repair.corrections import Correction, Rewording, left_over, read_well

# With other runners, a call also depends on a namespace, parameters or a decorator, or the name picks an interpreter.
_CALLED_BY_NAME_ALONE = ("make", "npm", "composer", "deno", "poe", "pdm", "task")
# "Despite its name" or "is misspelled" would not be true of another name.
_ABOUT_THE_NAME = lazy_regex(
    r"\b(?:(?:its|the|this|that|a bad|a misleading) name(?! of)|named|misnomer|misnamed|misspel\w+|typo|renam\w+)\b",
    re.IGNORECASE,
)


def renamed(failure: Failure, new_name: str, claims: Claims) -> Correction | None:
    """Puts a definition's new name, such as `Store.load` for `Session.load`, wherever a text has the old one."""
    anchor = failure.claimed.anchor
    old_parts, new_parts = anchor.name.split("."), new_name.split(".")
    old, new = next(pair for pair in zip(old_parts, new_parts, strict=True) if pair[0] != pair[1])
    owner = old_parts[0] if old != old_parts[0] else None

    rewordings = []
    for mention in claims.names:
        if old in parts(mention.text) and not _is_of_another_owner(mention, old, owner):
            word = re.search(rf"(?<![\w$]){re.escape(old)}(?![\w$])", mention.text)
            if word:
                rewordings.append(Rewording(mention.sentence, mention.start + word.start(), old, new))
    if not (read_well(rewordings, claims) and _are_complete(rewordings, old, claims)):
        return None
    return Correction(rewordings, anchor._replace(name=new_name))


def renamed_recipe(failure: Failure, new: str, claims: Claims, tree: Tree) -> Correction | None:
    """Puts a recipe's new name in each command that runs it."""
    anchor = failure.claimed.anchor
    runner, old = recipes.recipe_of(anchor)
    if runner is None or runner.name not in _CALLED_BY_NAME_ALONE:
        return None
    if recipes.is_anywhere(runner, old, tree):
        return None  # One of the commands may mean that namesake.
    calls = recipes.calls_of(anchor, claims)
    rewordings = []
    for call in calls:
        words = list(re.finditer(rf"(?<= ){re.escape(old)}(?!\S)", call.mention.text))
        # `npm test` works, but `npm unit` does not, and `yarn audit` would not run a script.
        if len(words) != 1 or (runner.name in recipe_calls.TAKE_RUN and not call.says_run):
            return None
        rewordings.append(Rewording(call.mention.sentence, call.mention.start + words[0].start(), old, new))
    is_quoted = all(call.mention.quoted for call in calls)
    if not (read_well(rewordings, claims, is_a_word_too=is_quoted) and _are_complete(rewordings, old, claims)):
        return None
    return Correction(rewordings, anchor._replace(name=anchor.name.removesuffix(old) + new))


def _are_complete(rewordings: list[Rewording], old: str, claims: Claims) -> bool:
    """Whether nothing about an old name is left once it has been replaced in these places."""
    if any(_ABOUT_THE_NAME.search(each.sentence.masked) for each in rewordings):
        return False
    # Where the text denies the name, or has it in a way that was not understood, it would be left half corrected.
    return not any(_is_code(old, sentence, position) for sentence, position in left_over(old, rewordings, claims))


def _is_of_another_owner(mention: Mention, member: str, owner: str | None) -> bool:
    """Whether a mention is of some other type's member, as `Cache.load` is where `Session.load` is meant."""
    names = parts(mention.text)
    qualifiers = names[: names.index(member)]
    if not qualifiers:
        return False
    if owner is None:
        return qualifiers[-1][0].isupper()
    return qualifiers[-1].replace("_", "").lower() not in (owner.replace("_", "").lower(), "self", "this")


def _is_code(name: str, sentence: Sentence, position: int) -> bool:
    """Whether a name stands for code at this position, and is not an ordinary word or a part of a file's name."""
    before, after = sentence.text[:position], sentence.text[position + len(name) :]
    if before.endswith("/") or re.match(r"/|\.[a-z]{1,4}\b(?!\()", after):
        return False
    return is_distinctive(name) or sentence.fenced or before.count("`") % 2 == 1
