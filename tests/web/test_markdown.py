"""A memory's text as a tree of elements."""

import json
import re

import pytest

from mdmem.web import markdown


def elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from elements(node["children"])


def test_markdown_links_lead_only_to_the_web_or_to_memories():
    text = "[[a|A]] [[b]] `[[a]]` x[[a]] [c](a.md) [d](https://example.com) [e](file:///etc) [f](zed://x) <b>g</b>"
    tree = list(elements(markdown.rendered(text, {"a": "project/a", "a.md": "project/a"}.get)))
    links = [(node["children"], node.get("ref") or node["href"]) for node in tree if node["tag"] == "a"]
    assert links == [(["A"], "project/a"), (["c"], "project/a"), (["d"], "https://example.com")]
    assert {node["tag"] for node in tree} == {"p", "a", "code", "span"}


@pytest.mark.parametrize("text", ["*" * 5000 + "a" + "*" * 5000, "[" * 5000 + "a", "a " * 200_000], ids=len)
def test_extreme_markdown_keeps_its_text(text):
    assert re.search(r'a[ "]', json.dumps(markdown.rendered(text, lambda name: None)))


@pytest.mark.parametrize(
    "text",
    [
        "httpx/__init__.py",
        "__init__ and __name__",
        "src/**/*.py or **/tests/**",
        "a*b*c",
        "f(*args, **kwargs)",
        "_a.b_c",
    ],
)
def test_code_without_backticks_stays_as_written(text):
    [paragraph] = markdown.rendered(text, lambda name: None)
    assert paragraph["children"] == [text]


@pytest.mark.parametrize(
    "text", ["**src/**", "**/health**", "**non**-blocking", "**CI**'s", "*npm*-based", "**a**/**b**"]
)
def test_emphasis_beside_punctuation_is_emphasis(text):
    assert "*" not in markdown.plain_snippet(text)


def test_heading_that_is_the_title_is_left_out():
    assert [markdown.without_title("# Queue \r\nText", title) for title in ("Queue", "Q")] == [
        "\nText",
        "# Queue \r\nText",
    ]


def test_emphasis_is_still_emphasis():
    tree = elements(markdown.rendered("**Note:** (_one_), __two words__. 这是**重点**内容", lambda name: None))
    assert [node["tag"] for node in tree] == ["p", "strong", "em", "strong", "strong"]


def test_plain_snippet_starts_where_the_searchs_does(memories):
    filler = "Some [filler](https://example.com/a/long/address) here. " * 8
    text = f"{filler}\n\n| Name | Use |\n|---|---|\n| `pool` | **Kafka** [[queue]] |\n\n```\nf(**a, **b)\n```"
    memories.store("Table", text)
    [hit] = memories.search("kafka").results
    assert "|" in hit.snippet
    assert markdown.plain_snippet(memories.get("table").content, hit.snippet) == "…pool Kafka queue f(**a, **b)"
