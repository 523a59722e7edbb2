"""The subcommands and long flags that a source file registers, in any language.

Libraries for command lines do this in a few ways: a string is given to something that is named for commands or
options, an argument is compared with a string, or the word is derived from the name of a marked definition.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mdmem.core.regex import lazy_regex
from mdmem.freshness.code.source import Source

_STRING = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|`[^`\n]{0,200}`)"""
_ONE = rf"(?P<names>{_STRING})"
_SEVERAL = rf"(?P<names>{_STRING}(?:\s*+[,|]\s*+{_STRING}){{0,20}})"  # "-f", "--force"
_ARGUMENT = r"(?:[\w.&]{1,60},\s*+)"  # `&options.force, `
_BRACKETED = r"\((?>[^()]{1,600}+|\([^()]{0,300}+\)){0,20}+\)"  # A list of arguments, which may have calls in it.
_SHELL_CASE = r"(?m)^[ \t]*+(?P<names>[\w\"'|=*: -]{1,100}+)\)"  # -f|--force)
_COMPARED = rf"(?:case|when)[ \t]+{_SEVERAL}"  # case "list", "ls":
_MATCH_ARM = rf"(?m)^[ \t]*+(?:Some\()?{_SEVERAL}\)?[ \t]*[=-]>"  # "list" | "ls" =>

_WORD = lazy_regex(r"[a-z][a-z0-9_:-]*")
_DASHED = lazy_regex(r"--(?P<negatable>\[no-\])?(?P<word>[a-z][\w-]*)")
_HUMP = lazy_regex(r"(?<=[a-z0-9])(?=[A-Z])")
_VARIANT = lazy_regex(r"(?m)^(?: {4}|\t)([A-Z]\w*)")


class Form(NamedTuple):
    """One way in which source code declares a subcommand or a flag, as a regular expression.

    `read` turns what the pattern captures as `names` into the words that a user types.
    """

    pattern: str
    read: Callable[[str], Iterable[str]]
    only_with: str = ""  # The form counts only in a file that has this text.


_found_in_text: WeakKeyDictionary[Source, dict[Form, frozenset[str]]] = WeakKeyDictionary()
_found_in_code: WeakKeyDictionary[Source, dict[Form, frozenset[str]]] = WeakKeyDictionary()


def hyphenated(identifier: str) -> str:
    """Turns an identifier into a command-line word: `DryRun`, `dryRun` and `dry_run` all give `dry-run`."""
    return _HUMP.sub("-", identifier).replace("_", "-").strip("-").lower()


def spellings(word: str) -> list[str]:
    """The ways that code may spell a command-line word: `dry-run`, `dry_run`, `DryRun` and `dryRun`."""
    capitalised = word.title().replace("-", "")
    return list(dict.fromkeys([word, word.replace("-", "_"), capitalised, word[:1] + capitalised[1:]]))


def _contents(strings: str) -> list[str]:
    return [string[1:-1] for string in re.findall(_STRING, strings)]


def _whole_words(strings: str) -> Iterable[str]:
    return filter(_WORD.fullmatch, _contents(strings))


def _first_word(usage: str) -> Iterable[str]:
    """The name in a line of usage, such as "deploy <env>"."""
    return filter(_WORD.fullmatch, usage[1:-1].split()[:1])


def _every_word(name: str) -> Iterable[str]:
    """The words of a name that includes its parent's, such as "env info"."""
    words = name[1:-1].split()
    return words if len(words) <= 3 and all(map(_WORD.fullmatch, words)) else []


def _case_words(patterns: str) -> Iterable[str]:
    return filter(_WORD.fullmatch, (pattern.strip("\"' ") for pattern in patterns.split("|")))


def _derived(identifier: str) -> list[str]:
    return [hyphenated(identifier.strip("\"'"))]


def _function_name(identifier: str) -> list[str]:
    return [re.sub(r"-(?:command|cmd|group|grp)$", "", hyphenated(identifier))]


def _variants(body: str) -> Iterable[str]:
    return map(hyphenated, _VARIANT.findall(body))


def _dashed_words(text: str) -> Iterator[str]:
    for found in _DASHED.finditer(text):
        yield found["word"]
        if found["negatable"]:
            yield f"no-{found['word']}"


def _dashed_strings(strings: str) -> Iterator[str]:
    """The flags in those strings that start with one. A text of help may name other flags."""
    for string in _contents(strings):
        if string.startswith(("-", "!-")):
            yield from _dashed_words(string)


DECLARED_COMMANDS = (
    # add_parser("x"), .command("x <y>"), add_subcommand("x"), new Command("x"), @Command(name = "x")
    Form(
        r"(?:add_parser|add_typer|[._]group|(?:\b|add_?|[sS]ub|add_sub|register_?|create|As)(?<!exec\.)[cC]ommand)"
        rf"\(\s*+\[?{_ARGUMENT}?(?:name\s*[=:]\s*)?{_ONE}",
        _first_word,
    ),
    # Command::new("x"), which without clap starts another program
    Form(rf"(?:Command::new|SubCommand::with_name)\({_ONE}", _first_word, only_with="clap"),
    # Use: "x [y]", command: "x <y>", commandName: "x", $defaultName = 'x', setName('x')
    Form(rf"(?:Use:|command:|commandName:|\$defaultName =|\$signature =|>setName\()\s*+{_ONE}", _first_word),
    Form(rf"desc[ (]{_ONE},", _first_word, only_with="Thor"),
    # The field `Name: "x"` or `name = "x y"` of a command, at the start of its braces or its class
    Form(rf"(?<!Flag)\{{\s*+[Nn]ame:\s*+{_ONE}", _every_word, only_with="Command"),
    Form(rf"Command\):\s++name = {_ONE}", _every_word),
    # "x": CommandInfo(
    Form(rf"(?m)^[ \t]*+{_ONE}:[^\n\"']{{0,40}}Command", _whole_words),
    # @cli.command() above `def x`, unless it is given a name
    Form(
        rf"\.(?:command|group)\b(?!\(\s*+(?:name=)?[\"'])(?:{_BRACKETED})?\s*+"
        rf"(?>@[\w.]++(?:{_BRACKETED})?\s*+){{0,40}}+(?:async )?def (?P<names>\w+)",
        _function_name,
    ),
    # #[derive(Subcommand)] above an enum
    Form(
        r"(?:Subcommand|Parser)\b[^{};]{0,300}?\benum \w+ \{(?P<names>(?>\n(?!\})[^\n]*+)++)",
        _variants,
        only_with="derive",
    ),
    # struct X: ParsableCommand
    Form(r"struct (?P<names>\w+): (?:Async)?ParsableCommand", _derived),
)
DISPATCHED_COMMANDS = (
    Form(_COMPARED, _whole_words),
    Form(_MATCH_ARM, _whole_words),
    Form(rf"(?:[cC]ommand|[cC]md|arg|action)[\w\[\]]{{0,20}} ===? {_ONE}", _whole_words),
    Form(_SHELL_CASE, _case_words, only_with="esac"),
)
DASHED_FLAGS = (
    # add_argument("-f", "--force"), Option(False, "--force"), o.on "--force", @Option(names = {"--force"})
    Form(
        r"(?:[oO]ption|_argument|[fF]lag|\.on(?:_tail|_head)?|\.opt)(?:_\w{1,20})?(?:<[^\n(]{1,60}>)?(?: \w+ = new)?"
        rf"[\s(,]++(?:{_ARGUMENT}|(?:names|name|aliases)\s*[=:]\s*)?(?:new ?\[\] ?)?[\[{{]?\s*+{_SEVERAL}",
        _dashed_strings,
    ),
    Form(_COMPARED, _dashed_strings),
    Form(_MATCH_ARM, _dashed_strings),
    # arg == "--force", argv.includes("--force")
    Form(rf"(?:== |arg[sv]\.(?:includes|include\?|indexOf|[cC]ontains)\(){_ONE}", _dashed_strings),
    Form(_SHELL_CASE, _dashed_words, only_with="esac"),
    Form(r"arg!\((?P<names>[^\"\n)]{1,80})", _dashed_words),
)
_UNDASHED_FLAGS = (
    # Flags().BoolVar(&force, "force"), flag.String("x"), EnumFlag(cmd, &x, "x")
    Form(
        r"(?:(?:[fF]lags?(?:\(\)|Set)?|\bfs?|\bfl)\.(?:Bool|String|U?[iI]nt|Float|Duration|Count|Var|Func)\w{0,20}"
        rf"|(?<=[a-z])Flag)\({_ARGUMENT}{{0,2}}{_ONE}",
        _whole_words,
    ),
    # .long("force"), long = "force", .option("force"), addOption('force'), BoolFlag{Name: "force"}
    Form(rf"(?:long = |[lL]ong\(|(?:\b|add|Input)[oO]ption\(|Flag\{{\s*+Name:)\s*+{_ONE}", _whole_words),
)
DERIVED_FLAGS = (
    # #[arg(long)] above a field
    Form(
        r"\blong\s*+[,)][^\]]{0,2000}+(?>\][^\]\n][^\]]{0,500}+){0,3}+\]"
        r"\s*+(?:#\[[^\n]*+\s*+){0,5}(?:pub\S* )?(?P<names>\w+):",
        _derived,
        only_with="#[",
    ),
    # force: bool = typer.Option(
    Form(
        r"(?m)(?:^|[(,])[ \t]*+(?P<names>\w++): (?:Annotated\[\s*+)?[^\n:]{0,80}?\s*+typer\.Option\(",
        _derived,
        only_with="typer",
    ),
    # @Flag var force
    Form(rf"@(?:Option|Flag)\b(?:{_BRACKETED})?\s*+(?:\w+ )?var (?P<names>\w+)", _derived),
    # method_option :force
    Form(r"option :(?P<names>\w+)", _derived, only_with="Thor"),
    # force: { type: "boolean" }, in a file that reads arguments
    Form(
        r"(?m)(?:^|[{,])[ \t]*+(?P<names>[\w\"'-]++): \{[^{}]{0,200}?type: [\"'](?:boolean|string|number)",
        _derived,
        only_with="arg",
    ),
)

COMMANDS = DECLARED_COMMANDS + DISPATCHED_COMMANDS
SPELLED_FLAGS = DASHED_FLAGS + _UNDASHED_FLAGS
FLAGS = SPELLED_FLAGS + DERIVED_FLAGS


def registered(source: Source, forms: Iterable[Form]) -> set[str]:
    """The subcommands or flags that a file declares in any of these forms. Flags are without their leading dashes."""
    if source.language.is_data:
        return set()
    return {word for form in forms for word in _in_code(source, form)}


def registers(source: Source, word: str, forms: Iterable[Form]) -> bool:
    """Whether a file declares this subcommand or flag in any of these forms."""
    if source.language.is_data:
        return False
    # The raw text is tried first because that is far cheaper than setting comments apart.
    return any(word in _in_text(source, form) and word in _in_code(source, form) for form in forms)


def has_string(source: Source, word: str) -> bool:
    """Whether a file's code has a string that is exactly this word."""
    strings = [f"{quote}{word}{quote}" for quote in "\"'`"]
    return any(string in source.text and string in source.code for string in strings)


def _in_text(source: Source, form: Form) -> frozenset[str]:
    known = _found_in_text.setdefault(source, {})
    if form not in known:
        known[form] = _words(source.text, form)
    return known[form]


def _in_code(source: Source, form: Form) -> frozenset[str]:
    known = _found_in_code.setdefault(source, {})
    if form not in known:
        known[form] = _words(source.code, form)
    return known[form]


def _words(code: str, form: Form) -> frozenset[str]:
    if form.only_with not in code:
        return frozenset()
    return frozenset(word for found in re.finditer(form.pattern, code) for word in form.read(found["names"]))
