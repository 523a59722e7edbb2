"""Constants whose value the text states."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from mdmem.core.model import FindingKind
from mdmem.core.regex import lazy_regex
from mdmem.freshness.anchors import Anchor, Claimed, Failure, Fault, Kind
from mdmem.freshness.claims import stated_values, subjects
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.quantities import ROUNDING, Quantity, in_code, quantities, quantity_at
from mdmem.freshness.code import values
from mdmem.freshness.code.source import Source, has_word, occurrences
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.definitions import first_release, symbols
from mdmem.freshness.kinds.definitions.resolving import Resolved
from mdmem.freshness.kinds.definitions.symbols import Place
from mdmem.freshness.kinds.places import paths
from mdmem.syntax import secrets

_MOST_STEPS = 3
_MOST_OPERANDS = 6
_MOST_NAMESAKES = 50
_WORDS_BEFORE = 2
_REFERENCE = lazy_regex(r"(?:\w+(?:\.|::))*[^\W\d]\w*")  # `OTHER` or `limits.OTHER`
_SELF = ("self", "Self", "this", "cls", "static")
_OPERAND = lazy_regex(rf"(?<![\w.\"'])(?:{_REFERENCE.pattern})(?![\w(.\"'=:])")  # But no call or keyword
_NEXT_CLAUSE = lazy_regex(r";|,? (?:and|so|because|which) ")
_BEFORE_A_VALUE = lazy_regex(r"""(?: is| to|=) ?[`"']{1,2}$""")  # In "is `a/b`", the path is the value.
_WITH_DIRECTIVE = lazy_regex(r'[^"]+#(?:if|el|endif|define)')  # Version 0.1.0 recorded values such as `0;#endif`.
_OCTAL = lazy_regex(r"0o?([0-7]+)")
_CONSTANT_KEYWORD = lazy_regex(r"\b(?:const|constexpr|static (?:final|readonly|let))\b")
_GO_DECLARATION = lazy_regex(r"^(?:var|const)\b", re.MULTILINE)
_NOT_COUNTED = ("times", "bits", "digits", "less", "plus", "minus")  # "2 times the limit"
_QUOTED_TEXT = lazy_regex(r"""[^`"'\s]+(?=[`"'])""")
_TRUTH = lazy_regex(r"(?:true|false)\b", re.IGNORECASE)
# Words that describe a string, where they could be taken for its text.
_DESCRIPTIONS = frozenset(
    ["const", "final", "none", "nil", "null", "private", "public", "readonly", "static", "str", "string", "undefined"]
)


def find(resolved: Resolved, claims: Claims, tree: Tree | None) -> Iterator[Anchor]:
    """An anchor for the value of a name, if the text states it. With a `tree`, the value may be another file's."""
    mention = resolved.mention
    if mention.sentence.tries_a_value(mention.start) or stated_values.is_supposed(mention):
        return
    for place in resolved.places:
        value = value_of(place, tree)
        if value and statement_of(value, mention, claims):
            is_plain = first_release.finds(resolved.anchor.name, place.definition, place.source)
            is_plain = is_plain and value == _literal(place)
            yield Anchor("value" if is_plain else "equals", place.source.path, resolved.anchor.name, value)
            return


def contradicted(resolved: Resolved, claims: Claims, tree: Tree) -> Iterator[Failure]:
    """Each statement that gives a constant a value which it does not have."""
    if len(resolved.places) != 1 or not _is_fixed(resolved.places[0]):
        return
    place, name = resolved.places[0], resolved.anchor.name
    value = value_of(place, tree)
    if value is None or not resolved.mention.text.endswith(place.definition.name) or is_secret(name, value):
        return
    for mention in subjects.mentions_of(resolved.mention.text, claims):
        stated = _other_value(mention, value, place)
        if stated and not is_secret(name, stated) and not _is_said_of_another_file(mention, place, claims):
            anchor = Anchor("value", place.source.path, name, stated)
            yield Failure(Claimed(anchor, mention), _differs("value-changed", anchor, place.source, value))


def value_of(place: Place, tree: Tree | None = None) -> str | None:
    """A constant's value, normalised as anchors record it. None if it is computed.

    If it is set to another constant, that one is looked up in the same file or, given `tree`, in the project.
    """
    for _ in range(_MOST_STEPS):
        if place.definition.kind != "value":
            return None
        value = _literal(place) or values.normal(values.with_products_worked_out(place.definition.value or ""))
        if value:
            return value
        target = referred_to(place.definition.value or "", place.source, tree, but_not=place)
        if target is None:
            break
        place = target
    return None


def referred_to(written: str, source: Source, tree: Tree | None, but_not: Place | None = None) -> Place | None:
    """The one constant that an expression names. Never one that holds a secret, or is in a file that git ignores."""
    if not _REFERENCE.fullmatch(written):
        return None
    name = ".".join([part for part in re.split(r"\.|::", written) if part not in _SELF][-2:])
    found = [place for place in symbols.places_in([source], name) if place != but_not]
    if not found and tree:
        others = symbols.search(name, tree, worst=0)
        found = list(islice((each for each in others if each.source.language == source.language), 2))
    if len(found) != 1 or is_secret(name, found[0].definition.value or ""):
        return None
    return found[0]


def statement_of(value: str, subject: Mention, claims: Claims) -> Mention | None:
    """Finds where a text says that the name `subject` has this normalised value, or returns None.

    The mention returned is the name if that sentence has it, and otherwise the value.
    """
    for written in _places_of(value, subject, claims):
        named = (each for each in claims.names if each.sentence is written.sentence and each.text == subject.text)
        return next(named, written)
    return None


def _places_of(value: str, subject: Mention, claims: Claims) -> Iterator[Mention]:
    """The words in which a text gives this value to a name."""
    amount = _amount(value)
    for sentence in subjects.sentences_about(subject.text, claims):
        if amount is None:
            spans = _spans_of_text(value, sentence.text.replace(subject.text, " " * len(subject.text)))
            spans += stated_values.switch_words(subject.text, sentence.text, value)
        else:
            spans = [
                (each.start, each.end)
                for each in quantities(sentence)
                if _gives(each, amount)
                and not stated_values.is_anothers_number(subject.text, sentence.text, each.start)
            ]
        for start, end in spans:
            yield Mention(sentence.text[start:end], sentence, start, quoted=False)


def is_secret(name: str, value: str) -> bool:
    """Whether showing this value would give away a password, key or token."""
    return secrets.holds_one(f"{name} = {value}")


def _literal(place: Place) -> str | None:
    source, definition = place
    if definition.kind != "value" or definition.value is None:
        return None
    return values.normal(definition.value, has_bare_strings=source.language.family in ("data", "shell"))


def _spans_of_text(value: str, text: str) -> list[tuple[int, int]]:
    """Where a string or a truth value is written. One letter would be found by chance."""
    wanted = value.strip('"')
    if len(wanted) < 2:
        return []
    if not value.startswith('"'):
        text = text.lower()
    return [(start, start + len(wanted)) for start in occurrences(text, wanted)]


def _amount(value: str) -> Quantity | None:
    """The number in a normal value, with its unit if the value names one."""
    number = values.number_in(value)
    return None if number is None else in_code(number, value)


def _gives(stated: Quantity, amount: Quantity) -> bool:
    return stated.equals(amount.number) or stated.is_as_much_as(amount)


def _worked_out(place: Place, tree: Tree) -> str | None:
    """A constant's normal value, once the constants in its expression are replaced with theirs."""

    def value_in_place_of(operand: re.Match[str]) -> str:
        target = referred_to(operand[0], place.source, tree, but_not=place)
        value = value_of(target, tree) if target else None
        return value or operand[0]

    written = place.definition.value or ""
    if len(_OPERAND.findall(written)) > _MOST_OPERANDS:
        return None
    expression = _OPERAND.sub(value_in_place_of, written)
    if _REFERENCE.fullmatch(expression) and in_code(1, f"1*{expression}").scales:  # `time.Hour`
        expression = f"1*{expression}"
    return values.normal(values.with_products_worked_out(expression))


def _comes_to(value: str, place: Place, tree: Tree) -> bool:
    """Whether a constant has this value, though written another way, as `60 * MINUTE` and `1.hour` are 3600."""
    worked_out = _worked_out(place, tree)
    if worked_out is None or worked_out == value:
        return worked_out == value
    then, now = _amount(value), _amount(worked_out)
    return bool(then and now and (then.scales or now.scales) and then.is_as_much_as(now))


def _is_fixed(place: Place) -> bool:
    """Whether a definition gives the value itself, and not a default that a deployment or an object may change."""
    source, definition = place
    if source.language.family in ("data", "shell") or values.FROM_ENVIRONMENT.search((definition.value or "")[:200]):
        return False
    if _CONSTANT_KEYWORD.search(source.span(definition).partition("=")[0]):
        return True
    assignments = re.findall(rf"\b{re.escape(definition.name)} *[-+*|]?=(?!=)", source.bare)
    if len(assignments) > 1 or _is_go_variable(place):
        return False
    return definition.name.isupper() or not definition.owners


def _is_said_of_another_file(mention: Mention, place: Place, claims: Claims) -> bool:
    """Whether the statement names a file other than the constant's. That file may well override the value."""
    sentence = mention.sentence
    clause = _NEXT_CLAUSE.search(sentence.text, mention.start)
    end = clause.start() if clause else len(sentence.text)
    for path in claims.paths:
        is_in_statement = path.sentence is sentence and path.start < end and path.start != mention.start
        is_own = f"/{place.source.path}".endswith(f"/{path.text.removeprefix('./')}")
        is_value = bool(_BEFORE_A_VALUE.search(path.before))
        if is_in_statement and "." in path.text and not (is_own or is_value):
            return True
    return False


def _is_go_variable(place: Place) -> bool:
    """Whether it is declared with Go's `var`, so that the linker may set it, as it often sets a version."""
    if place.source.language.family != "go":
        return False
    lines_so_far = place.source.bare.split("\n")[: place.definition.line + 1]
    return _GO_DECLARATION.findall("\n".join(lines_so_far))[-1:] == ["var"]


def _other_value(mention: Mention, value: str, place: Place) -> str | None:
    """What a statement says that its subject is, if that is of the same sort as `value` and cannot be the same."""
    given = stated_values.after(mention)
    if given is None:
        return None
    text = mention.sentence.text
    stated = None
    if values.number_in(value) is not None:
        stated = _other_number(mention, given, value, place)
    elif value in ("true", "false"):
        truth = _TRUTH.match(text, given.start)
        if truth and truth[0].lower() != value:
            stated = truth[0]
    elif given.is_quoted and not given.is_aside:
        stated = _other_string(text, given.start, value, place.source)
    if stated is None or not stated_values.ends_at(mention, given.start + len(stated)):
        return None
    return f'"{stated}"' if value.startswith('"') else stated


def _other_number(mention: Mention, given: stated_values.StatedValue, value: str, place: Place) -> str | None:
    """The number that is given, with its unit, if no reading makes it the constant's."""
    quantity = quantity_at(mention.sentence, given.start)
    if quantity is None or _may_agree(quantity, value, place.definition.value or ""):
        return None
    written = mention.sentence.text[given.start : quantity.end]
    if quantity.scales:
        return written
    counts_things = quantity.unit.endswith("s") and quantity.unit not in _NOT_COUNTED
    if counts_things and not given.is_aside:
        return written
    return written.removesuffix(quantity.unit).rstrip()


def _may_agree(stated: Quantity, value: str, written: str) -> bool:
    """Whether a stated number could be a constant's normal `value`, which the code has as `written`."""
    amount = _amount(value)
    if amount is None or _gives(stated, amount):
        return True
    octal = _OCTAL.fullmatch(written)
    if octal and stated.number == int(octal[1], 8):
        return True
    if values.form(value) != "#" and not amount.scales:
        return True  # The number is only a part of a computation, as in `BASE * 1000`.
    if amount.scales and stated.scales:
        return stated.is_as_much_as(amount, tolerance=ROUNDING)
    if amount.scales:
        return amount.could_be(stated.number)
    may_be_converted = bool(stated.scales) or stated.unit.endswith("s") or stated.number % 1 != 0
    return may_be_converted and stated.could_be(amount.number)


def _other_string(text: str, start: int, value: str, source: Source) -> str | None:
    quoted = _QUOTED_TEXT.match(text, start)
    if quoted is None:
        return None
    stated, actual = quoted[0].lower(), value.strip('"').lower()
    is_template = re.search(r"[{$%<*\\]", stated + actual)
    if is_template or stated in _DESCRIPTIONS or source.uses(quoted[0], in_strings=False):
        return None
    is_short_for_it = has_word(actual.replace("_", " "), stated.strip("/.").replace("_", " "))  # A host for its URL.
    return None if is_short_for_it or stated.strip("/.") == actual.strip("/.") else quoted[0]


def _claim(anchor: Anchor, claims: Claims) -> Mention | None:
    subject = symbols.claim(anchor, claims)
    if subject is None or not anchor.value or _WITH_DIRECTIVE.match(anchor.value):
        return None
    return statement_of(anchor.value, subject, claims)


def _check(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    places = symbols.locate(anchor, tree)
    current = [value_of(place, tree) for place in places]
    if not places or anchor.value in current:
        return None  # If it is gone, its symbol anchor says so.
    if _comes_to(anchor.value, places[0], tree):
        return None
    (source, definition), now = places[0], current[0]
    is_stated = now is not None and _claim(anchor._replace(value=now), claims) is not None
    is_ignored = source.path not in tree.files  # Then it may hold secrets, and nobody else has it.

    if now is None or values.form(now) != values.form(anchor.value):
        # Computed or written another way: it may well come to the same.
        if is_stated or has_word(source.span(definition).replace("_", ""), anchor.value.strip('"')):
            return None
        if now is None or is_ignored:
            detail = f"`{anchor.name}` in {source.path} is no longer {anchor.value}"
            return Fault("symbol-changed", anchor.name, detail, file=source.path)
        detail = f"`{anchor.name}` in {source.path} is {now} now, and no longer {anchor.value}"
        return Fault("symbol-changed", anchor.name, detail, now, file=source.path)
    if is_ignored or (is_stated and now == f"{anchor.value}000"):  # The same length of time, in milliseconds.
        return None

    # With no file named, the text may mean a namesake that has kept the value, such as another environment's.
    others: Iterable[Source] = ()
    if not paths.cites(claims, anchor.file):
        others = islice(tree.using(definition.name, worst=0), _MOST_NAMESAKES)
    has_namesake = any(_holds_in(anchor, other) for other in others)
    fault = _differs("symbol-changed" if has_namesake else "value-changed", anchor, source, now)
    written = next(_places_of(anchor.value, symbols.claim(anchor, claims) or mention, claims), mention)
    contrast = _contrast(written, anchor.value, now, is_half_corrected=is_stated)
    return fault._replace(detail=f"`{anchor.name}` in {source.path} is {contrast}")


def _contrast(written: Mention, value: str, now: str, *, is_half_corrected: bool) -> str:
    """A new value, set against the words in which a text gives the old one."""
    if is_half_corrected:
        before = " ".join(written.sentence.text[: written.start].split(" ")[-_WORDS_BEFORE - 1 :])
        return f'{now}, but the text still has "{before}{written.text}"'
    converted = _in_units_of(written, value, now)
    return f"{now} ({converted}), not {written.text}" if converted else f"{now}, not {value}"


def _in_units_of(written: Mention, value: str, now: str) -> str | None:
    """A new value in the unit in which a text gave the old one, if that is not the code's: "30 days" for 2592000."""
    stated = quantity_at(written.sentence, written.start)
    old, new = values.number_in(value), values.number_in(now)
    if not (stated and stated.scales and old and new is not None) or stated.number == old:
        return None
    return f"{new * stated.number / old:.6g} {stated.unit}"


def _differs(kind: FindingKind, anchor: Anchor, source: Source, now: str) -> Fault:
    detail = f"`{anchor.name}` in {source.path} is {now}, not {anchor.value}"
    return Fault(kind, anchor.name, detail, now, file=source.path)


def _holds_in(anchor: Anchor, source: Source) -> bool:
    return any(value_of(place) == anchor.value for place in symbols.places_in([source], anchor.name))


VALUE = Kind(_claim, _check, _holds_in)
