"""Which definitions version 0.1.0 is sure to find, so that a teammate who still has it sees no false alarm.

That version reads code by patterns and indentation, and calls missing whatever it does not find. So only the plainest
forms get the kinds `symbol` and `value`. The rest get `defined` and `equals`, which it ignores.
"""

from mdmem.core.regex import lazy_regex
from mdmem.freshness.code.definitions import Definition
from mdmem.freshness.code.source import Source

# `export async function name`, `func (c *Cart) Name`, `def self.name`, `class A::Name` or `has_many :name`
_AFTER_A_KEYWORD = lazy_regex(
    r"\s*(?:(?:export|default|async|pub|public|private|static|final|abstract) )*"
    r"(?:(?:class|module|interface|struct|enum|trait|type|def|fn|fun|func|function|const|let|var) "
    r"(?:self\.|\(\w+ \*?\w+\) |(?:\w+::)+)?|(?:attr_\w+|scope|has_many|has_one|belongs_to) :)(?P<name>\w+)"
)
_ASSIGNED = lazy_regex(r"\s*(?P<name>\w+)(?:: [^=]+)? = ")  # `NAME = ` or `name: int = `
# Literals whose end that version does not see, so that it takes the code after them for a string or a comment.
_MISREAD_LITERALS = {
    "javascript": lazy_regex(r"[=(] ?/(?![/*]).{0,200}(?:`|/\*)"),  # A regular expression such as /[`*]/
    "rust": lazy_regex(r'\br"[^"]*\\"'),  # A raw string that ends in a backslash
}


def finds(name: str, definition: Definition, source: Source) -> bool:
    """Whether that version finds this definition under a name such as `member` or `Owner.member`."""
    family = source.language.family
    if family == "c" or (family in _MISREAD_LITERALS and _MISREAD_LITERALS[family].search(source.text)):
        return False
    lines = source.bare.split("\n")
    if definition.nested or not _starts_its_line(definition, lines[definition.line], source):
        return False
    owner = name.rpartition(".")[0]
    if not owner:
        return True
    return any(
        each.kind == "type"
        and each.line < definition.line <= each.last_line
        and _starts_its_line(each, lines[each.line], source)
        and _indent(lines[each.line]) < _indent(lines[definition.line])
        for each in source.definitions(owner)
    )


def _starts_its_line(definition: Definition, line: str, source: Source) -> bool:
    start = _AFTER_A_KEYWORD.match(line)
    if start is None and source.language.family in ("python", "ruby"):
        start = _ASSIGNED.match(line)
    return start is not None and start["name"] == definition.name


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
