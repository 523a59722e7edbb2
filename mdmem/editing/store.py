"""Storing a new memory."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from mdmem.core import arguments, slugs, values
from mdmem.core.errors import Conflict
from mdmem.core.model import Record
from mdmem.core.refs import SCOPES, Ref, Scope
from mdmem.core.results import Written
from mdmem.core.text import one_line
from mdmem.editing import update
from mdmem.editing.drafts import Plan, anchored, occupant, rewritten, scope_label, writable
from mdmem.editing.notes import on_call_markup
from mdmem.editing.update import Edit
from mdmem.editing.writer import write
from mdmem.links.link_index import may_weaken_across
from mdmem.rules import directives
from mdmem.store.changes import FileChange
from mdmem.store.document import Document
from mdmem.store.new_text import NewText
from mdmem.store.scalars import as_read
from mdmem.workspace.view import View

# The header keys that an overwrite takes back to their defaults, unless it gives other values.
_RESET_BY_OVERWRITE = ("type", "status", "importance", "tags", "related", "entities", "cues", "files", "expires")


def store(
    view: View,
    title: str,
    content: str,
    *,
    slug: str | None = None,
    scope: str | None = None,
    named: Mapping[str, object],
    fields: Mapping[str, object] | None,
    overwrite: bool = False,
) -> Written:
    """Stores a new memory. `named` has the header values that have arguments of their own, and `fields` the others."""
    named = {"title": arguments.text("title", title), **named}
    if slug is not None:
        slug = arguments.text("slug", slug).strip()
    chosen_scope = arguments.optional("scope", scope, values.choice(SCOPES))
    overwrite = bool(arguments.optional("overwrite", overwrite, values.flag))

    def make_plan() -> Plan:
        replaced = _overwritten(view, chosen_scope, slug, title) if overwrite else None
        new_text = NewText(mask=view.caller.mask, held=view.load(replaced) if replaced else None)
        header = new_text.header(named, fields)
        text = new_text.content(content)
        if replaced:
            plan = _plan_overwrite(view, replaced, header, text)
        else:
            masked_slug = None if slug is None else new_text.text("slug", slug)
            plan = _plan(view, chosen_scope, masked_slug, header, text, overwrite=overwrite)
        return plan.noting(new_text.notes)

    return write(view, make_plan, on_call_markup({**named, "content": content, "fields": fields}))


def _plan(
    view: View, scope: Scope | None, slug: str | None, header: dict[str, Any], content: str, *, overwrite: bool
) -> Plan:
    """Plans a store under a name that may be free or taken."""
    scope, name = _scope_and_name(view, scope, slug, header["title"])
    existing = occupant(view, scope, name)
    is_same_fact = existing and existing.key and existing.key == header.get("key")
    if is_same_fact and not slug and not overwrite:
        name = _name_of_version(view, scope, name, header, content)
        existing = occupant(view, scope, name)
    if existing is None:
        return _plan_new(view, scope, name, header, content)
    if overwrite:
        return _plan_overwrite(view, existing, header, content)
    return _plan_repeat(view, existing, header, content)


def _plan_new(view: View, scope: Scope, name: str, header: dict[str, Any], content: str) -> Plan:
    """Plans a new file, whose header has defaults for what the caller left out."""
    today = date.today()
    fields = {  # In the order of the file. None only keeps a key's place.
        "title": None,
        "type": "context",
        "scope": scope_label(view, scope),
        "tags": None,
        "created": today,
        "updated": today,
        "status": "active",
        "source": view.caller.source,
        "importance": 3,
        **header,
    }
    slug = view.layout.in_existing_folders(scope, view.stored_slug(scope, slugs.for_new_file(name)))
    if header.get("key") and not header.get("valid-from"):
        # Dates cannot order two versions of a fact from one day, so the later has to name the earlier.
        earlier = _versions_from_today(view, scope, header["key"])
        if earlier:
            given = values.links(header.get("supersedes") or [])
            fields["supersedes"] = list(dict.fromkeys([*given, *earlier]))
    draft = rewritten(view, scope, slug, Document().with_content(content), fields)
    new, anchor_notes = anchored(view, draft, None)
    notes = anchor_notes + directives.advice(new.record)
    namesake = view.catalog.findable.get(new.record.ref)
    if namesake and namesake.branch:
        notes.append(f"Branch {namesake.branch} has an uncommitted memory of this slug; the two will meet in a merge.")
    return Plan("stored", new, (FileChange(scope, slug, None, new.data),), notes, vouched=(new,))


def _plan_overwrite(view: View, record: Record, header: dict[str, Any], content: str) -> Plan:
    """Plans an overwrite: an update that also resets the descriptive keys which the caller left out."""
    defaults = Record(record.scope, record.slug, revision="", title="")
    resets = {}
    for key in _RESET_BY_OVERWRITE:
        default = getattr(defaults, key)
        if getattr(record, key) != default:
            resets[key] = default or None
    return update.plan(view, record, Edit(resets | header, content=content, overwrite=True))


def _plan_repeat(view: View, record: Record, header: dict[str, Any], content: str) -> Plan:
    """Plans a store under a used name. The same title and text change nothing, and any other is a `Conflict`."""
    # Since nothing is written, a locked memory is no obstacle. For an unreadable one, `writable` has the error.
    old = view.load(record) if record.readable else writable(view, record)
    is_archived = record.status == "archived"
    if old.record.title != header["title"] or old.document.content != content:
        raise Conflict(
            f"{view.ref(record)} already exists{' (archived)' if is_archived else ''}: "
            f"'{one_line(record.title, 80)}'. Change it with update (content, append, or find and replace), "
            "replace it with overwrite, or give another slug."
        )
    old_values = {**old.record._asdict(), **old.record.fields}
    differing = [key for key, value in header.items() if as_read(old_values.get(key) or None) != as_read(value)]
    notes = []
    if differing:
        notes.append(f"Its {', '.join(differing)} stayed as before; use update to change that.")
    if is_archived:
        notes.append("It is archived: update its status to active to bring it back.")
    return Plan("unchanged", old, notes=notes)


def _overwritten(view: View, scope: Scope | None, slug: str | None, title: str) -> Record | None:
    """The memory that an overwrite replaces. Its name may have been made from the title as given, or as masked."""
    record = occupant(view, *_scope_and_name(view, scope, slug, title))
    if record or slug:
        return record
    masked_title = NewText(mask=view.caller.mask).text("title", title)
    return occupant(view, *_scope_and_name(view, scope, None, masked_title))


def _scope_and_name(view: View, scope: Scope | None, slug: str | None, title: str) -> tuple[Scope, str]:
    """Where a memory is stored. The slug may start with the scope; without a slug, the title gives the name."""
    if not slug:
        return scope or "project", slugs.from_title(title)
    slug = slug.removesuffix(".md")
    ref = Ref.parse(slug)
    if ref is None or scope not in (None, ref.scope):
        return scope or "project", slug
    if scope is None and ref.may_be_a_slug and view.catalog.named("project", slug) and not view.catalog.named(*ref):
        return "project", slug
    return ref


def _name_of_version(view: View, scope: Scope, name: str, header: dict[str, Any], content: str) -> str:
    """The name for a version of a fact whose title is taken: `name-DATE`, then `name-DATE-2`, and so on.

    If one of these memories is that very version already, the result is its name.
    """
    valid_from = header.get("valid-from")
    dated = f"{name}-{valid_from or date.today()}"
    attempt = 0
    while True:
        existing = occupant(view, scope, name)
        if existing is None:
            return name
        is_as_late = existing.valid_from == str(valid_from) if valid_from else view.is_in_force(existing)
        if is_as_late and view.catalog.content(existing) == content:
            return name
        attempt += 1
        name = dated if attempt == 1 else f"{dated}-{attempt}"


def _versions_from_today(view: View, scope: Scope, key: str) -> list[str]:
    """Link names for the versions of a fact that began today, and that a new memory in this scope may supersede."""
    lifetimes = view.lifetimes
    names = []
    for version in view.in_force(lifetimes.keyed.get(key.casefold(), ())):
        if lifetimes.start(version) != lifetimes.today:
            continue
        if version.scope == scope:
            names.append(view.name(version))
        elif may_weaken_across(scope, version) and not version.session:
            names.append(version.ref)
    return names
