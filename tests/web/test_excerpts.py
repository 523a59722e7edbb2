"""The code that is shown beside a finding."""

import json

import pytest

from tests.support import write
from tests.web.conftest import AUTH

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("change", "file", "line"),
    [
        ({"shop/auth.py": AUTH.replace("require_session", "require_sessions")}, "shop/auth.py", 6),
        ({"shop/auth.py": "", "shop/guard.py": f"\n{AUTH}"}, "shop/guard.py", 7),
        ({"shop/auth.py": None, "web/auth.py": AUTH}, "web/auth.py", None),
        ({"shop/auth.py": "import os\n"}, "shop/auth.py", None),
    ],
)
def test_evidence_points_to_where_the_code_is_now(shop, memories, site, change, file, line):
    memories.store("Guard", "`require_session` in shop/auth.py reads the cookie.")
    shop.commit(change)
    excerpt = site.get("/page/memories/guard")["excerpts"][0]
    assert (excerpt["file"], excerpt["line"]) == (file, line)


def test_evidence_shows_no_secret_and_nothing_outside_the_project(shop, site, home):
    shop.write({"shop/auth.py": AUTH.replace("3600\n", '900\npassword = "k8Jq2mZx9Lw4Pv7T"\n')})
    assert site.get("/page/memories/sessions")["excerpts"][0]["lines"][2:4] == ["SESSION_TTL = 900", "[masked]"]
    (shop.root / "shop/auth.py").unlink()
    (shop.root / "shop/auth.py").symlink_to(write(home / "other.py", "SESSION_TTL = 'elsewhere'\n"))
    assert "elsewhere'" not in json.dumps(site.get("/page/memories/sessions"))
