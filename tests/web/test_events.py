"""The stream of changes."""

import json

import pytest

from tests.support import Agent
from tests.web.conftest import AUTH

pytestmark = pytest.mark.slow


def test_stream_names_each_kind_of_change(shop, memories, site):
    with site.request("/api/events") as stream:

        def refs_of(name):
            next(line for line in stream if line == f"event: {name}\n".encode())
            return json.loads(stream.readline().removeprefix(b"data: "))["refs"]

        assert refs_of("ready") == []
        shop.note("new", "By hand.")
        assert refs_of("memories") == ["project/new"]
        entry = memories.log("Hello.")
        assert refs_of("journal") == [f"journal/{entry.path.stem}"]
        Agent(shop.root).start()
        assert refs_of("activity") == []
        shop.write({"shop/auth.py": AUTH.replace("3600", "900")})
        assert refs_of("freshness") == ["project/sessions"]
        shop.write({"README.md": "Changed."})
        assert refs_of("code") == []
