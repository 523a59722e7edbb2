"""Statements that no typed anchor covers are flagged when the code that bore them out is gone."""

import pytest

from tests.freshness.kinds.stories import changed, edited

pytestmark = pytest.mark.slow

FILES = {
    "tool/paths.go": 'package tool\n\nconst MetadataBranch = "tool/sessions"\n',
    "tool/help.go": 'package tool\n\nfunc Help() string {\n\treturn "Push tool/sessions to share it"\n}\n',
    "lib/cli.ex": 'def check(v) do\n  if v < "6.2.0", do: raise("Redis 6.2.0 or later is needed")\nend\n',
    "web/login.py": 'def login(form):\n    if not form.name:\n        raise ValueError("Please give your name")\n',
    "web/walk.py": "def find_one(root):\n    for node in walk_depth_first(root):\n        return node.cache_key\n",
    "web/pool.lua": "local defaults = {\n  idle_timeout = 20,\n  read_timeout = 30,\n}\n",
}
BRANCH = "State goes to the branch `tool/sessions`."
REDIS = "We refuse to start on a Redis older than 6.2.0."
MESSAGE = 'An empty form gives "Please give your name".'
KEY = "`find_one` gives the node's `cache_key`."


@pytest.mark.parametrize(
    ("text", "path", "old", "new", "words"),
    [
        (BRANCH, "tool/paths.go", "tool/sessions", "tool/checkpoints", '`const MetadataBranch = "tool/checkpoints"`'),
        (REDIS, "lib/cli.ex", "6.2.0", "7.0.0", "7.0.0"),
        (MESSAGE, "web/login.py", "Please give your name", "Name is missing", "Please give your name"),
        (KEY, "web/walk.py", "cache_key", "id", "cache_key"),
        ("`find_one` walks depth first.", "web/walk.py", "depth", "breadth", "depth"),
        ("The idle timeout is 20 seconds, and the read timeout 30.", "web/pool.lua", "20", "65", "idle_timeout = 65"),
    ],
)
def test_lost_support_is_flagged_with_its_commit(repo, text, path, old, new, words):
    memory = changed(repo, text, FILES, {path: FILES[path].replace(old, new)})
    [finding] = memory.findings
    assert words in finding.detail
    assert (finding.file, finding.said, finding.commit) == (path, text, repo.git("rev-parse", "HEAD"))
    assert memory.checked == 1


@pytest.mark.parametrize(
    ("text", "change"),
    [
        (BRANCH, {"tool/paths.go": 'package tool\n\nconst StateBranch = "tool/sessions"\n'}),
        (BRANCH, {"tool/help.go": None}),
        (REDIS, {"lib/cli.ex": None, "lib/start.ex": FILES["lib/cli.ex"]}),
        (REDIS, {"lib/cli.ex": 'def check(v) do\n  if v < "6.2.0" do\n    raise("Redis is too old")\n  end\nend\n'}),
        (MESSAGE, {"web/login.py": "", "web/texts.py": 'NO_NAME = "Please give your name"\n'}),
        (
            KEY,
            {
                "web/walk.py": "from web.keys import first_key\n\n\ndef find_one(root):\n    return first_key(root)\n",
                "web/keys.py": FILES["web/walk.py"].replace("find_one", "first_key"),
            },
        ),
    ],
    ids=["constant renamed", "other use gone", "file moved", "line split", "message moved", "body in a helper"],
)
def test_support_may_move(repo, text, change):
    memory = changed(repo, text, FILES, change)
    assert (memory.freshness, memory.checked) == ("fresh", 1)


def test_comment_neither_gives_support_nor_keeps_it(repo):
    code = '# Redis 6.2.0 or later\ncheck("redis", "6.2.0")\n'
    assert edited(repo, REDIS, "a.py", code, '"6.2.0"', '"7.0.0"').freshness == "changed"


def test_words_that_only_a_comment_has_are_not_checked(repo):
    memory = edited(repo, REDIS, "a.py", "# Redis 6.2.0 or later\nx = 1\n", "6.2.0", "7.0.0")
    assert (memory.freshness, memory.checked) == ("fresh", 0)


def test_secret_on_the_new_line_is_not_shown(repo):
    code = 'connect(user="deploy-bot", password="from-vault")\n'
    text = "We connect as `deploy-bot`, with the password `from-vault`."
    memory = edited(repo, text, "a.py", code, "from-vault", "Zk8vQ2pLw9Xr4Tn7")
    assert memory.freshness == "changed"
    assert "Zk8vQ2pLw9Xr4Tn7" not in str(memory.findings)


@pytest.mark.parametrize(
    ("anchor", "old", "freshness"),
    [
        ("words:web/walk.py#find_one=cache_key,node", "cache_key", "changed"),
        ("words:web/walk.py#find_one=cache_key,node", "node", "fresh"),
        ("quote:web/walk.py#find_one=cache_key", "cache_key", "changed"),
    ],
)
def test_anchors_of_the_first_release_are_read_and_left_as_they_are(repo, memories, anchor, old, freshness):
    commit = repo.commit(FILES)
    written = f'---\ngit-hash: "{commit}"\nanchors:\n  - "symbol:web/walk.py#find_one"\n  - "{anchor}"\n---\n{KEY}\n'
    path = repo.note("note", written)
    repo.commit({"web/walk.py": FILES["web/walk.py"].replace(old, "other")})
    assert memories.get("note").freshness == freshness
    assert path.read_text() == written


@pytest.mark.parametrize("word", ["valueerror", "256"])
def test_words_that_the_first_release_matched_more_loosely_raise_no_alarm(repo, memories, word):
    commit = repo.commit({"a.py": 'def sign(key):\n    raise ValueError("HS256")\n'})
    header = f'git-hash: "{commit}"\nanchors:\n  - "words:a.py#sign={word}"'
    repo.note("note", f"---\n{header}\n---\n`sign` raises `ValueError` for a key of 256 bits.\n")
    assert memories.get("note").freshness == "fresh"


@pytest.mark.parametrize("text", ["As of Django 4.2, storages is a dict.", "Django 4.2 deprecated that setting."])
def test_version_in_a_manifest_is_left_to_the_check_of_dependencies(repo, text):
    assert edited(repo, text, "requirements.txt", "django==4.2\n", "4.2", "5.0").freshness == "fresh"


def test_renaming_local_variables_loses_no_support(repo):
    code = (
        "def save_cart(cart):\n    payload = dumps(cart)\n    checksum = sha(payload)\n    setex(checksum, payload)\n"
    )
    text = "`save_cart` writes the payload with setex, under its checksum."
    renamed = code.replace("payload", "data").replace("checksum", "digest")
    assert changed(repo, text, {"cart.py": code, **FILES}, {"cart.py": renamed}).freshness == "fresh"


@pytest.mark.parametrize("text", ["The parser's recursion depth is capped at 256.", "`parse` stops at a depth of 256."])
@pytest.mark.parametrize("file", ["parser.py", "limits.py"])
@pytest.mark.parametrize(("value", "freshness"), [(256, "fresh"), (64, "changed")])
def test_number_may_move_into_a_constant(repo, text, file, value, freshness):
    code = "def parse(node):\n    if node.recursion_depth == 256:\n        raise TooDeep\n"
    moved = {"parser.py": code.replace("256", "LIMIT"), "limits.py": ""}
    moved[file] += "\n" * 9 + f"LIMIT = {value}\n"
    assert changed(repo, f"{text} See parser.py.", {"parser.py": code, **FILES}, moved).freshness == freshness
