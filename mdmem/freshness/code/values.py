"""The value of a constant, and the items of a list, in a form that reformatting leaves alone."""

import re

from mdmem.core.regex import lazy_regex

# 3600, 0xFF, 1_000L or 5u32. The group is the number without its suffix.
NUMBER = lazy_regex(
    r"(?<![\w.])(?:0o)?(0[xX][0-9a-fA-F_]{1,16}|\d[\d_]{0,20}(?:\.\d{1,30})?(?:[eE]-?\d{1,2})?)"
    r"(?:[uUlLfFdDm]{1,3}|[ui]\w{1,4})?(?!\w|\.\d)"
)
# getenv("LEVEL", "info") or process.env.PORT || 80
FROM_ENVIRONMENT = lazy_regex(r"""(?i)env.*?(?:,|\|\||\?\?| or )\s*(["'][^"']*["']|[\d._]+)\)*$""")

_STRING = lazy_regex(r"""[a-zA-Z]?(["'`])((?:(?!\1).)*)\1(?:\.freeze| as const)?""")
_BARE_STRING = lazy_regex(r"[\w./:@-]{1,120}")
_OPERATOR = lazy_regex(r"\s*(\*\*|<<|\*)\s*")
_INNER_PRODUCT = lazy_regex(r"(?<![\w.])\d[\d_]*+(?> ?\* ?\d[\d_]*+)++(?![\w.]| ?\*\*)")  # 24 * 60
_TRAILING_COMMENT = lazy_regex(r""" //[^"']*$""")  # The C grammar leaves it in the value of a macro.
_TRAILING_COMMA = lazy_regex(r",(?=[)\]}])")
_TOKEN = lazy_regex(r""""(?>[^"\\]|\\.)*+"|'(?>[^'\\]|\\.)*+'|->|=>|.""", re.DOTALL)
# What may stand before the bracket of a list: `frozenset(`, `new Set(`, `List.of(`, `[]string`, `vec!` or `&`
_COLLECTION = lazy_regex(
    r"&?(?:new )?(?:"
    r"(?:map)?\[[\w.]*\][\w.*\[\]]+(?:\{\})?(?=\{)|[\w.<>]*\[\] ?(?=\{)|vec!|(?:\w+\.)?Literal"
    r"|(?:frozenset|set|tuple|array|Set|Map|Object\.freeze|\w+\.(?:of|asList|enum)|\w+Of)(?:<[^()]*>)?(?=\()"
    r")?(?=[(\[{])"
)
_AFTER_LIST = lazy_regex(r"(?:\.freeze| ?as .*| ?satisfies .*)?")
_WORD_LIST = lazy_regex(r"%[wi][(\[]([^)\]]*)[)\]](?:\.freeze)?")  # Ruby's %w[a b]
# "a", :a, a.B or 5, by itself or as a key
_ITEM = lazy_regex(r"""(?:(["'])(?P<text>[^"',]{1,60})\1|:?(?:\w+(?:\.|::))*(?P<name>\w+))(?: ?(?::(?!:)|=>|to ).*)?""")
_MOST_STRING_CHARS = 120
_MOST_EXPRESSION_CHARS = 80
_MOST_FACTORS = 6
_MOST_EXPONENT = 64
_MOST_BASE = 1e4


def normal(written: str, *, has_bare_strings: bool = False) -> str | None:
    """A value as anchors record it: `60 * 60` is `3600`, and quotes are double. None if it is computed.

    An expression with a single number in it, such as `30*time.Second`, is kept as it is.
    """
    text = _TRAILING_COMMENT.sub("", " ".join(written.split()))
    while text.startswith("(") and text.endswith(")") and "(" not in text[1:]:
        text = text[1:-1].strip()
    fallback = FROM_ENVIRONMENT.search(text[:200])
    if fallback:
        text = fallback[1]

    string = _STRING.fullmatch(text)
    if string:
        if len(text) > _MOST_STRING_CHARS:
            return None
        return _product(string[2]) or f'"{string[2]}"'
    if text.lower() in ("true", "false"):
        return text.lower()
    product = _product(text)
    if product:
        return product
    if has_bare_strings:
        return f'"{text}"' if _BARE_STRING.fullmatch(text) else None
    compact = _TRAILING_COMMA.sub("", text.replace(" ", "").replace("'", '"'))
    if len(compact) <= _MOST_EXPRESSION_CHARS and len(NUMBER.findall(compact)) == 1:
        return compact
    return None


def with_products_worked_out(written: str) -> str:
    """An expression with each run of multiplied literals as one number: `from_secs(60 * 60)` as `from_secs(3600)`."""
    if len(written) > _MOST_STRING_CHARS or any(quote in written for quote in "\"'`"):
        return written
    return _INNER_PRODUCT.sub(lambda run: _product(run[0]) or run[0], written)


def form(value: str) -> str:
    """The shape of a normalised value, with its literals blanked: `30*time.Second` gives `#*time.Second`.

    Only values of the same shape can be compared.
    """
    if value.startswith('"'):
        return '""'
    return re.sub(rf"-?{NUMBER.pattern}|true|false", "#", value)


def number_in(value: str) -> float | None:
    """The number in a normalised value, as 30 in `30*time.Second`. None for a string, or if there is none."""
    literal = NUMBER.search(value)
    if literal is None or value.startswith('"'):
        return None
    sign = -1 if value.startswith("-") else 1
    return sign * to_number(literal[1])


def to_number(digits: str) -> float:
    """The number that decimal or hexadecimal digits spell, with any separators among them."""
    digits = digits.replace("_", "").replace(",", "").lower()
    if "x" in digits:
        return float(int(digits.replace("x", "x0"), 16))
    return float(digits)


def items(written: str) -> list[str] | None:
    """The items of a list, set or union, or the keys of a map. None unless all of them are plainly written."""
    text = " ".join(written.split())
    words = _WORD_LIST.fullmatch(text)
    if words:
        return words[1].split()
    pieces = _elements(text)
    if pieces is None and text.lstrip("| ").startswith(("'", '"')) and "|" in text:
        pieces = text.lstrip("| ").split("|")
    found = []
    for piece in pieces or ():
        item = _ITEM.fullmatch(piece.strip())
        if item is None:
            return None
        found.append(item["text"] or item["name"])
    return list(dict.fromkeys(found)) or None


def bracketed(text: str, brackets: str = "()[]{}") -> tuple[list[str], str]:
    """Splits a text that starts with a bracket into its unstripped items and the rest.

    `(a, b) c` gives `["a", " b"]` and `" c"`.
    """
    opening, closing = set(brackets[::2]), set(brackets[1::2])
    pieces = []
    depth, start = 0, 1
    for token in _TOKEN.finditer(text):
        depth += (token[0] in opening) - (token[0] in closing)
        if depth == 0 or (depth == 1 and token[0] == ","):
            pieces.append(text[start : token.start()])
            start = token.end()
        if depth == 0:
            return pieces, text[start:]
    return [*pieces, text[start:]], ""


def _elements(text: str) -> list[str] | None:
    """The pieces of a collection, which may be wrapped in another, as in `frozenset({...})`."""
    pieces = None
    for _ in range(3):
        prefix = _COLLECTION.match(text)
        if prefix is None:
            break
        inside, rest = bracketed(text[prefix.end() :])
        if not _AFTER_LIST.fullmatch(rest):
            return None
        pieces = [piece.strip() for piece in inside if piece.strip()]
        if len(pieces) != 1:
            break
        text = pieces[0]
    return pieces


def _product(text: str) -> str | None:
    """A number, with products, powers and shifts of literals worked out."""
    pieces = _OPERATOR.split(text.lstrip("-"))
    operators, factors = ["*", *pieces[1::2]], pieces[::2]
    if len(factors) > _MOST_FACTORS:
        return None
    total = -1.0 if text.startswith("-") else 1.0
    previous = 1.0
    for operator, factor in zip(operators, factors, strict=True):
        literal = NUMBER.fullmatch(factor)
        if literal is None:
            return None
        number = to_number(literal[1])
        if operator == "*":
            total *= number
        elif number > _MOST_EXPONENT or previous > _MOST_BASE:
            return None
        elif operator == "<<":
            total *= 2**number
        else:
            total *= previous ** max(number - 1, 0)  # The base has been multiplied in once already.
        previous = number
    return f"{total:.15g}"
