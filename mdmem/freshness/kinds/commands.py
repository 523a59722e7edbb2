"""Subcommands and flags of the project's own programs, looked up where they are registered.

It takes a registration to make an anchor, and much less to keep one: any string or identifier that
is exactly the word. A longer string, such as an error message with the old spelling, is not enough.
"""

import re
from collections.abc import Iterator
from itertools import islice

from mdmem.freshness.anchors import Anchor, Fault, Kind
from mdmem.freshness.claims import shell
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.shell import Command
from mdmem.freshness.code import languages, manifests
from mdmem.freshness.code.source import Source
from mdmem.freshness.code.trees import Tree

_MOST_FILES = 200
_QUOTE = r"[\"'`]"
_NAMED = (
    r"(?:(?i:command|cmd|parser|group|typer)\w*(?:::new)?[(\[]\s*(?:[\w.]+,\s*)?(?:name\s*[=:]\s*)?|\bUse:\s*|\bdesc\s+)"
    rf"{_QUOTE}WORD(?: [^\n]*?)?{_QUOTE}"
)
_DECORATED = r"@[\w.]*(?:command|group)\b(?:\(\))?\s*(?:@.*\s*)*(?:async )?def SNAKE\("
_SHELL_CASE = r"^[ \t]*(?:\S+\|)?WORD(?:\|\S+)?\)"
_COMPARED = rf"(?:\bcase\s+|(?i:command|cmd|arg|action)[\w\[\]]* ===? ){_QUOTE}WORD{_QUOTE}|{_QUOTE}WORD{_QUOTE} =>"
_REGISTERED = f"{_NAMED}|{_DECORATED}"
_DISPATCHED = f"{_COMPARED}|{_SHELL_CASE}"
_ANY_TRACE = rf"{_QUOTE}WORD(?: [<\[][^\n]*?)?{_QUOTE}|^[ \t]*WORD:|{_SHELL_CASE}|{_REGISTERED}"
_OPTION_LINE = r"(?i:option|argument|flag|\barg\b|\bcase\b)"


def find(claims: Claims, tree: Tree) -> Iterator[Anchor]:
    for command in shell.commands(claims):
        program, script = command.words[0], _script(command.words[0], claims, tree)
        is_ours = script is not None or program in tree.derived(_programs)
        # Notes often drop the program's name, as in `project sync-config`.
        chain = command.subcommands if is_ours else command.words[:2] if _may_be_chain(command) else []
        home = script
        for depth, word in enumerate(chain):
            if not is_ours and depth == 0:
                continue
            if not (
                source := _registration(word, chain[depth - 1] if depth else None, script, tree, strict=not is_ours)
            ):
                break
            home = source
            yield Anchor("command", source.path, " ".join([*([program] if is_ours else []), *chain[: depth + 1]]))
        for flag in command.flags if is_ours or program.startswith("--") else ():
            sources = [script] if script else [home, *islice(tree.using(flag, worst=0), _MOST_FILES)]
            if source := next((s for s in sources if s and _registers_flag(s, flag, loosely=s is home)), None):
                yield Anchor("flag", source.path, flag)


def _may_be_chain(command: Command) -> bool:
    return command.mention.quoted and bool(command.subcommands) and command.words[0].isalpha()


def _programs(tree: Tree) -> set[str]:
    """The commands that installing this project provides."""
    found = {path.split("/")[-2] for path in tree.files if re.search(r"(?:^|/)cmd/[^/]+/main\.go$", path)}
    found |= {re.split(r"[/.]", path)[1] for path in tree.files if re.fullmatch(r"(?:bin|exe)/[^/]+", path)}
    for path in tree.files:
        if manifests.is_manifest(path) and languages.rank(path) == 0 and (source := tree.source(path)):
            found |= manifests.programs(source)
    return found


def _script(program: str, claims: Claims, tree: Tree) -> Source | None:
    if "." not in program and "/" not in program:
        return None
    found = [path for path in (claims.folder + program, program) if path in tree.files] or tree.ending_with(program)
    return tree.source(found[0]) if found else None


def _spelled(pattern: str, word: str) -> str:
    return pattern.replace("WORD", re.escape(word)).replace("SNAKE", re.escape(word.replace("-", "_")))


def _camel(word: str) -> str:
    return word.title().replace("-", "")


def _mentioning(word: str, tree: Tree) -> Iterator[Source]:
    for spelling in dict.fromkeys([word, word.replace("-", "_"), _camel(word)]):
        yield from (s for s in islice(tree.using(spelling, worst=0), _MOST_FILES) if not s.language.is_data)


def _registration(word: str, parent: str | None, script: Source | None, tree: Tree, *, strict: bool) -> Source | None:
    sources = [script] if script else [s for s in _mentioning(word, tree) if _is_under(s, parent)]
    for form in (_REGISTERED,) if strict else (_REGISTERED, _DISPATCHED):
        pattern = re.compile(_spelled(form, word), re.MULTILINE)
        found = [source for source in sources if pattern.search(source.code) or _is_variant(source, word)]
        if found:
            return min(found, key=lambda source: not (parent and parent in source.path))
    return None


def _is_variant(source: Source, word: str) -> bool:
    """Rust's clap derives subcommands from an enum."""
    return "Subcommand" in source.text and any(each.owners for each in source.definitions(_camel(word)))


def _is_under(source: Source, parent: str | None) -> bool:
    return parent is None or parent.replace("-", "_") in source.path.replace("-", "_") or _has(source, parent)


def _has(source: Source, word: str) -> bool:
    return bool(re.search(_spelled(_ANY_TRACE, word), source.code, re.MULTILINE)) or _is_variant(source, word)


def _registers_flag(source: Source, flag: str, *, loosely: bool) -> bool:
    word = flag[2:]
    patterns = [
        rf"{_OPTION_LINE}.*(?:\n.*){{0,3}}?{_QUOTE}(?:-\w[,|] ?)?--WORD(?:[ =/][^\n]*?)?{_QUOTE}",
        r"^\s*(?:\S+\|)?--WORD(?:[=|]\S*)?\)",
        rf"(?i:flags?)(?:\(\))?\.\w+\((?:&[\w.]+, )?{_QUOTE}WORD{_QUOTE}|\blong(?: = |\(){_QUOTE}WORD{_QUOTE}",
        r"\blong\b[^\]]*\]\s*(?:pub )?SNAKE:",
        *([rf"\bSNAKE: [^\n]*Option\(|{_QUOTE}?\bWORD{_QUOTE}?: \{{\s*type:"] if loosely else []),
    ]
    if word not in source.text and word.replace("-", "_") not in source.text:
        return False
    return bool(re.search(_spelled("|".join(patterns), word), source.code, re.MULTILINE))


def _flag_holds_in(anchor: Anchor, source: Source) -> bool:
    word = anchor.name[2:]
    if re.search(_spelled(r"--WORD(?![\w-])", word), source.code):
        return True
    is_positional = re.search(_spelled(rf"argument\(\s*{_QUOTE}[<\[]?(?:WORD|SNAKE)\b", word), source.code)
    # Where flags are spelled out with their dashes, a bare word is no flag.
    spells_out = re.search(
        rf"argument\(\s*{_QUOTE}-|option\(\s*{_QUOTE}-|^\s*(?:\S+\|)?--\S+\)", source.code, re.I | re.M
    )
    derived = re.search(_spelled(rf"{_QUOTE}WORD{_QUOTE}|\bSNAKE\??:", word.removeprefix("no-")), source.code)
    return bool(derived and not is_positional and (not spells_out or "typer" in source.code or word.startswith("no-")))


def _claim(anchor: Anchor, claims: Claims) -> Mention | None:
    wanted = anchor.name.split()
    for command in shell.commands(claims):
        if anchor.name in command.flags or (wanted and command.words[: len(wanted)] == wanted):
            return command.mention
    return None


def _command_holds_in(anchor: Anchor, source: Source) -> bool:
    return _has(source, anchor.name.rpartition(" ")[2])


def _check_command(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    *outer, word = anchor.name.split()
    home = tree.source(anchor.file)
    if home and _command_holds_in(anchor, home):
        return None
    parent = outer[-1] if len(outer) > 1 else None
    # A hyphenated word is distinctive enough anywhere; a common one only beside its parent command.
    others = (s for s in _mentioning(word, tree) if "-" in word or _is_under(s, parent))
    if any(_has(source, word) for source in others) or _is_file_based(word, tree):
        return None
    return Fault("command-gone", anchor.name, f"`{anchor.name}` is no longer a command in {anchor.file} or elsewhere")


def _is_file_based(word: str, tree: Tree) -> bool:
    return any(
        re.search(_spelled(r"commands/(?:WORD|SNAKE)\.\w+$", word), path) for path in tree.files if "commands/" in path
    )


def _check_flag(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    home = tree.source(anchor.file)
    if home and _flag_holds_in(anchor, home):
        return None
    is_script = any(c.mention is mention and anchor.file.endswith(c.words[0]) for c in shell.commands(claims))
    if is_script and home is None:
        return None  # The script's own anchor reports it.
    imports = " ".join(re.findall(r"(?m)^.*\b(?:import|require|source|from)\b.*$", home.code)) if home else ""
    for source in _mentioning(anchor.name[2:], tree):
        stem = source.path.rpartition("/")[2].partition(".")[0]
        if (not is_script or stem in re.findall(r"\w+", imports)) and _registers_flag(
            source, anchor.name, loosely=True
        ):
            return None
    return Fault("command-gone", anchor.name, f"`{anchor.name}` is no longer an option in {anchor.file}")


COMMAND = Kind(_claim, _check_command, _command_holds_in)
FLAG = Kind(_claim, _check_flag, _flag_holds_in)
