"""The languages that files are written in, and which files count as the project's code.

A language with a grammar is parsed: see `queries/README.md`. In any other, only comments and strings are told apart.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from mdmem.core.regex import lazy_regex

_STRINGS = r'(?<!\\)"(?>[^"\\\n]|\\.)*+"' + r"|(?<!\\)'(?>[^'\\\n]|\\.)*+'"  # "a" or 'a', on one line
_SLASHES = r"(?<!:)//[^\n]*|(?<!\S)/\*[\s\S]*?(?:\*/|\Z)"  # // a or /* a */, but no URL or glob
_HASH = r"(?<!\S)#[^\n]*"  # # a


class Grammar(NamedTuple):
    """Where a tree-sitter grammar is, and the files in `queries/` that go with it."""

    package: str  # Without `tree_sitter_`.
    queries: str
    function: str = "language"


@dataclass(frozen=True)
class Language:
    """A programming or settings language, with the suffixes of its files and how to parse them.

    Two are equal if they are of one `family`, within which a definition may move.
    """

    family: str
    suffixes: str = field(compare=False)
    grammar: Grammar | None = field(default=None, compare=False)
    comments: str = field(default=_HASH, compare=False)  # A pattern, for a language with no grammar.
    is_markup: bool = field(default=False, compare=False)  # Only its scripts are parsed.

    @property
    def is_data(self) -> bool:
        """Whether it is for settings rather than programs."""
        return self.family == "data"

    @property
    def has_keyword_arguments(self) -> bool:
        """Whether callers write the names of parameters."""
        return self.family in ("python", "ruby", "php", "c#", "swift") or "kt" in self.suffixes.split()

    @cached_property
    def lexer(self) -> re.Pattern[str]:
        """A regular expression that matches a string literal or, in the group `comment`, a comment."""
        return re.compile(f"(?P<comment>{self.comments})|{_STRINGS}", re.MULTILINE)


_TYPESCRIPT = Grammar("typescript", "ecmascript typescript", "language_typescript")

LANGUAGES = (
    Language("python", "py pyi", Grammar("python", "python")),
    Language("javascript", "js jsx mjs cjs", Grammar("javascript", "ecmascript javascript")),
    Language("javascript", "ts mts cts", _TYPESCRIPT),
    Language("javascript", "tsx", Grammar("typescript", "ecmascript typescript tsx", "language_tsx")),
    Language("javascript", "vue svelte astro", _TYPESCRIPT, is_markup=True),
    Language("go", "go", Grammar("go", "go")),
    Language("rust", "rs", Grammar("rust", "rust")),
    Language("java", "java", Grammar("java", "java")),
    Language("java", "kt kts", Grammar("kotlin", "kotlin")),
    Language("c", "c", Grammar("c", "c")),
    Language("c", "h cc cpp cxx hh hpp hxx cu", Grammar("cpp", "c cpp")),
    Language("c#", "cs", Grammar("c_sharp", "c_sharp")),
    Language("ruby", "rb rake gemspec", Grammar("ruby", "ruby")),
    Language("php", "php", Grammar("php", "php", "language_php")),
    Language("shell", "sh bash zsh", Grammar("bash", "bash")),
    Language("swift", "swift", Grammar("swift", "swift")),
    Language("python", "pyx"),
    Language("shell", "fish ps1"),
    Language("elixir", "ex exs"),
    Language("java", "scala groovy gradle", comments=_SLASHES),
    Language("dart", "dart", comments=_SLASHES),
    Language("c", "m mm", comments=_SLASHES),
    Language("schema", "sql proto graphql gql prisma", comments=rf"--[^\n]*|{_SLASHES}|{_HASH}"),
    Language(
        "data",
        "yml yaml toml json jsonc json5 ini cfg conf properties env tf tfvars mk just",
        comments=rf"{_HASH}|^[ \t]*(?://|;)[^\n]*",
    ),
)
# Any other text still counts as a use of a name, so that an unknown language causes no false alarm.
OTHER = Language("other", "", comments=rf"{_HASH}|(?<!\S)//[^\n]*|<!--(?:(?!<!--)[\s\S])*?-->")

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}
_SUFFIX_BY_NAME = {
    "makefile": "mk",
    "justfile": "just",
    "dockerfile": "env",
    "gemfile": "rb",
    "rakefile": "rb",
    "": "env",  # As in `.env.local`.
}
_SUFFIX_BY_PROGRAM = {"python": "py", "node": "js", "bun": "js", "ruby": "rb", "php": "php"}
# Every path of a project is held against these, and patterns that try each position in it take three times as long.
_NOT_CODE = """
    .md .mdx .mdc .markdown .rst .adoc .txt .org .tex .1 .2 .3 .4 .5 .6 .7 .8 .9 .po .pot .cursorrules
    .lock .lockb .sum -lock.json -lock.yaml .log .csv .tsv .jsonl .snap .map .patch .diff .min.js .min.css
    .svg .png .jpg .jpeg .gif .ico .webp .pdf .woff .woff2 .ttf .zip .gz .jar
    /changelog /changes /news /history /readme /license
"""
_NOT_CODE_ENDINGS = tuple(_NOT_CODE.split())
_CODE_IN_TXT = lazy_regex(r"(?:CMakeLists|conanfile|(?:requirements|constraints)[\w./-]*)\.txt$")
_BORROWED = lazy_regex(
    r"(?:^|/)(?:vendor|node_modules|dist|third[_-]party|(?:__)?fixtures(?:__)?|testdata|cassettes|\.venv)/"
)
_SUPPORTING_FOLDER = lazy_regex(
    r"(?:^|/)(?:(?:__)?(?:tests?|mocks)(?:__)?|specs?|e2e|docs?|examples?|samples?|tests?[-_][\w-]+)/"
)
_SUPPORTING_STEMS = (".test", "_test", "-test", ".spec", "_spec", "-spec", "Test", "Tests")
_SUPPORTING_ENDINGS = (".example", ".sample", ".dist")


def of(path: str, text: str) -> Language:
    """The language of a file, by its name. A script with no suffix is known by its first line."""
    name = path.rpartition("/")[2].lower()
    if "." not in name and text.startswith("#!"):
        first_line = text[:100].partition("\n")[0]
        suffix = next((suffix for program, suffix in _SUFFIX_BY_PROGRAM.items() if program in first_line), "sh")
        return _BY_SUFFIX[suffix]
    suffix = name.rpartition(".")[2]
    if suffix not in _BY_SUFFIX:
        suffix = _SUFFIX_BY_NAME.get(name.partition(".")[0], "")
    return _BY_SUFFIX.get(suffix, OTHER)


def is_code(path: str) -> bool:
    """Whether a file counts as code when a name is searched for.

    Docs, data and lock files do not, since they keep mentioning what is long gone.
    """
    lowered = f"/{path.lower()}"
    if lowered.endswith(_NOT_CODE_ENDINGS) or "/.openmemory/" in lowered:
        return bool(_CODE_IN_TXT.search(path))
    return True


def is_own_code(path: str) -> bool:
    """Whether a file is code of the product itself, rather than of its tests, its examples or another project."""
    return rank(path) == 0 and is_code(path)


def rank(path: str) -> int:
    """Ranks a file by its path: 0 for the product's own, 1 for tests, docs and examples, 2 for vendored code,
    built bundles and fixtures.
    """
    folder, _, name = path.rpartition("/")
    return _rank_of_folder(folder) or int(_is_supporting(name))


@lru_cache(maxsize=50_000)
def _rank_of_folder(folder: str) -> int:
    if _BORROWED.search(f"{folder}/"):
        return 2
    return 1 if _SUPPORTING_FOLDER.search(f"{folder}/") else 0


def _is_supporting(name: str) -> bool:
    is_test = name.startswith("test_") or name == "conftest.py" or name.rpartition(".")[0].endswith(_SUPPORTING_STEMS)
    return is_test or name.endswith(_SUPPORTING_ENDINGS)
