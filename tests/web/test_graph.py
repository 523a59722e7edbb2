"""The graph of memories, entities and files."""

import pytest

from tests.browser.site import running
from tests.support import write

pytestmark = pytest.mark.slow


def test_graph_has_typed_edges_and_clusters(shop, memories, site):
    memories.store("Gone", "Old.", related=["queue"])
    memories.delete("gone")
    graph = site.get("/api/graph")
    assert {tuple(edge.values()) for edge in graph["edges"]} == {
        ("project/queue", "project/sessions", "extends"),
        ("project/sessions", "entity/Redis", "entity"),
        ("project/sessions", "file/shop/auth.py", "file"),
    }
    assert [node["cluster"] for node in graph["nodes"]] == ["infra", "auth", "auth", "auth"]
    near = site.get("/api/graph", around="entity/Redis", depth=1)
    assert ([node["title"] for node in near["nodes"]], near["total"]) == (["Sessions", "Redis"], 4)
    assert len(site.get("/api/graph", around="project/gone", depth=1)["nodes"]) == 2


def test_large_graph_is_a_neighbourhood(repo, global_folder):
    for number in range(2100):
        write(global_folder / f"m{number}.md", f"---\nentities: [{'Hub' if number < 2050 else 'Far'}]\n---\nText.\n")
    with running(repo.root) as site:
        graph = site.get("/api/graph")
        assert (graph["around"], graph["total"], len(graph["nodes"])) == ("entity/Hub", 2102, 2000)
        assert len(site.get("/api/graph", around="global/m2099")["nodes"]) == 51


def test_file_is_joined_to_the_memories_that_search_finds_for_it(shop, memories, site):
    shop.commit({"shop/cart.py": "", "shop/db/pool.py": ""})
    shop.note("by-path", "Mind shop/auth.py, e.g. its use of os.environ.")
    shop.note("by-name", "Mind auth.py and cart.py.")
    memories.store("Glob", "No prints.", files=["shop/*.py"])
    memories.store("Folder", "Ours.", files=["shop"])
    memories.store("Pool", "Small.", files=["shop/db/pool.py", "migrations/*.sql"])
    graph = site.get("/api/graph")

    def joined(path):
        return {edge["source"] for edge in graph["edges"] if edge["target"] == f"file/{path}"}

    files = {node["title"] for node in graph["nodes"] if node["kind"] == "file"}
    assert files == {"shop", "shop/auth.py", "shop/cart.py", "shop/db/pool.py", "migrations/*.sql"}
    assert joined("shop/auth.py") == {
        f"project/{slug}" for slug in ("sessions", "by-path", "by-name", "glob", "folder")
    }
    for path in ("shop/auth.py", "shop/cart.py", "shop/db/pool.py"):
        assert joined(path) == {hit.ref for hit in memories.search(files=[path]).results}


def test_hand_written_memory_has_its_file_in_a_project_without_git(tmp_path):
    root = tmp_path.resolve() / "plain"
    write(root / "src/auth.py", "")
    write(root / ".openmemory/project/note.md", "Mind auth.py.")
    with running(root) as site:
        assert [edge["target"] for edge in site.get("/api/graph")["edges"]] == ["file/src/auth.py"]


def test_versions_with_one_key_are_joined_once(memories, site):
    for slug, day, more in [("a", "2020-01-01", {}), ("b", "2021-01-01", {}), ("c", "2022-01-01", {"supersedes": "b"})]:
        memories.store("Host", f"It is {slug}.", slug=slug, fields={"key": "host", "valid-from": day, **more})
    edges = [tuple(edge.values()) for edge in site.get("/api/graph")["edges"]]
    assert edges == [("project/b", "project/a", "supersedes"), ("project/c", "project/b", "supersedes")]
