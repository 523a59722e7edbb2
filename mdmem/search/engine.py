"""The one place that imports Whoosh, whose last release predates Python's escape-sequence warnings."""

import warnings
from collections.abc import Iterable, Iterator

with warnings.catch_warnings():
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    from whoosh import fields, formats
    from whoosh.codec.whoosh3 import W3Codec
    from whoosh.filedb.filestore import FileStorage

__all__ = ["FileStorage", "Packed", "W3Codec", "fields"]


class Packed(fields.FieldType):  # type: ignore[misc]
    """A field that is given its terms, each with its positions already packed into bytes."""

    def __init__(self) -> None:
        super().__init__(format=formats.Positions(), analyzer=None)

    def index(self, value: Iterable[tuple[str, bytes]], **_: object) -> Iterator[tuple[bytes, int, float, bytes]]:
        return ((term.encode(), 1, 1.0, packed) for term, packed in value)
