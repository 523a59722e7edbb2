"""Task runners' recipes, and the packages that they belong to."""

import pytest

from tests.freshness.kinds.configured import judged, not_found, package, replaced

pytestmark = pytest.mark.slow

MONOREPO = {
    "package.json": package(scripts={"lint": "eslint", "vitest": "vitest"}, devDependencies={"vitest": "1"}),
    "apps/web/package.json": package(name="@shop/site", scripts={"lint": "eslint"}),
    "apps/api/package.json": package(name="api", scripts={"lint": "eslint"}),
}
ROOT = {"package.json": package(devDependencies={"vitest": "1"})}
WEB = {"apps/web/package.json": package(name="@shop/site")}


@pytest.mark.parametrize(
    ("command", "change", "freshness"),
    [
        ("pnpm lint", ROOT, "broken"),
        ("pnpm lint", WEB, "fresh"),
        ("pnpm -w lint", ROOT, "broken"),
        ("pnpm vitest", ROOT, "fresh"),
        ("pnpm -r lint", ROOT, "fresh"),
        ("turbo run lint", ROOT, "fresh"),
        ("cd apps/web && pnpm lint", WEB, "broken"),
        ("cd apps/web && pnpm lint", ROOT, "fresh"),
        ("pnpm --filter @shop/site lint", WEB, "broken"),
        ("pnpm --filter=site run lint", ROOT, "fresh"),
        ("pnpm -C apps/web lint", WEB, "broken"),
        ("npm run lint -w apps/web", WEB, "broken"),
        ("yarn workspace api lint", {"apps/api/package.json": None}, "broken"),
    ],
)
def test_a_script_belongs_to_its_package(repo, memories, command, change, freshness):
    assert judged(repo, memories, f"Run `{command}`.", MONOREPO, change).freshness == freshness


@pytest.mark.parametrize(("change", "flagged"), [(ROOT, 0), (ROOT | WEB, 1)])
def test_a_document_means_the_package_that_it_is_in(repo, memories, change, flagged):
    repo.commit(MONOREPO | {"apps/web/AGENTS.md": "Run `pnpm lint`.\n"})
    repo.commit(change)
    passages = memories.check(files=["apps/web/AGENTS.md"]).passages
    assert [passage.freshness for passage in passages].count("broken") == flagged


@pytest.mark.parametrize(
    ("command", "path", "code"),
    [
        ("uv run poe tidy", "pyproject.toml", '[tool.poe.tasks]\ntidy = "ruff format"'),
        ("pdm run tidy", "pyproject.toml", '[tool.pdm.scripts]\ntidy = {cmd = "ruff format"}'),
        ("hatch run lint:tidy", "pyproject.toml", '[tool.hatch.envs.lint.scripts]\ntidy = "ruff format"'),
        ("mise run tidy", "mise.toml", '[tasks.tidy]\nrun = "gofmt"'),
        ("cargo tidy", ".cargo/config.toml", '[alias]\ntidy = "fmt --all"'),
        ("cargo test -p tidy", "crates/a/Cargo.toml", '[package]\nname = "tidy"'),
        ("./gradlew :tidy:check", "settings.gradle.kts", 'include(\n  ":core",\n  ":tidy",\n)'),
        ("./gradlew :app:tidy", "app/build.gradle", "tasks.register('tidy') {}"),
        ("make -j 4 all tidy", "Makefile", "all:\ntidy:\n"),
    ],
)
def test_each_runner(repo, memories, command, path, code):
    files = {path: code}
    [finding] = judged(repo, memories, f"Run `{command}`.", files, replaced(files, "tidy", "neat")).findings
    assert (finding.kind, finding.file) == ("command-gone", path)


@pytest.mark.parametrize(
    ("command", "files", "change"),
    [
        ("make tidy", {"Makefile": "tidy:\n"}, {"Makefile": "include ci/rules.inc\n", "ci/rules.inc": "tidy:\n"}),
        ("mise run tidy", {"mise.toml": "[tasks.tidy]"}, {"mise.toml": "", "mise-tasks/tidy": "#!/bin/sh"}),
        ("./gradlew :app:check", {"settings.gradle": "include 'app'"}, {"settings.gradle": "all.each { include it }"}),
    ],
)
def test_a_recipe_may_move_out_of_sight(repo, memories, command, files, change):
    assert judged(repo, memories, f"Run `{command}`.", files, change).findings == []


@pytest.mark.parametrize(
    ("command", "files", "is_missing"),
    [
        ("make deploy", {"Makefile": "test:\n"}, True),
        ("make deploy", {"a.py": ""}, True),
        ("npm run check", MONOREPO, True),
        ("make test", {"Makefile": "test:\n"}, False),
        ("make deploy", {"Makefile": "include $(RULES)\n"}, False),
        ("make install", {"CMakeLists.txt": ""}, False),
        ("cd ../other && make deploy", {"Makefile": "test:\n"}, False),
        ("pnpm audit", MONOREPO, False),
        ("npm run <script>", MONOREPO, False),
    ],
)
def test_recipes_that_no_runner_has(repo, command, files, is_missing):
    assert not_found(repo, f"Run `{command}`.", files) == [command] * is_missing


@pytest.mark.parametrize(
    ("text", "path", "before", "after"),
    [
        ("`nox -s typing`", "noxfile.py", "def typing(s): ...", '@nox.session(name="typing")\ndef mypy(s): ...'),
        ("`./gradlew docs`", "build.gradle.kts", 'tasks.register("docs") {}', "val docs by tasks.registering {}"),
        ("`./gradlew docs`", "build.gradle.kts", 'tasks.register("docs") {}', 'tasks.create<Copy>("docs") {}'),
        ("`rake spec`", "Rakefile", "task :spec do\nend", "RSpec::Core::RakeTask.new(:spec)"),
    ],
)
def test_a_recipe_declared_in_another_form_still_works(repo, memories, text, path, before, after):
    assert judged(repo, memories, text, {path: before}, {path: after}).findings == []
