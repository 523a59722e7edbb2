"""The dependencies that manifests declare, with their versions. A new kind of manifest is one entry in `_READERS`."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from mdmem.freshness.code import languages
from mdmem.freshness.code.listing import Listing, prominence
from mdmem.freshness.code.source import Source

Declared = Iterable[tuple[str, str]]  # A name, and its version requirement as written.

# Named in prose all the time, so they count only together with a version.
RUNTIMES = {"python", "node", "go", "rust", "java", "kotlin", "ruby", "php", "dotnet", "npm", "pnpm", "yarn", "bun"}
_ALIASES = {
    "nodejs": "node",
    "node-js": "node",
    "golang": "go",
    "msrv": "rust",
    "jdk": "java",
    "net": "dotnet",
    "tailwind": "tailwindcss",
    "laravel": "laravel/framework",
}
_REQUIREMENT = r"(?P<name>[A-Za-z][\w.-]*)(?:\[[^\]]*\])?[ \t]*(?P<version>[=<>~!][^;\"'\n]*)?"


def normal(name: str) -> str:
    name = re.sub(r"[_.]", "-", name.lower()).strip("-")
    return _ALIASES.get(name) or name.removesuffix("-js")  # Prose says Next.js for `next`.


def _matching(*patterns: str) -> Callable[[Source], Declared]:
    def read(source: Source) -> Declared:
        for pattern in patterns:
            for match in re.finditer(pattern, source.code, re.MULTILINE):
                yield match["name"], match.groupdict().get("version") or ""

    return read


def _version_of(runtime: str, pattern: str = r"\A\D*(\d[\d.]*)") -> Callable[[Source], Declared]:
    return lambda source: [(runtime, version) for version in re.findall(pattern, source.code, re.MULTILINE)]


def _tables(data: Any) -> Iterator[tuple[str, str]]:
    """Every table or list, at any depth, whose key says that it holds dependencies."""
    for key, value in data.items() if isinstance(data, dict) else ():
        if re.search(r"(?i)dependenc|^require(s|-dev)?$|^(dev-)?packages$|^engines$|^catalog$|^tools$", key):
            yield from _entries(value)
        elif key in ("requires-python", "rust-version") and isinstance(value, str):
            yield "python" if "python" in key else "rust", value
        elif key == "packageManager":
            yield str(value).partition("@")[::2]
        else:
            yield from _tables(value)


def _entries(value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and (match := re.match(_REQUIREMENT, value)):
        yield match["name"], match["version"] or ""
    elif isinstance(value, list):
        for item in value:
            yield from _entries(item.get("name") if isinstance(item, dict) else item)
    elif isinstance(value, dict):
        for name, spec in value.items():
            if isinstance(spec, list):  # A named group.
                yield from _entries(spec)
            else:
                yield name, str(spec.get("version", "") if isinstance(spec, dict) else spec)


def _maven(source: Source) -> Declared:
    properties = dict(re.findall(r"<([\w.-]+)>([^<]+)</", source.code))
    for name, version in re.findall(r"<artifactId>(.*?)</artifactId>\s*(?:<version>(.*?)<)?", source.code):
        yield name, properties.get(version[2:-1], "") if version.startswith("${") else version
    yield from _version_of("java", r"<(?:java\.version|maven\.compiler\.(?:release|source))>([\d.]+)")(source)


def _catalog(source: Source) -> Declared:
    data = tomllib.loads(source.text)
    versions = {name: str(version) for name, version in data.get("versions", {}).items()}
    yield from versions.items()
    for name, spec in data.get("libraries", {}).items():
        version = spec.rpartition(":")[2] if isinstance(spec, str) else spec.get("version", "")
        yield name, versions.get(version.get("ref"), "") if isinstance(version, dict) else version


_READERS: dict[str, Callable[[Source], Declared]] = {
    "package.json composer.json vcpkg.json": lambda source: _tables(json.loads(source.text)),
    "pyproject.toml Cargo.toml Pipfile mise.toml .mise.toml": lambda source: _tables(tomllib.loads(source.text)),
    "*requirements*.txt *requirements*.in requirements/*": _matching(rf"^{_REQUIREMENT}"),
    "setup.cfg": _matching(rf"^[ \t]+{_REQUIREMENT}(?:;.*)?$", r"^(?P<name>python)_requires\s*=(?P<version>.*)"),
    "setup.py": _matching(
        rf"(?:^|[\[,])\s*[\"']{_REQUIREMENT}[\"'](?=\s*[,\]])", r"(?P<name>python)_requires\s*=\s*.(?P<version>[^\"']*)"
    ),
    "go.mod": lambda source: re.findall(
        r"^\s*(?:require\s+)?(go|[\w.-]+\.\w+/\S+?)(?:/v\d+)?\s+v?(\d\S*)[ \t]*(?!.*indirect)(?://.*)?$",
        source.text,
        re.MULTILINE,
    ),
    "pom.xml": _maven,
    "build.gradle build.gradle.kts": _matching(
        r"[\"'][\w.-]+:(?P<name>[\w.-]+)(?::(?P<version>[^\"'$]*))?[\"'$]",
        r"(?:id|kotlin)\W+(?P<name>[\w.-]+)\W+version\W+(?P<version>[\d.]+)",
    ),
    "libs.versions.toml": _catalog,
    "*.csproj *.fsproj Directory.*.props": _matching(
        r'<Package(?:Reference|Version) Include="(?P<name>[^"]+)"(?:\s+Version="|>\s*<Version>)?(?P<version>[\d.]*)',
        r"<TargetFrameworks?>(?P<name>net)(?P<version>[\d.]+)",
    ),
    "Gemfile *.gemspec": _matching(
        r"(?:^\s*gem|_dependency)[ (]+[\"'](?P<name>[\w.-]+)[\"'](?:,\s*[\"'](?P<version>[^\"']*))?",
        r"^(?P<name>ruby) [\"'](?P<version>[^\"']*)",
    ),
    "conanfile.txt conanfile.py": _matching(r"(?P<name>[\w.+-]+)/(?P<version>\d[\w.]*)"),
    "CMakeLists.txt": _matching(r"(?:find_package|FetchContent_Declare)\(\s*(?P<name>[\w-]+)\s*(?P<version>[\d.]*)"),
    ".pre-commit-config.yaml": _matching(r"\bid:\s*(?P<name>[\w-]+)"),
    ".github/workflows/*": _matching(r"uses:\s*(?P<name>[\w./-]+)@(?:v(?P<version>[\d.]+))?"),
    ".tool-versions": _matching(r"^(?P<name>[\w-]+)\s+(?P<version>\S+)"),
    ".python-version": _version_of("python"),
    ".nvmrc .node-version": _version_of("node"),
    ".ruby-version": _version_of("ruby"),
    "rust-toolchain rust-toolchain.toml": _version_of("rust"),
}
_PATTERNS = [
    (re.compile("(?:^|/)(?:{})$".format("|".join(map(re.escape, names.split())).replace(r"\*", "[^/]*"))), read)
    for names, read in _READERS.items()
]
_ANY = re.compile("(?:^|/)(?:{})".format("|".join(each.pattern.removeprefix("(?:^|/)") for each, _ in _PATTERNS)))


def is_manifest(path: str) -> bool:
    return bool(_ANY.search(path))


def own(listing: Listing) -> list[str]:
    """The project's manifests. Those of examples and fixtures speak only for themselves."""
    return sorted((path for path in listing.files if is_manifest(path) and languages.rank(path) == 0), key=prominence)


@lru_cache(maxsize=256)
def declared(source: Source) -> dict[str, list[str]] | None:
    """Requirements under each name that prose may use. None if the file cannot be parsed, which proves nothing."""
    read = next((read for pattern, read in _PATTERNS if pattern.search(source.path)), None)
    found: dict[str, list[str]] = {}
    if source.path.endswith("setup.py") and not re.search(r"setuptools|distutils", source.text):
        return found
    try:
        for name, version in read(source) if read else ():
            # `github.com/x/walker` is also `walker`; but `@types/node` is not `node`.
            short = name if name.startswith("@") or "workflows/" in source.path else name.rpartition("/")[2]
            for spelling in {normal(name), normal(short)}:
                found.setdefault(spelling, []).append(version.strip())
    except (ValueError, AttributeError, TypeError, RecursionError):
        return None
    return found


def programs(source: Source) -> set[str]:
    """The commands that a manifest's package installs."""
    name = source.path.rpartition("/")[2]
    try:
        if name == "package.json":
            data = json.loads(source.text)
            commands = data.get("bin", ())
            return {data["name"].rpartition("/")[2]} if isinstance(commands, str) else set(commands)
        if name == "pyproject.toml":
            data = tomllib.loads(source.text)
            tables = data.get("project", {}), data.get("tool", {}).get("poetry", {})
            return {command for table in tables for command in table.get("scripts", ())}
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
        return set()
    patterns = {
        "Cargo.toml": r'(?m)^\[+(?:package|bin)\]+\n(?:[^\[\n].*\n)*?name = "(.*)"',
        "go.mod": r"(?m)^module \S*?([\w-]+)(?:/v\d+)?$",
        "setup.py": r"([\w-]+) ?= ?[\w.]+:\w+",
        "setup.cfg": r"([\w-]+) ?= ?[\w.]+:\w+",
    }
    return set(re.findall(patterns[name], source.text)) if name in patterns else set()
