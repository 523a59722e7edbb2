"""Dependencies, runtimes and images, and their versions."""

import pytest

from tests.freshness.kinds.configured import contradictions, judged, package, replaced

pytestmark = pytest.mark.slow


def pyproject(*requirements, more=""):
    return {"pyproject.toml": f"[project]\ndependencies = {list(requirements)}\n{more}"}


@pytest.mark.parametrize(
    ("text", "path", "manifest"),
    [
        ("We use Django 4.2.", "pyproject.toml", '[project]\ndependencies = ["django (>=4.2,<5.0)"]'),
        ("We use widget 4.2.", "pyproject.toml", '[project.optional-dependencies]\nfast = ["widget>=4.2"]'),
        ("We use widget 4.2.", "pyproject.toml", '[tool.poetry.dependencies]\nwidget = [{version = "^4.2"}]'),
        ("We use widget 4.2.", "setup.cfg", "[options]\ninstall_requires =\n  widget>=4.2; os_name=='nt'\n"),
        ("We use widget 4.2.", "pnpm-workspace.yaml", "catalog:\n  widget: ^4.2.0\n"),
        ("We use widget 4.2.", "pnpm-workspace.yaml", "catalogs:\n  ui:\n    widget: ^4.2.0\n"),
        ("We use widget 4.2.", "package.json", package(workspaces={"catalog": {"widget": "4.2.0"}})),
        ("We use React Router 4.2.", "package.json", package(dependencies={"react-router": "^4.2.0"})),
        ("We use Angular 4.2.", "package.json", package(dependencies={"@angular/core": "^4.2.0"})),
        ("We use widget 4.2.", "deno.json", package(imports={"w": "npm:widget@^4.2"})),
        ("We use widget 4.2.", "Cargo.toml", '[dependencies]\nw = {package = "widget", version = "4.2"}'),
        ("We use widget 4.2.", "Cargo.toml", '[workspace.dependencies]\nwidget = "4.2"'),
        ("We use c3p0 4.2.", "gradle/libs.versions.toml", '[libraries]\npool = "a.b:c3p0:4.2"'),
        ("We use Spotless 4.2.", "gradle/libs.versions.toml", '[plugins]\nspotless = {id = "a.b", version = "4.2"}'),
        ("We use widget 4.2.", "build.gradle", "api group: 'a.b', name: 'widget', version: '4.2'"),
        ("We use Widget 4.2.", "Package.swift", '.package(url: "https://example.com/Widget.git", from: "4.2.0")'),
        ("We use widget 4.2.", "pubspec.yaml", "dependencies:\n  widget: ^4.2.0\n"),
        ("We use widget 4.2.", "mix.exs", '[{:widget, "~> 4.2"}]'),
        ("It needs Ruby 4.2.", "shop.gemspec", 's.required_ruby_version = ">= 4.2.0"'),
        ("The MSRV is 4.2.", "Cargo.toml", '[workspace.package]\nrust-version = "4.2"'),
        ("It needs Node 4.2+.", "package.json", package(engines={"node": ">=4.2"})),
        ("It needs Go 4.2.", "go.mod", "module shop\n\ngo 4.2\n"),
        ("It needs Swift 4.2.", "Package.swift", "// swift-tools-version: 4.2\n"),
        ("It targets `net4.2`.", "A.csproj", "<TargetFrameworks>net3.0;net4.2</TargetFrameworks>"),
        ("It needs Java 4.2.", "build.gradle", "sourceCompatibility = '4.2'"),
        ("It needs Java 4.2.", "pom.xml", "<project><configuration><release>4.2</release></configuration></project>"),
        ("We use Terraform 4.2.", ".tool-versions", "terraform 4.2.1\n"),
        ("It runs on `python:4.2-slim`.", "Dockerfile", "ARG V=4.2\nFROM python:${V}-slim AS base\n"),
        ("We use PostgreSQL 4.2.", "compose.yml", "services:\n  db:\n    image: postgres:4.2-alpine\n"),
        ("We use `acme/deploy@v4.2`.", ".github/workflows/a.yml", "steps:\n  - uses: acme/deploy@v4.2\n"),
    ],
)
def test_each_declaration(repo, memories, text, path, manifest):
    [finding] = judged(repo, memories, text, {path: manifest}, {path: manifest.replace("4.2", "4.7")}).findings
    assert (finding.kind, finding.file) == ("version-changed", path)


RUFF = pyproject(more='[dependency-groups]\ndev = ["ruff"]')
GO_MOD = "require (\n\texample.com/a/widget v1.2.0\n)\n"


@pytest.mark.parametrize(
    ("text", "files", "change", "freshness"),
    [
        ("We are on redis 4.5.", pyproject("redis>=4.5"), pyproject("redis!=5.0.3,>=4.5"), "fresh"),
        ("We are on redis 4.5.", pyproject("redis>=4.5"), pyproject("redis>=4.1,<4.6"), "changed"),
        ("It needs redis 4.5+.", pyproject("redis>=4.5"), pyproject("redis>=4.1"), "broken"),
        ("We use psycopg2 2.9.", pyproject("psycopg2>=2.9"), pyproject("psycopg2-binary>=2.9"), "fresh"),
        ("Jobs run on GoodJob.", {"Gemfile": 'gem "good_job"'}, {"Gemfile": 'gem "solid_queue"'}, "broken"),
        (
            "Lint with Biome.",
            {"package.json": package(devDependencies={"@biomejs/biome": "1"})},
            {"package.json": "{}"},
            "changed",
        ),
        ("Stack: Flask, Celery and Jinja.", pyproject("flask", "celery"), pyproject("flask"), "changed"),
        ("Import `@shop/ui`.", {"ui/package.json": package(name="@shop/ui")}, {"ui/package.json": None}, "broken"),
        ("Run `uv run ruff check`.", RUFF, pyproject(), "broken"),
        ("Run `uv run ruff check`.", RUFF | {"Makefile": "lint:\n\truff check\n"}, pyproject(), "changed"),
        ("Run `uv run ruff check`.", RUFF | {"uv.lock": 'name = "ruff"\n'}, pyproject(), "fresh"),
        ("Run `uvx ruff check`.", RUFF, pyproject(), "fresh"),
        ("Run `uv run pytest`.", pyproject("pytest"), pyproject("pytest-cov"), "fresh"),
        ("Install `mcp`.", pyproject("mcp"), pyproject(more='[project.optional-dependencies]\nmcp = ["x"]'), "fresh"),
        (
            "Install the `cli` extra.",
            pyproject(more="[project.optional-dependencies]\ncli = []"),
            pyproject(),
            "broken",
        ),
        ("Use the widget package.", {"go.mod": GO_MOD}, {"go.mod": GO_MOD.replace("require", "exclude")}, "broken"),
        (
            "Use the apps package.",
            {"package.json": package(workspaces={"packages": ["apps"]})},
            {"package.json": "{}"},
            "fresh",
        ),
        (
            "We use React 18.",
            {"package.json": package(dependencies={"react": "^18.2"})},
            {
                "package.json": package(dependencies={"react": "catalog:v19"}),
                "pnpm-workspace.yaml": "catalogs:\n  v19:\n    react: ^18.3\n",
            },
            "fresh",
        ),
        (
            "We use serde 1.0.",
            {"a/Cargo.toml": '[dependencies]\nserde = "1.0"'},
            {
                "a/Cargo.toml": "[dependencies]\nserde.workspace = true",
                "Cargo.toml": '[workspace.dependencies]\nserde = "1.0.9"',
            },
            "fresh",
        ),
        (
            "It needs Node 18.",
            {".nvmrc": "18", "package.json": package(engines={"node": ">=18"})},
            {".nvmrc": "22"},
            "fresh",
        ),
    ],
)
def test_changes(repo, memories, text, files, change, freshness):
    assert judged(repo, memories, text, files, change).freshness == freshness


@pytest.mark.parametrize("text", ["Install the `cli` extra.", "Run `pip install shop[cli]`.", "`uv sync --extra cli`"])
def test_an_extra_is_gone_although_the_code_has_its_name(repo, memories, text):
    files = pyproject(more="[project.optional-dependencies]\ncli = []") | {"shop.py": "import cli\n"}
    assert judged(repo, memories, text, files, pyproject()).freshness == "broken"


@pytest.mark.parametrize("kept", [0, 20])
@pytest.mark.parametrize(
    ("path", "manifest"),
    [
        ("package.json", package(dependencies={"widget": "4.2"})),
        ("A.csproj", '<Project><PackageReference Include="widget" Version="4.2"/></Project>'),
    ],
)
def test_a_half_written_manifest_proves_nothing(repo, memories, path, manifest, kept):
    assert judged(repo, memories, "We use widget 4.2.", {path: manifest}, {path: manifest[:kept]}).findings == []


@pytest.mark.parametrize("text", ["As of Django 4.2, it works.", "It is new in Django 4.2.", "Django 4.2 renamed it."])
def test_a_librarys_history_is_not_broken_by_an_upgrade(repo, memories, text):
    assert judged(repo, memories, text, pyproject("django>=4.2"), pyproject("django>=5")).freshness != "broken"


def test_only_declarations_that_every_release_reads_have_the_old_kinds(repo, memories):
    files = pyproject("redis>=4.5") | {"pnpm-workspace.yaml": "catalog:\n  react: ^18.2\n"}
    header = judged(
        repo, memories, "We use redis 4.5 and React 18.", files, replaced(files, "18.2", "18.3")
    ).path.read_text()
    assert "version:pyproject.toml#redis=4.5" in header
    assert "requires:pnpm-workspace.yaml#react=18" in header


PROJECT = pyproject("redis>=5.0", "django>=4.2", more='requires-python = ">=3.10"') | {
    "package.json": package(name="shop", dependencies={"react": "^18.2.0"})
}


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("We use React 17.", ["react is ^18.2.0 in package.json, not 17"]),
        ("We use React 19.", ["react is ^18.2.0 in package.json, not 19"]),
        ("It needs Python 3.8.", ["python is >=3.10 in pyproject.toml, not 3.8"]),
        ("The minimum Python version is 3.12.", ["python is >=3.10 in pyproject.toml, not 3.12"]),
        ("We're on React 17.", ["react is ^18.2.0 in package.json, not 17"]),
        ("The frontend is built with React 17.", ["react is ^18.2.0 in package.json, not 17"]),
        ("Shop uses React 17.", ["react is ^18.2.0 in package.json, not 17"]),
        ("Requires Python 3.8.", ["python is >=3.10 in pyproject.toml, not 3.8"]),
        ("Storybook 5 requires React 16.", []),
        ("Server actions need React 19.", []),
        ("The mobile app is on React 19.", []),
        ("The widget is separate and uses React 17.", []),
        ("For plugins the minimum Python is 3.8.", []),
        ("Django's minimum Python is 3.8.", []),
        ("We use React 18.3.", []),
        ("We use Django 5.1.", []),
        ("We use Python 3.12.", []),
        ("We use Redis 4.", []),
        ("React 17 lacks hooks for this.", []),
        ("We use React 17 or 18.", []),
        ("We no longer use React 17.", []),
        ("The other team uses React 17.", []),
        ("We use React 3 times a day.", []),
    ],
)
def test_contradictions(repo, text, details):
    assert contradictions(repo, text, PROJECT) == details
