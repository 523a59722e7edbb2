"""The changed lines that a correction was about, which are not shown again while other edits to their file are.

The anchor `settled:src/a.py#=3fa9c1,77b0e2` has a digest of each line. It lapses if any of them changes once more.
"""

from collections.abc import Iterable, Sequence

from mdmem.freshness.anchors import SETTLED, Anchor
from mdmem.freshness.changes.edits import Edit, Row
from mdmem.freshness.changes.versions import digest_of

_DIGEST_CHARS = 6


def anchor(edit: Edit, rows: Iterable[Row]) -> Anchor:
    """The anchor that settles some of an edit's changed rows."""
    return Anchor(SETTLED, edit.path, value=",".join(sorted(set(map(_digest, rows)))))


def remainder(edit: Edit, settled: Sequence[Anchor]) -> Edit:
    """An edit without the rows that these anchors settle."""
    if not settled:
        return edit
    changed = set(map(_digest, edit.changed))
    groups = (set(each.value.split(",")) for each in settled if each.file in (edit.old_path, edit.path))
    digests = {digest for group in groups if group <= changed for digest in group}
    return edit._replace(rows=[row for row in edit.rows if _digest(row) not in digests])


def _digest(row: Row) -> str:
    return digest_of(row.sign + row.line.key)[:_DIGEST_CHARS]
