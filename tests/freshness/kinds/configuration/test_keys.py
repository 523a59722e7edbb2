"""Keys in configuration files, and their values."""

import pytest

from tests.freshness.kinds.configured import contradictions, judged, replaced

pytestmark = pytest.mark.slow

FILES = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "10.0.0"\nedition = "2018"\n',
    "pyproject.toml": '[tool.ruff]\nline-length = 120\nselect = ["E", "PT"]\n[tool.coverage]\nfail_under = 90\n',
    "tsconfig.json": '{\n  // Ours\n  "compilerOptions": {"strict": true, "target": "ES2020",},\n}\n',
    ".github/workflows/lint.yml": "jobs:\n  vet:\n    steps:\n      - with:\n          only-new-issues: true\n",
    "CMakeLists.txt": 'option(BUILD_DOCS "Build (all) docs" OFF)\n',
    "Dockerfile": "FROM scratch\nENV LOG_LEVEL=info\nEXPOSE 8080\n",
    "gradle.properties": "org.gradle.workers.max=4\n",
    "App.csproj": "<Project><PropertyGroup><Nullable>enable</Nullable></PropertyGroup></Project>",
}


@pytest.mark.parametrize(
    ("text", "old", "new", "freshness"),
    [
        ("The edition in Cargo.toml is 2018.", "2018", "2021", "broken"),
        ("We are on the 2018 edition.", "2018", "2021", "changed"),
        ("The project's version is 10.0.0.", "10.0.0", "10.1.0", "broken"),
        ("Shop (v10.0.0) sells things.", "10.0.0", "10.1.0", "changed"),
        ("The linter runs with `only-new-issues: true`.", "issues: true", "issues: false", "broken"),
        ("The linter runs with `only-new-issues: true`.", "only-new-issues", "verify", "changed"),
        ("`strict` is on in tsconfig.json.", '"strict": true', '"strict": false', "broken"),
        ("tsconfig.json enables `strict`.", '"strict": true, ', "", "broken"),
        ("The target in tsconfig.json is ES2020.", "ES2020", "ES2022", "broken"),
        ("Line length is 120.", "120", "100", "changed"),
        ("Keep to a 120-character line length.", "120", "100", "changed"),
        ('pyproject.toml has `select = ["E", "PT"]`.', ', "PT"', "", "broken"),
        ("`BUILD_DOCS` defaults to OFF.", "OFF", "ON", "broken"),
        ("The Dockerfile exposes port 8080.", "8080", "3000", "broken"),
        ("The Dockerfile sets `LOG_LEVEL=info`.", "info", "warn", "broken"),
        ("`org.gradle.workers.max` is 4.", "max=4", "max=8", "broken"),
        ("App.csproj sets `Nullable` to `enable`.", ">enable", ">disable", "broken"),
        ("Ruff's settings are under `[tool.ruff]` in pyproject.toml.", "tool.ruff", "tool.other", "broken"),
        ("The vet job in .github/workflows/lint.yml is slow.", "vet", "check", "changed"),
    ],
)
def test_a_stated_key_changes(repo, memories, text, old, new, freshness):
    assert judged(repo, memories, text, FILES, replaced(FILES, old, new)).freshness == freshness


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("Line length is 120.", {"pyproject.toml": "", "ruff.toml": "line-length = 120\n"}),
        ("Line length is 120.", {"pyproject.toml": "[half written"}),
        ("Line length is 120.", replaced(FILES, "90", "95")),
        ("The line length used to be 120.", replaced(FILES, "120", "100")),
        ("The edition in Cargo.toml is 2018.", replaced(FILES, "[package]", "[workspace.package]")),
        ("The linter runs with `only-new-issues: true`.", replaced(FILES, "vet", "lint")),
        ("`org.gradle.workers.max` is 4.", replaced(FILES, "max=4", "max=${WORKERS:4}")),
        ("`BUILD_DOCS` defaults to OFF.", replaced(FILES, "OFF", "FALSE")),
        ("Review is strict on Mondays, and the name is shop.", replaced(FILES, "true", "false")),
        ('Users write:\n\n```json\n{"strict": true}\n```', replaced(FILES, "true", "false")),
    ],
)
def test_what_leaves_it_true(repo, memories, text, change):
    assert judged(repo, memories, text, FILES, change).findings == []


def test_the_anchor_and_the_finding_name_the_key(repo, memories):
    memory = judged(repo, memories, "The edition in Cargo.toml is 2018.", FILES, replaced(FILES, "2018", "2021"))
    [finding] = memory.findings
    assert "key:Cargo.toml#package.edition=2018" in memory.path.read_text()
    assert (finding.now, finding.file, finding.commit) == ("2021", "Cargo.toml", repo.git("rev-parse", "HEAD"))


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("The edition in Cargo.toml is 2021.", "`package.edition` in Cargo.toml is 2018, not 2021"),
        ("`strict` is off in tsconfig.json.", "`compilerOptions.strict` in tsconfig.json is true, not off"),
        ("In Cargo.toml, `edition` is 2021.", "`package.edition` in Cargo.toml is 2018, not 2021"),
        ("In the root Cargo.toml the edition is 2021.", "`package.edition` in Cargo.toml is 2018, not 2021"),
        ("`BUILD_DOCS` defaults to ON.", "`BUILD_DOCS` in CMakeLists.txt is OFF, not ON"),
        ("`fail_under` is 80.", "`tool.coverage.fail_under` in pyproject.toml is 90, not 80"),
        ("The project's version is 9.1.0.", "`package.version` in Cargo.toml is 10.0.0, not 9.1.0"),
    ],
)
def test_a_wrong_value_is_contradicted(repo, text, detail):
    assert contradictions(repo, text, FILES) == [detail]


@pytest.mark.parametrize(
    "text",
    [
        "The edition in Cargo.toml is 2018.",
        "The project's version is 10.0.",
        "The line length is 72 in commit messages.",
        "`fail_under` is 80 in the plugins and 90 here.",
        "`fail_under` is 9 tenths.",
        "`strict` is off in the playground.",
        "Ruff's default `line-length` is 88.",
        "`line-length` defaults to 88.",
        "For notebooks, `line-length` is 88.",
        "In the generated tsconfig.json, `strict` is false.",
        "Each plugin's tsconfig.json has `strict: false`.",
        "`EXPOSE` in the Dockerfile is 8,080.",
        "Try `LOG_LEVEL=debug`.",
        "The current version of Redis is 7.2.0.",
        "In Cargo.toml the serde version is 1.0.",
        "`fail_under` is 80 in the plugins.",
        "`fail_under` in plugin.toml is 80.",
        "The plugins' `fail_under` is 80.",
        "Never set `strict` to false in tsconfig.json.",
        "The Dockerfile exposes 8080, and the database's port is 5432.",
    ],
)
def test_doubt_contradicts_nothing(repo, text):
    assert contradictions(repo, text, FILES) == []
