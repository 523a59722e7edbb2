"""The one place that imports Whoosh, whose last release predates Python's escape-sequence warnings."""

import warnings
from collections.abc import Callable, Iterator, Mapping

with warnings.catch_warnings():
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    import whoosh.codec.whoosh3
    import whoosh.writing  # noqa: F401  (Whoosh would import these two later, outside this block.)
    from whoosh import columns, fields, formats
    from whoosh.filedb.filestore import FileStorage
    from whoosh.lang.snowball.english import EnglishStemmer

__all__ = ["Counted", "FileStorage", "columns", "fields", "stem"]

stem: Callable[[str], str] = EnglishStemmer().stem


class Counted(fields.FieldType):  # type: ignore[misc]
    """A field that is given its terms already counted, and stores each count as the posting's weight."""

    def __init__(self) -> None:
        super().__init__(format=formats.Existence(), analyzer=None)

    def index(self, value: Mapping[str, int], **_: object) -> Iterator[tuple[bytes, int, float, bytes]]:
        return ((term.encode(), count, float(count), b"") for term, count in value.items())
