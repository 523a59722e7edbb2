"""Which changes to the code make a memory wrong, and which do not."""

import json

import pytest

from mdmem import Memories

pytestmark = pytest.mark.slow

AUTH = '''\
"""Sessions."""

import os

SESSION_TTL = 3600
COOKIE_NAME = "sid"


class SessionStore:
    def load_session(self, key):
        return redis.get(key, timeout=os.environ["REDIS_TIMEOUT"])


def require_session(request, strict_mode=False):
    session = SessionStore().load_session(request.cookie)
    if not session:
        raise PermissionError("Please sign in again")
    return session
'''
CLI = """\
@click.group()
def users(): ...

@users.command("sync-all")
@click.option("--dry-run")
def everyone(dry_run): ...
"""
PROJECT = {
    "src/shop/auth.py": AUTH,
    "src/shop/users.py": CLI,
    "migrations/001.sql": "select 1;",
    "pyproject.toml": '[project]\nrequires-python = ">=3.11"\ndependencies = ["redis>=5.0.1", "tenacity"]\n'
    '[project.scripts]\nshop = "shop.users:main"\n',
    "Makefile": "check: lint unit\nlint:\n\truff check\nunit:\n\tpytest\n",
    "web/package.json": json.dumps({"scripts": {"build:css": "tailwind"}}),
    "scripts/seed.py": 'parser.add_argument("--count")\n',
}


def edit(path, old, new):
    assert old in PROJECT[path]
    return {path: PROJECT[path].replace(old, new)}


def auth(old, new):
    return edit("src/shop/auth.py", old, new)


MOVED_FILE = {"src/shop/auth.py": None, "src/login/auth.py": AUTH}
MOVED_FUNCTION = {"src/shop/auth.py": AUTH.partition("def require")[0], "src/guard.py": AUTH[AUTH.index("def req") :]}
NO_FUNCTION = {"src/shop/auth.py": AUTH.partition("def require")[0]}


@pytest.fixture
def after(repo, memories):
    """The memory, stored about one state of the code and read in another."""

    def judge(text, change, files=PROJECT, **more):
        repo.commit(files)
        assert memories.store("Note", text, **more).freshness == "fresh"
        repo.commit()
        repo.commit(change, "The change")
        return memories.get("note")

    return judge


@pytest.mark.parametrize(
    ("text", "change", "kind", "now"),
    [
        ("See src/shop/auth.py.", MOVED_FILE, "path-gone", "src/login/auth.py"),
        ("See `src/shop/auth.py:12`.", {"src/shop/auth.py": None}, "path-gone", None),
        ("See [it](./src/shop/auth.py#L3).", {"src/shop/auth.py": None}, "path-gone", None),
        ("See auth.py.", {"src/shop/auth.py": None}, "path-gone", None),
        ("See shop/auth.py.", MOVED_FILE, "path-gone", "src/login/auth.py"),
        ("Import `shop.auth`.", MOVED_FILE, "path-gone", "src/login/auth.py"),
        ("Add to migrations/.", {"migrations/001.sql": None, "db/001.sql": "select 1;"}, "path-gone", "db/"),
        ("Edit `migrations/*.sql`.", {"migrations/001.sql": None, "migrations/1.py": "x"}, "path-gone", None),
        ("```\nsrc/\n└── shop/\n    └── auth.py\n```", MOVED_FILE, "path-gone", "src/login/auth.py"),
        ("Call require_session first.", NO_FUNCTION, "symbol-gone", None),
        ("Call `require_session`.", auth("require_session", "ensure_login"), "symbol-gone", "ensure_login"),
        ("`require_session` is in auth.py.", MOVED_FUNCTION, "symbol-moved", "src/guard.py"),
        ("Use `SessionStore.load_session`.", auth("load_session", "fetch"), "symbol-gone", "fetch"),
        ("Pass `strict_mode`.", auth(", strict_mode=False", ""), "name-gone", None),
        ("Set REDIS_TIMEOUT.", auth("REDIS_TIMEOUT", "OTHER") | {".env.example": "REDIS_TIMEOUT=1"}, "name-gone", None),
        ("See `SESSION_TTL`. It is an hour.", auth("3600", "900"), "value-changed", "900"),
        ("`everyone` syncs them.", edit("src/shop/users.py", "def everyone(dry_run): ...", ""), "symbol-gone", None),
        ("`SESSION_TTL` is 3600.", auth("3600", "15 * 60"), "value-changed", "900"),
        ("Sessions last 1 hour (SESSION_TTL).", auth("3600", "60"), "value-changed", "60"),
        ("`COOKIE_NAME` is `sid`.", auth('"sid"', "'token'"), "value-changed", '"token"'),
        ("We are on redis 5.0.", edit("pyproject.toml", "5.0.1", "6.1"), "version-changed", ">=6.1"),
        ("It needs Python 3.11+.", edit("pyproject.toml", "3.11", "3.13"), "version-changed", ">=3.13"),
        ("Retry with the tenacity package.", edit("pyproject.toml", ', "tenacity"', ""), "dependency-gone", None),
        ("Run `make lint`.", edit("Makefile", "lint", "style"), "command-gone", "style"),
        ("First npm run build:css, always.", {"web/package.json": "{}"}, "command-gone", None),
        ("Run `shop users sync-all`.", edit("src/shop/users.py", "sync-all", "refresh"), "command-gone", None),
        (
            "Try `shop users sync-all --dry-run`.",
            edit("src/shop/users.py", "--dry-run", "--plan"),
            "command-gone",
            None,
        ),
        ("```sh\nuv run scripts/seed.py --count 5\n```", edit("scripts/seed.py", "--", ""), "command-gone", None),
    ],
)
def test_broken_with_evidence(repo, after, text, change, kind, now):
    memory = after(text, change)
    [finding] = memory.findings
    assert (memory.freshness, finding.kind, finding.now) == ("broken", kind, now)
    assert finding.commit == repo.git("rev-parse", "HEAD")
    assert f'{finding.commit[:8]}, "The change"' in finding.detail
    assert finding.said in " ".join(memory.path.read_text().split("\n")[finding.line - 1].split())
    repo.git("revert", "--no-edit", "HEAD")
    assert Memories().get("note").freshness == "fresh"


@pytest.mark.parametrize(
    ("text", "change", "kind"),
    [
        ("`require_session` reads the cookie.", auth("request.cookie", "request.header"), "words-gone"),
        ("`require_session` takes one argument.", auth("(request, s", "(request, user, s"), "signature-changed"),
        ('Users see "Please sign in again".', auth("Please sign in again", "Expired"), "words-gone"),
        ("`make check` runs the unit suite.", edit("Makefile", "lint unit", "lint"), "words-gone"),
        ("`SESSION_TTL` is 3600.", auth("3600", "settings.ttl"), "symbol-changed"),
        ("We retry with tenacity.", edit("pyproject.toml", ', "tenacity"', ""), "dependency-changed"),
    ],
)
def test_changed_is_worth_a_look(after, text, change, kind):
    memory = after(text, change)
    assert (memory.freshness, [finding.kind for finding in memory.findings]) == ("changed", [kind])


EVERYTHING = (
    "`require_session` in src/shop/auth.py reads the cookie through `SessionStore.load_session` with redis 5.0. "
    "`SESSION_TTL` is 3600 and `COOKIE_NAME` is `sid`. Set `REDIS_TIMEOUT`, then run `make check`."
)


@pytest.mark.parametrize(
    ("text", "change"),
    [
        (EVERYTHING, auth("import os", "import os\n\n\ndef unrelated():\n    pass")),
        (EVERYTHING, auth("(request, strict_mode=False)", "(\n    request,\n    strict_mode=False,\n)")),
        (EVERYTHING, {"src/shop/auth.py": AUTH.replace('"', "'").replace("    ", "\t").replace("\n", "\r\n")}),
        (EVERYTHING, auth("= 3600", ": int = (\n    60 * 60  # an hour\n)")),
        (EVERYTHING, auth("3600", "3_600")),
        (EVERYTHING, edit("pyproject.toml", "5.0.1", "5.0.8")),
        (EVERYTHING, {"pyproject.toml": "[project]\n", "requirements.txt": "redis==5.0.2\n"}),
        (EVERYTHING, {"pyproject.toml": "[half written"}),
        (EVERYTHING, {"Makefile": "include ci.mk\n", "ci.mk": PROJECT["Makefile"]}),
        ("Call `require_session` first.", MOVED_FUNCTION),
        ("See auth.py.", MOVED_FILE),
        ("`SESSION_TTL` is how long they last.", auth("3600", "60")),
        ("`SESSION_TTL` must be at least 3600. See #3600. The cron job runs every 3600 s.", auth("3600", "7200")),
        ("`SESSION_TTL` is 3600 seconds.", auth("3600", "3_600_000")),
        ("redis 5.0 introduced streams.", edit("pyproject.toml", "5.0.1", "6.1")),
        ("Run `make lint`.", {"Makefile": "ALL = lint unit\n$(ALL):\n\t./run $@\n"}),
        ("Use `SessionStore.load_session`.", auth("class SessionStore:", "class SessionStore(Base): ...\nclass Base:")),
        ("Run `shop users sync-all`.", {"src/shop/users.py": None, "src/shop/cli/users.py": CLI}),
        ("Run `git push --dry-run`, and see docs/absent.md or `no_such_name`.", {"src/shop/users.py": None}),
        ("The session is loaded from a store; just check the users.", {"src/shop/auth.py": None, "Makefile": None}),
    ],
)
def test_still_true(after, text, change):
    assert after(text, change).findings == []


@pytest.mark.parametrize(
    "text",
    [
        "We removed `require_session`.",
        "`require_session` was removed in May.",
        "Never use `require_session`.",
        "Don't call require_session; it leaks.",
        "Use `SessionStore` instead of `require_session`.",
        "We replaced `require_session` with `SessionStore`.",
        "Prefer `SessionStore` over `require_session`.",
        "`require_session` isn't used any more.",
        "`require_session` should be removed.",
        "The old `require_session` helper leaked.",
        "Avoid `require_session`. `require_session` is slow.",
        "Deprecated helpers:\n\n- `require_session`",
        "```python\n# Wrong\nrequire_session(request)\n```",
    ],
)
def test_what_is_removed_or_unwanted_is_not_broken_by_its_absence(after, text):
    assert after(text, NO_FUNCTION).findings == []


@pytest.mark.parametrize(
    "text",
    [
        "Never use `SessionStore` directly; use `require_session`.",
        "We replaced `SessionStore` with `require_session`.",
        "Never call `require_session` without a request.",
        "To avoid leaks, `require_session` takes a lock.",
        "The key used to sign them comes from `require_session`.",
        "## Dead letter queue\n\n`require_session` guards it.",
        "Don't forget `require_session`.",
        "`require_session` is used to guard pages and does not retry.",
    ],
)
def test_a_denial_covers_only_its_own_words(after, text):
    assert after(text, NO_FUNCTION).freshness == "broken"


def test_comments_docs_strings_and_tests_do_not_keep_a_symbol_alive(after):
    remains = {
        "src/shop/auth.py": '"""def require_session(): ..."""\n# def require_session():\nwarn("require_session")',
        "docs/auth.md": "```python\ndef require_session(): ...\n```",
        "tests/test_auth.py": "def require_session(): ...",
    }
    assert after("Call `require_session`.", remains).freshness == "broken"


def test_title_and_files_are_references_too(repo, memories):
    repo.commit(PROJECT)
    memories.store("`require_session` guards pages", "Always.", slug="a", files="migrations/**")
    repo.write(NO_FUNCTION | {"migrations/001.sql": None})
    assert {finding.reference for finding in memories.get("a").findings} == {"require_session", "migrations/**"}


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "MAX_TRIES = 30\nclass Mailer:\n    async def sendNow(self):\n        pass\n# sendNow"),
        (
            "a.ts",
            "export const MAX_TRIES: number = 30;\nclass Mailer {\n  async sendNow(a: A): B {\n  }\n}\n// sendNow",
        ),
        ("a.js", "var MAX_TRIES = 30\nMailer.prototype.sendNow = function () {\n}\n/* sendNow() */"),
        ("a.go", "const (\n\tMAX_TRIES = 30\n)\nfunc (m *Mailer) sendNow() error {\n}\n// sendNow"),
        ("a.rs", "pub const MAX_TRIES: u32 = 30;\nimpl<'a> Mailer<'a> {\n    pub fn sendNow(&self) {}\n}\n/// sendNow"),
        ("A.java", "class Mailer {\n  static final int MAX_TRIES = 30;\n  public void sendNow() {\n  }\n}\n// sendNow"),
        ("A.kt", "const val MAX_TRIES = 30\nclass Mailer {\n    suspend fun sendNow() {}\n}\n// sendNow"),
        ("a.cpp", "#define MAX_TRIES 30\nstd::string Mailer::sendNow(int a) {\n}\n// sendNow"),
        ("A.cs", "class Mailer\n{\n    const int MAX_TRIES = 30;\n    public async Task sendNow()\n    {\n    }\n}"),
        ("a.rb", "class Mailer\n  MAX_TRIES = 30\n  def sendNow\n  end\nend\n# sendNow"),
        ("a.php", "<?php\nclass Mailer\n{\n    const MAX_TRIES = 30;\n    public function sendNow() {}\n}\n# sendNow"),
        ("Mailer.sh", "readonly MAX_TRIES=30\nsendNow() {\n  true\n}\n# sendNow"),
    ],
)
def test_each_language(after, path, code):
    changed = code.replace("30", "50").replace("sendNow", "post", 1)
    memory = after("`Mailer.sendNow` gives up after `MAX_TRIES`, which is 30.", {path: changed}, {path: code})
    assert [(f.kind, f.reference) for f in memory.findings] == [
        ("symbol-gone", "Mailer.sendNow"),
        ("value-changed", "MAX_TRIES"),
    ]


@pytest.mark.parametrize(
    ("path", "manifest"),
    [
        ("package.json", '{"devDependencies": {"widget": "^1.2.0"}}'),
        ("composer.json", '{"require": {"acme/widget": "^1.2"}}'),
        ("pyproject.toml", '[dependency-groups]\ndev = ["widget[fast]>=1.2,<2"]'),
        ("pyproject.toml", '[tool.poetry.dependencies]\nwidget = "^1.2"'),
        ("requirements-dev.txt", "widget==1.2.3  # pinned"),
        ("setup.py", 'from setuptools import setup\nsetup(install_requires=["widget>=1.2"])'),
        ("go.mod", "require (\n\tgithub.com/acme/widget v1.2.0\n)"),
        ("Cargo.toml", '[dependencies]\nwidget = { version = "1.2", features = ["a"] }'),
        ("pom.xml", "<dependency><artifactId>widget</artifactId>\n<version>1.2.0</version></dependency>"),
        ("build.gradle.kts", 'implementation("com.acme:widget:1.2.0")'),
        ("gradle/libs.versions.toml", '[versions]\nw = "1.2"\n[libraries]\nwidget = { version.ref = "w" }'),
        ("App.csproj", '<PackageReference Include="Widget" Version="1.2.0" />'),
        ("Gemfile", "gem 'widget', '~> 1.2'"),
        ("conanfile.txt", "[requires]\nwidget/1.2.0"),
        ("CMakeLists.txt", "find_package(Widget 1.2 REQUIRED)"),
    ],
)
def test_each_manifest(after, path, manifest):
    [finding] = after("We use widget 1.2.", {path: manifest.replace("1.2", "1.7")}, {path: manifest}).findings
    assert finding.kind == "version-changed"
    assert "1.7" in finding.now


@pytest.mark.parametrize(
    ("command", "path", "code"),
    [
        ("just deploy", "justfile", "deploy env='x': build\n  ./go\n"),
        ("pnpm deploy", "package.json", '{"scripts": {"deploy": "x"}}'),
        ("composer deploy", "composer.json", '{"scripts": {"deploy": ["x"]}}'),
        ("task deploy", "Taskfile.yml", "tasks:\n  deploy:\n    cmds: [x]\n"),
        ("bundle exec rake deploy", "Rakefile", "task :deploy do\nend\n"),
        ("tox -e deploy", "tox.ini", "[testenv:deploy]\ncommands = x\n"),
        ("./gradlew deploy", "build.gradle", "tasks.register('deploy') {}\n"),
        ("./ctl.sh deploy", "ctl.sh", 'case "$1" in\n  deploy) go ;;\nesac\n'),
        ("shop deploy", "cmd/shop/main.go", 'var c = &cobra.Command{\n\tUse: "deploy [env]",\n}\n'),
        ("shop deploy", "bin/shop.js", "program.command('deploy <env>')\n"),
    ],
)
def test_each_way_to_define_a_command(after, command, path, code):
    [finding] = after(f"Run `{command}`.", {path: code.replace("deploy", "ship")}, {path: code}).findings
    assert finding.kind == "command-gone"


@pytest.mark.parametrize(
    ("name", "path", "before", "reformatted"),
    [
        (
            "Client::send_all",
            "a.rs",
            "impl Sink for Client {\n    fn send_all() {}\n}",
            "impl Sink\n    for Client\n{\n    fn send_all() {}\n}",
        ),
        ("Mode::ReadOnly", "a.rs", "enum Mode {\n    ReadOnly,\n    Full,\n}", "enum Mode { ReadOnly, Full }"),
        ("LIMITS.maxUsers", "a.ts", "const LIMITS = {\n  maxUsers: 5,\n};", "const LIMITS = { maxUsers: 5 };"),
    ],
)
def test_rewrapped_definition_is_still_there(after, name, path, before, reformatted):
    memory = after(f"See `{name}`.", {path: reformatted}, {path: before})
    assert memory.findings == []
    assert any(f'"{kind}:' in memory.path.read_text() for kind in ("symbol", "defined"))


@pytest.mark.parametrize("text", ["`SESSION_TTL` is 3600. " * 4000, "<!--" * 50_000], ids=["repeats", "comments"])
def test_long_odd_text_is_stored(after, text):
    assert after(text, {}).freshness == "fresh"


def test_evidence_never_shows_a_secret_from_the_code(after):
    secret = "ghp_" + "q7Zk2Lm9Xw4Rt8Bv1Nc5Hd3Jf6Gs0PyAaUe"
    memory = after("`COOKIE_NAME` is `sid`.", auth('"sid"', f'"{secret}"'))
    assert memory.freshness == "broken"
    assert secret not in repr(memory.findings)


def test_lost_number_shows_the_line_that_sets_another(repo, memories):
    code = "fn list() {\n    const MAX_WIDTH: usize = 50;\n\n\n\n\n    show(width <= MAX_WIDTH);\n}\n"
    repo.commit({"src/list.rs": code})
    memories.store("Width", "Signatures longer than `MAX_WIDTH` (50) are not aligned. See src/list.rs.")
    repo.commit({"src/list.rs": code.replace("50", "60")})
    [finding] = memories.get("width").findings
    assert finding.now == "const MAX_WIDTH: usize = 60;"


def test_value_that_is_corrected_in_the_text_and_then_the_title_leaves_no_edit_to_read(repo, memories):
    code = 'MAX_FPS = from_environment("APP_FPS", 60)\n'
    repo.commit({"limits.py": code})
    memories.store("Frames are capped at 60", "`MAX_FPS` in limits.py defaults to 60.", slug="fps")
    repo.commit({"limits.py": code.replace("60", "120")})
    for _ in range(2):
        memories.update("fps", find="60", replace="120")
    assert memories.get("fps").changes == []
