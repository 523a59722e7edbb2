"""A word stream finds terms just where an inverted index has them."""

from itertools import product
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from mdmem.core.english import IRREGULAR
from mdmem.search import analysis, word_stream
from mdmem.search.documents import IndexDocument
from mdmem.search.inversion import InvertedBatch
from mdmem.search.word_stream import Reader

STARTS = "d t sk hop us rel cr agen abl possib activ form ugl earl on fee geolog"
ENDINGS = """
e y ying ies ied ing ingly edly ility ilities ably ibly bly ation ational ization izer ator alism ality ivity iveness
fulness ously ency ancy ently ally ist ically icity icate alize eed ys ly
"""
WORDS = "retries Café ΟΔΟΣ Straße очереди 备份数 ﬁle getUser HTTPServer PRs 3.11.7 C++ F# e-mail fs::read the de la"
PIECES = [*WORDS.split(), *" \n\0._-/:+#(—'\u0301\xa0"]


def assert_same_as_inverted(texts):
    inverted = InvertedBatch(IndexDocument("", "", body=text) for text in texts)
    reader = Reader()
    reader.add(texts)
    stream = reader.finished()
    assert stream.lengths.tolist() == inverted.body_lengths.tolist()
    for term in inverted.terms:
        alone = type(stream)(stream.packed)  # So that no other term has had the word analysed.
        assert alone.has({term, "absent"}) == {term}
        if not term.endswith(":"):  # A language's tag is never scored.
            assert alone.occurrences(term).tolist() == inverted.occurrences(term).tolist(), term


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join), max_size=4))
def test_terms_are_where_an_inverted_batch_has_them(texts):
    assert_same_as_inverted(texts)


def test_terms_of_real_prose_are_where_an_inverted_batch_has_them():
    design = Path(__file__).parents[2] / "DESIGN.md"
    assert_same_as_inverted(design.read_text(encoding="utf-8").split("\n\n")[:12])


def test_every_word_has_a_trace_of_each_of_its_terms():
    """It fails if a new stemmer changes a word's ending in a new way."""
    for word in [*IRREGULAR, *map("".join, product(STARTS.split(), ENDINGS.split()))]:
        for term in analysis.terms_of(word):
            assert any(trace in word for trace in analysis.traces_of(term)), (word, term)


def test_texts_that_are_read_in_several_parts_give_the_same(monkeypatch):
    monkeypatch.setattr(word_stream, "_TEXTS_AT_ONCE", 2)
    monkeypatch.setattr(word_stream, "_CHUNKS_AT_ONCE", 3)
    assert_same_as_inverted([WORDS, "", "one", "fs::read e-mail", "", "the end"])
