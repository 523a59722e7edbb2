"""How each language writes comments, strings and definitions. A new language is one entry in `LANGUAGES`.

A definition pattern is tried on one line that has had its comments and strings emptied. It captures a
`name`, and an `owner` where the line itself says whose member that is; otherwise indentation says so.
"""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

_DOUBLE = r'"(?:[^"\\\n]|\\.)*+"'
_SINGLE = r"'(?:[^'\\\n]|\\.)*+'"
_CHARACTER = r"'(?:[^'\\\n]|\\[^'\n]{1,9}|\\')'"  # Not a Rust lifetime.
_TRIPLE = r'"""[\s\S]*?"""' + r"|'''[\s\S]*?'''"
_TEMPLATE = r"`(?:[^`\\]|\\[\s\S])*+`"
_SLASHES = r"//[^\n]*|/\*[\s\S]*?\*/"
_HASH = r"(?<!\S)#[^\n]*"

_NAME = r"(?P<name>[^\W\d][\w$]*|\$[\w$]+)"
_NOT_A_STATEMENT = r"(?!(?:return|else|new|throw|await|yield|case|goto|delete|import|package|using|if|assert)\b)"
_TYPED = rf"^\s*{_NOT_A_STATEMENT}(?:[\w@][\w:<>\[\],.?@]*+[\s*&]++)+"  # `static const char *`
_C_FUNCTION = rf"{_TYPED}(?:(?P<owner>\w+)::)?{_NAME}\s*(?:<[^()]*>)?\("
_C_FIELD = rf"{_TYPED}{_NAME}\s*(?:\[\w*\]\s*)?(?:=|;|\{{|$)"
_VARIANT = r"^\s+(?P<name>[A-Z]\w*)\s*(?:[,;({]|=(?![=>])|$)"
_ASSIGNMENT = rf"^\s*{_NAME}\s*=(?![=~>])"


def _after(keywords: str) -> str:
    return rf"(?<![\w.])(?:{keywords})\s+{_NAME}"


@dataclass(frozen=True)
class Language:
    suffixes: str
    comments: str
    strings: str = f"{_DOUBLE}|{_SINGLE}"
    types: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    is_data: bool = False  # Settings rather than a program: its keys are patterns tried with strings intact.

    @cached_property
    def lexer(self) -> re.Pattern[str]:
        return re.compile(f"(?P<comment>{self.comments})|{self.strings}", re.MULTILINE)

    @cached_property
    def patterns(self) -> list[tuple[str, re.Pattern[str]]]:
        kinds = {"type": self.types, "function": self.functions, "value": self.values}
        return [(kind, re.compile(pattern)) for kind, patterns in kinds.items() for pattern in patterns]


PYTHON = Language(
    "py pyi pyx",
    rf"#[^\n]*|^[ \t]*[rR]?(?:{_TRIPLE})",  # A string that stands alone is documentation.
    f"{_TRIPLE}|{_DOUBLE}|{_SINGLE}",
    types=(_after("class"),),
    functions=(_after("def"),),
    values=(rf"^\s*(?:self\.|cls\.|type )?(?!(?:else|try|finally|except)\b){_NAME}\s*(?::\s*\S|=(?!=))",),
)
SHELL = Language(
    "sh bash zsh fish ps1",
    _HASH,
    functions=(r"^\s*function\s+(?P<name>[\w:-]+)", r"^\s*(?P<name>[\w:-]+)\s*\(\)"),
    values=(r"^\s*(?:(?:export|readonly|declare(?: -\w+)*)\s+)?(?P<name>\w+)=",),
)
LANGUAGES = (
    PYTHON,
    SHELL,
    Language(
        "js jsx mjs cjs ts tsx mts cts vue svelte astro",
        rf"(?<![\\:])(?:{_SLASHES})",
        f"{_DOUBLE}|{_SINGLE}|{_TEMPLATE}",
        types=(_after("class|interface|enum|namespace"), rf"^\s*(?:export\s+)?(?:declare\s+)?type\s+{_NAME}\s*[=<]"),
        functions=(
            rf"^\s*(?:module\.)?(?P<owner>[\w$]+)(?:\.prototype)?\.{_NAME}\s*=\s*(?:async\s*)?(?:function|\(|\w+\s*=>)",
            rf"\bfunction\b[\s*]*{_NAME}",
            rf"\b(?:const|let|var)\s+{_NAME}\s*(?::[^=]+)?=\s*(?:async\s*)?(?:function|\(.*=>|\($|\w+\s*=>)",
            r"^\s+(?:(?:public|private|protected|static|async|override|abstract|get|set)\s+)*[*#]?"
            rf"(?!(?:if|for|while|switch|catch|return)\b){_NAME}\??\s*(?:<.*>)?\((?:[^()]*\)\s*(?::.*|\{{.*)|\{{?)$",
        ),
        values=(
            _after("const|let|var") + r"(?!.*\b(?:require|import)\()",
            rf"^(?:module\.)?(?P<owner>[\w$]+)(?:\.prototype)?\.{_NAME}\s*=(?!=)",
            rf"^\s+(?:(?:public|private|protected|static|readonly)\s+)*(?:this\.)?#?{_NAME}[?!]?\s*(?::|=(?![=>]))",
            _VARIANT,
        ),
    ),
    Language(
        "go",
        _SLASHES,
        f"{_DOUBLE}|{_CHARACTER}|`[^`]*`",
        types=(_after("type"), rf"^\t{_NAME}\s+(?:struct|interface)\b"),
        functions=(rf"^func\s+(?:\((?:\w+\s+)?\*?(?P<owner>\w+)[^)]*\)\s*)?{_NAME}",),
        values=(_after("const|var"), rf"^\s+{_NOT_A_STATEMENT}{_NAME}(?:\s+[^\s:]|[(,]|$)"),
    ),
    Language(
        "rs",
        _SLASHES,
        rf'r(?P<hashes>#+)"[\s\S]*?"(?P=hashes)|"(?:[^"\\]|\\[\s\S])*+"|{_CHARACTER}',
        types=(
            r"^\s*(?:unsafe\s+)?impl\b(?:<.*?>)?\s+(?:.*\sfor\s+)?(?:\w+::)*(?P<owner>\w+)",
            r"^\s*(?:unsafe\s+)?(?P<owner>impl)\b",
            _after("struct|enum|trait|union|type|mod"),
        ),
        functions=(_after("fn|macro_rules!"),),
        values=(_after("const|static(?: ref| mut)?"), rf"^\s+(?:pub\S*\s+)?{_NAME}:(?!:)", _VARIANT),
    ),
    Language(
        "java kt kts scala groovy gradle swift dart",
        _SLASHES,
        f"{_TRIPLE}|{_DOUBLE}|{_SINGLE}",
        types=(_after("enum class|class|interface|enum|record|object|trait|struct|protocol|typealias"),),
        functions=(rf"\b(?:fun|func|def)\s+(?:<.*?>\s*)?(?:(?P<owner>\w+)(?:<.*?>)?\.)?{_NAME}", _C_FUNCTION),
        values=(_after("val|var|let"), _C_FIELD, _VARIANT),
    ),
    Language(
        "c h cc cpp cxx hh hpp hxx m mm cu",
        _SLASHES,
        f"{_DOUBLE}|{_CHARACTER}",
        types=(
            _after("enum class|class|struct|union|enum|namespace") + r"\s*(?:final\s*)?(?:[:{]|$)",
            rf"^(?:typedef\b.*?|\}}\s*)\b{_NAME}\s*;",
        ),
        functions=(_C_FUNCTION + r"(?!.*\)\s*;)", rf"^(?:(?P<owner>\w+)::)?{_NAME}\s*\((?!.*;)"),
        values=(rf"^\s*#\s*define\s+{_NAME}", _after("using") + r"\s*=", _C_FIELD, _C_FUNCTION, _VARIANT),
    ),
    Language(
        "cs",
        _SLASHES,
        f'{_TRIPLE}|@"(?:[^"]|"")*+"|{_DOUBLE}|{_CHARACTER}',
        types=(_after("record (?:class|struct)|class|interface|struct|enum|record"),),
        functions=(_C_FUNCTION,),
        values=(_C_FIELD, _VARIANT),
    ),
    Language(
        "rb rake gemspec ex exs",
        rf"{_HASH}|^=begin[\s\S]*?^=end",
        types=(rf"^\s*(?:class|module|defmodule)\s+(?:\w+(?:::|\.))*{_NAME}",),
        functions=(rf"\bdefp?\s+(?:self\.)?{_NAME}",),
        values=(_ASSIGNMENT, rf"^\s*(?:attr_\w+|scope|has_many|has_one|belongs_to|alias(?:_method)?)\s+:{_NAME}"),
    ),
    Language(
        "php",
        rf"{_SLASHES}|#(?!\[)[^\n]*",
        types=(_after("class|interface|trait|enum"),),
        functions=(rf"\bfunction\s+&?{_NAME}",),
        values=(
            rf"\b(?:const|case)\s+(?:\w+\s+)?{_NAME}\s*[=;]",
            r"^\s*(?:public|private|protected|static)\b[^(=]*?\$(?P<name>\w+)",
        ),
    ),
    Language(
        "sql proto graphql gql prisma",
        rf"--[^\n]*|{_SLASHES}|{_HASH}",
        types=(rf"(?i)\b(?:table(?: if not exists)?|view|message|service|enum|type|model|rpc)\s+(?:\w+\.)?{_NAME}",),
    ),
    Language(
        "yml yaml toml json jsonc json5 ini cfg conf properties env tf tfvars mk just",
        rf"{_HASH}|^[ \t]*(?://|;)[^\n]*",
        values=(r"""^\s*(?:- |export |ENV |ARG )?["']?(?P<name>[\w.-]+)["']?\s*(?::?\??=|:(?:\s|$))""",),
        is_data=True,
    ),
)
# Any other text still counts as a use of a name, so that an unknown language causes no false alarm.
OTHER = Language("", rf"{_HASH}|(?<!\S)//[^\n]*|<!--[\s\S]*?-->")

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}
_BY_NAME = {"makefile": "mk", "justfile": "just", "dockerfile": "env", "gemfile": "rb", "rakefile": "rb", "": "env"}
_NOT_CODE = re.compile(
    r"\.(?:md|mdx|mdc|markdown|rst|adoc|txt|org|tex|[1-9]|po|pot|lock|lockb|sum|log|csv|tsv|jsonl|snap|map|patch|diff"
    r"|svg|png|jpe?g|gif|ico|webp|pdf|woff2?|ttf|zip|gz|jar|min\.js|min\.css|cursorrules)$"
    r"|-lock\.(?:json|yaml)$|(?:^|/)(?:\.openmemory/|(?:changelog|changes|news|history|readme|license)$)",
    re.IGNORECASE,
)
_CODE_IN_TXT = re.compile(r"(?:CMakeLists|conanfile|(?:requirements|constraints)[\w./-]*)\.txt$")
_BORROWED = re.compile(r"(?:^|/)(?:vendor|node_modules|third[_-]party|(?:__)?fixtures(?:__)?|testdata|\.venv)/")
_SUPPORTING = re.compile(
    r"(?:^|/)(?:(?:__)?(?:tests?|mocks)(?:__)?|specs?|e2e|docs?|examples?|samples?|tests?[-_][\w-]+)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py)$|[._-](?:test|spec)\.\w+$|Tests?\.\w+$|\.(?:example|sample|dist)$"
)


def of(path: str, text: str) -> Language:
    name = path.rpartition("/")[2].lower()
    if "." not in name and text.startswith("#!"):
        program = text[:100].partition("\n")[0]
        return PYTHON if "python" in program else _BY_SUFFIX["js"] if re.search("node|bun", program) else SHELL
    return _BY_SUFFIX.get(name.rpartition(".")[2]) or _BY_SUFFIX.get(_BY_NAME.get(name.partition(".")[0], ""), OTHER)


@lru_cache(maxsize=200_000)
def is_code(path: str) -> bool:
    """Whether a name in this file counts. Docs, data and lock files keep mentioning what is long gone."""
    return not _NOT_CODE.search(path) or bool(_CODE_IN_TXT.search(path))


@lru_cache(maxsize=200_000)
def rank(path: str) -> int:
    """0 for the product's own files, 1 for tests, docs and examples, 2 for other people's code and fixtures."""
    return 2 if _BORROWED.search(path) else 1 if _SUPPORTING.search(path) else 0
