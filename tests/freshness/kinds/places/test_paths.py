"""Files, folders and modules: when they are gone, and when they were never there."""

import pytest

from mdmem import Memories
from mdmem.freshness.claims.mentions import Claims
from mdmem.freshness.code.code_cache import CodeCache
from mdmem.freshness.documents import dead_paths
from mdmem.freshness.kinds.places import paths
from mdmem.freshness.snapshot import Snapshot
from mdmem.git.repository import Git
from tests.support import Repo

pytestmark = pytest.mark.slow

PROJECT = {
    ".gitignore": "src/local.py\n",
    "logger.ts": "export const log = 1\n",
    "web/lib/db.ts": "export const db = 1\n",
    "Shop.Tests/a.cs": "class A {}\n",
    "src/auth.py": "def require_session():\n    pass\n",
    "src/shop/cart.py": "total = 1\n",
    "docs/style.md": "Style\n",
    "docs/设计.md": "Design\n",
    "tests/test_auth.py": "def test_login():\n    pass\n",
    "tests/mcp_server.py": "mcp_server = 1\n",
    "go.mod": "module example.com/shop\n",
    "pkg/prompt/a.go": "package prompt\n",
}


def moved(path, folder="lib"):
    return {path: None, f"{folder}/{path}": PROJECT[path]}


@pytest.fixture
def after(repo, memories):
    def judge(text, change):
        repo.commit(PROJECT)
        assert memories.store("Note", text).freshness == "fresh"
        repo.commit(change)
        return memories.get("note").freshness

    return judge


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("Log through `logger.ts`.", moved("logger.ts")),
        ("`logger.ts` makes the root logger.", moved("logger.ts")),
        ("```sh\ngit clone $URL\ncd web\n```", moved("web/lib/db.ts", "apps")),
        ("The client is in `web/`.", moved("web/lib/db.ts", "apps")),
        ("`Shop.Tests` is slow.", moved("Shop.Tests/a.cs", "tests")),
        ("Start `tests.mcp_server`.", {"tests/mcp_server.py": "app = 1\n"}),
        ("Start `tests.mcp_server`.", {"tests/mcp_server.py": None, "tests/mcp_server/main.py": "app = 1\n"}),
        ("`src/auth.py` nicht mehr verwenden", {"src/auth.py": None}),
        ("See docs/style.md.", {"docs/style.md": None, ".gitignore": "style.md\n"}),
        ("See `web/lib/`.", {"web/lib/db.ts": None, ".gitignore": "lib/\n"}),
        ("```\nplugin/\n├── logger.ts\n├── hooks.json\n└── skills/\n```", {"logger.ts": None}),
        ("```js\nimport { log } from './logger'\n```", {"logger.ts": None}),
    ],
)
def test_still_true(after, text, change):
    assert after(text, change) == "fresh"


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("Log through `logger.ts`.", {"logger.ts": None}),
        ("Log through `./logger.ts`.", moved("logger.ts")),
        ("`logger.ts` is at the root.", moved("logger.ts")),
        ("Run `tsx logger.ts`.", moved("logger.ts")),
        ("See [the log](logger.ts).", moved("logger.ts")),
        ("See [the style](../../docs/style.md#tabs).", {"docs/style.md": None}),
        ("Run `cd web && npm test`.", moved("web/lib/db.ts", "apps")),
        ("```sh\ndotnet test Shop.Tests\n```", moved("Shop.Tests/a.cs", "tests")),
        ("登录检查在src/auth.py里", {"src/auth.py": None}),
        ("设计在docs/设计.md里", {"docs/设计.md": None}),
        ("Follow @docs/style.md", {"docs/style.md": None}),
        ("The helpers in pkg/prompt ask questions.", {"pkg/prompt/a.go": None}),
        ("```\nshop/\n├── logger.ts\n└── src/\n    └── auth.py\n```", {"src/auth.py": None}),
        ("```\n.\n|-- docs\n|   `-- style.md\n```", moved("docs/style.md")),
        ("```\nsrc/\n  auth.py\n```", moved("src/auth.py")),
        ("Run `pytest tests/test_auth.py::test_login`.", {"tests/test_auth.py": None}),
        ("Run `pytest tests/test_auth.py::test_login`.", {"tests/test_auth.py": "def test_other():\n    pass\n"}),
        ("```python\nfrom shop.cart import total\n```", {"src/shop/cart.py": None}),
        ("```ts\nimport { db } from '@/lib/db'\n```", {"web/lib/db.ts": None}),
        ('```go\nimport "example.com/shop/pkg/prompt"\n```', {"pkg/prompt/a.go": None}),
        ('```go\nimport "example.com/shop/pkg/prompt"\n```', {"go.mod": "module example.org/store\n"}),
    ],
)
def test_gone(after, text, change):
    assert after(text, change) == "broken"


def test_contents_of_an_ignored_file_are_unknown_where_it_is_absent(repo, memories):
    repo.commit(PROJECT)
    memories.store("Note", "`require_session` is in src/auth.py.")
    repo.git("rm", "--cached", "src/auth.py")
    repo.commit({".gitignore": "auth.py\n"})
    assert memories.get("note").freshness == "fresh"
    repo.write({"src/auth.py": None})
    assert memories.get("note").freshness == "unknown"


def test_file_in_a_submodule(repo, memories, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"src/tools.py": "def make_tool():\n    pass\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    repo.commit()
    assert memories.store("Note", "`make_tool` is in lib/src/tools.py, in `lib/src/`.").freshness == "fresh"
    repo.write({"lib/src/tools.py": "x = 1\n"})
    assert [finding.kind for finding in Memories().get("note").findings] == ["symbol-gone"]
    repo.write({"lib/src/tools.py": None})
    assert "path-gone" in [finding.kind for finding in Memories().get("note").findings]
    repo.git("submodule", "deinit", "--force", "lib")
    assert Memories().get("note").freshness == "unknown"


@pytest.mark.parametrize(
    ("text", "is_named", "is_sure"),
    [
        ("Tools live in `src/tools/`.", True, True),
        ("If it fails, see docs/help.md.", True, True),
        ("Follow @docs/help.md", True, True),
        ("When it changes, update each:\n\n- Tools (`src/tools/`)", True, True),
        ("Copy these:\n\n- `src/tools/`", True, False),
        ("See scr/auth.py.", True, False),
        ("See lib/billing.py.", True, False),
        ("Create `src/tools/` first.", True, False),
        ("See src/auth.py and `shop/cart.py`.", False, False),
        ("Name it well, e.g. `src/tools.py`.", False, False),
        ("Edit `src/my_tool.py` or `src/<name>/a.py`.", False, False),
        ("Settings are in src/local.py.", False, False),
        ("It reads /etc/shop/a.conf and ~/.shop/a.toml.", False, False),
        ("Django does it in django/db/models.py.", False, False),
        ("The bundle is web/dist/a.js.", False, False),
        ("We removed src/tools.py.", False, False),
    ],
)
def test_missing_path(repo, tmp_path, text, is_named, is_sure):
    repo.commit(PROJECT)
    git, claims = Git(repo.root), Claims.of("", text)
    with Snapshot(git, CodeCache(git, tmp_path / "cache"), None) as snapshot:
        assert any(paths.not_found(claims, snapshot.working)) == is_named
        assert any(dead_paths.never_there(claims, snapshot.working)) == is_sure
