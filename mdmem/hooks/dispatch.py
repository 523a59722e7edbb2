"""Handling a hook's event, in the same way for every host.

Some imports are inside functions, so that the usual tool hook, which has nothing to say, starts quickly.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from mdmem.core import deadline, places
from mdmem.hooks import health, hook_cache, own_calls, unfinished
from mdmem.hooks.asking import ask
from mdmem.hooks.events import UNNAMED, Answer, Event
from mdmem.hooks.hook_cache import CachedRule, HookCache
from mdmem.recall.notes import UNCHECKED, Breakage, Note, NoteAction, Touch
from mdmem.syntax import tool_calls
from mdmem.syntax.tool_calls import Call

if TYPE_CHECKING:
    from mdmem.recall.sightings import Sightings


def answer(event: Event) -> Answer:
    """Does what an event calls for, and gives what the host should be told."""
    with deadline.within(deadline.hook_seconds()):
        result = _answer(event)
    with health.failure_logged():
        unfinished.start_finisher(event.root)  # Last, so that it takes no time from the answer.
    return result


def _answer(event: Event) -> Answer:
    with suppress(OSError):
        health.fired(event.host)
    if event.kind == "before_tool":
        return _before_tool(event)
    if event.kind == "after_tool":
        return _after_tool(event)
    if event.kind == "start" and event.root and not event.agent:
        from mdmem.hooks import session_folders

        session_folders.record(event.session, event.launch_root or event.root)
    cached = _hook_cache(event)
    if cached.hook_level != "all":
        return _while_disabled(event, cached)
    match event.kind:
        case "start":
            return _on_start(event, cached.journal_level)
        case "before_compaction":
            return Answer(ask(event, "summary")["text"])
        case "prompt":
            return _on_prompt(event, cached.journal_level)
        case "answer":
            return _on_final_answer(event, cached.journal_level)
        case "end":
            return _on_end(event, cached)


def _while_disabled(event: Event, cached: HookCache, call: Call | None = None) -> Answer:
    """The answer where the setting `enabled` is false: nothing, except for the rules if the repository set that."""
    if cached.hook_level == "none":
        return Answer()
    if call is None:
        if event.kind in ("start", "prompt"):
            _hook_cache(event, rebuild=True)  # Tool hooks miss a memory that is edited in place into a rule.
        return Answer()
    denials = _rule_notes(event, cached, call, "denied") if event.kind == "before_tool" else []
    if denials:
        return Answer(deny=_deliver(event, denials))
    return Answer(_deliver(event, _warnings(event, cached, call)))


def _on_start(event: Event, journal_level: str) -> Answer:
    """Briefs a session that starts, resumes or has been compacted."""
    from mdmem.hooks import agent_state, delivery, shown_log
    from mdmem.journal import endings

    endings.withdraw(event.root, event.session)
    if event.source != "resume":
        shown_log.clear(event)
    shown = list(shown_log.read(event)) if event.has_context else []
    # A compaction comes in the middle of the agent's work, which a survey would take for what was there before.
    with_survey = event.source != "compact"
    reply = ask(event, "briefing", with_survey=with_survey, for_subagent=bool(event.agent), shown_keys=shown)
    agent_state.add_sightings(event, reply["sightings"])
    shown_log.claim(event, reply["shown_keys"])
    if reply["text"]:
        delivery.log_briefing(event, reply["refs"], reply["text"] if journal_level == "full" else "")
    return Answer(reply["text"])


def _on_prompt(event: Event, journal_level: str) -> Answer:
    """Records the user's prompt, and recalls the memories that bear on it."""
    from mdmem.hooks import agent_state, delivery, recalling, recorder, touched_files
    from mdmem.recall import fence

    if fence.is_block(event.text):  # Some hosts pass a reminder on as if the user had typed it.
        return Answer()
    seen = agent_state.sightings(event)
    _look_silently(event, touched_files.changed_by_others(event.root, seen), seen)
    recorder.record_message(event, journal_level, "user")
    recalled = recalling.for_prompt(event, may_log_prompt=journal_level == "full")
    late = delivery.claim_unseen(event, _late_notes(event))
    delivery.log_notes(event, late)
    return Answer(delivery.as_text(recalled + late))


def _before_tool(event: Event) -> Answer:
    """Denies a call or warns of it, as the rules say. A call of mdmem's own tools is told who makes it."""
    if tool_calls.is_ours(event.tool):
        return Answer(arguments=_with_caller(event))

    call = tool_calls.read(event.tool, event.arguments, event.cwd)
    cached = _hook_cache(event)
    if cached.hook_level != "all":
        return _while_disabled(event, cached, call)
    denials = _rule_notes(event, cached, call, "denied")
    if denials:
        return Answer(deny=_deliver(event, denials))
    _look_before(event, cached, call)
    return Answer(_deliver(event, _warnings(event, cached, call)))


def _after_tool(event: Event) -> Answer:
    """Records a call in the journal, and recalls the memories about the files that it touched and about its error."""
    if tool_calls.is_ours(event.tool):
        if _hook_cache(event).hook_level == "all":
            own_calls.after_tool(event)
        return Answer()
    from mdmem.hooks import recorder

    call = tool_calls.read(event.tool, event.arguments, event.cwd)
    cached = _hook_cache(event, rebuild=_edits_a_memory(call))
    if cached.hook_level != "all":
        return _while_disabled(event, cached, call)
    warnings = _warnings(event, cached, call)
    recorder.record_call(event, cached.journal_level, call)
    own_calls.after_shell(event, call)
    notes = warnings + _instruction_notes(event, call) + _file_notes(event, cached, call)
    return Answer(_deliver(event, notes + _failure_notes(event, call, notes) + _late_notes(event)))


def _on_final_answer(event: Event, journal_level: str) -> Answer:
    """Records the agent's last words of a turn, and reminds it of what it has broken and not repaired."""
    from mdmem.hooks import recorder

    if event.agent:  # Its last words are its report, which an answer to a reminder would replace.
        return Answer()
    recorder.record_answer(event, journal_level)
    reminder = _reminder(event) if event.may_remind else ""
    if reminder:
        recorder.expect_repeat(event, journal_level)
    return Answer(reminder=reminder)


def _reminder(event: Event) -> str:
    from mdmem.hooks import reminders

    owed = reminders.owed(event)
    if not owed:
        return ""
    from mdmem.hooks import delivery

    reply = ask(event, "reminders", breakages=owed)
    notes = [Note(*fields) for fields in reply["notes"]]
    owed = [each for each in owed if each.id not in reply["undecided"]]  # Those stay owed until the next turn.
    still_wrong = {breakage_id for note in notes for breakage_id in note.shown_keys}
    reminders.record(event, "mended", [each for each in owed if each.id not in still_wrong])
    if not reminders.record(event, "reminded", [each for each in owed if each.id in still_wrong]):
        return ""  # A reminder that leaves no record would come again at the end of every turn.
    return delivery.deliver_all(event, notes)


def _on_end(event: Event, cached: HookCache) -> Answer:
    from mdmem.core import programs
    from mdmem.journal import endings

    endings.record(event.root, event.session)
    if cached.consolidate_at_end and event.root:
        programs.start_in_background("mdmem", "consolidate", "--apply", "--project", event.root)
    return Answer()


def _with_caller(event: Event) -> dict[str, object] | None:
    """The arguments of a call of mdmem's own tools, with what the server cannot know. None if there is nothing to add.

    At best, the server's environment names the session from before a /clear, and the worktree where the host started.
    """
    caller = {}
    if event.session != UNNAMED:
        caller["session"] = event.session
    if event.root and (event.launch_root or places.is_in_linked_worktree(event.root)):
        caller["worktree"] = event.root
    return {**event.arguments, **caller} if caller else None


def _edits_a_memory(call: Call) -> bool:
    edited = [path.replace("\\", "/") for path in call.subjects.get("edit", [])]
    return any(path.endswith(".md") and ("openmemory" in path or "mdmem/local/" in path) for path in edited)


def _hook_cache(event: Event, *, rebuild: bool = False, with_texts: bool = False) -> HookCache:
    """The hook cache of an event's worktree, within the limits of the one in which the host started."""
    cached = _own_hook_cache(event, rebuild=rebuild, with_texts=with_texts)
    if event.launch_root:
        with health.failure_logged():
            return cached.limited_by(_own_hook_cache(event._replace(root=event.launch_root), with_texts=with_texts))
    return cached


def _own_hook_cache(event: Event, *, rebuild: bool = False, with_texts: bool = False) -> HookCache:
    """The project's hook cache, which is built again if it is missing or out of date.

    `with_texts` is for showing a rule, whose text must then be current too.
    """
    saved = hook_cache.load(event.root)
    if saved and saved.is_current() and not rebuild and (not with_texts or saved.has_current_texts()):
        return saved
    try:
        return HookCache.from_plain(ask(event, "hook_cache"))
    except Exception as error:
        if saved is None:
            raise
        health.failed(error)
        return saved  # Whatever went wrong, yesterday's rules are better than none.


def _warnings(event: Event, cached: HookCache, call: Call) -> list[Note]:
    """The notes of rules that warn of a call, and of rules that need repair, if this event can carry warnings."""
    if not event.warns:
        return []
    notes = _rule_notes(event, cached, call, "warned")
    for fault in cached.faults:
        if fault.session in (None, event.session):
            shown_keys = [ascii(fault.text)]
            notes.append(Note("Rules that need repair", fault.text, shown_keys, "warned", fault.ref, "a faulty rule"))
    return notes


def _rule_notes(event: Event, cached: HookCache, call: Call, action: NoteAction) -> list[Note]:
    """A note for each rule that denies the call or, if `action` is `warned`, for each that warns of it."""
    if action == "denied":
        effect, heading = "deny", "This call was blocked by a rule"
    else:
        effect, heading = "warn", "A rule applies to this call"

    def notes_from(rules: list[CachedRule]) -> list[Note]:
        notes = []
        for rule in rules:
            if rule.effect == effect and rule.session in (None, event.session):
                matched = rule.match(call, event.root)
                if matched:
                    notes.append(Note(heading, rule.text, shown_keys=[], action=action, ref=rule.ref, matched=matched))
        return notes

    notes = notes_from(cached.rules)
    if notes and not cached.has_current_texts():
        notes = notes_from(_hook_cache(event, with_texts=True).rules)
        if unchecked := [note.ref for note in notes if f"[{UNCHECKED}" in note.text]:
            unfinished.add(event, unchecked)
    return notes


def _look_before(event: Event, cached: HookCache, call: Call) -> None:
    """Notes how the files stand that a call may edit."""
    if tool_calls.may_edit(call):
        from mdmem.hooks import agent_state, instruction_edits, touched_files

        seen = agent_state.sightings(event)
        _look_silently(event, touched_files.before(event.root, cached, call, seen), seen)
        with health.failure_logged():
            instruction_edits.before(event, call)


def _instruction_notes(event: Event, call: Call) -> list[Note]:
    """The notes about the lines of instruction files that a call has made wrong."""
    if tool_calls.may_edit(call):
        from mdmem.hooks import instruction_edits

        with health.failure_logged():
            return instruction_edits.after(event, call)
    return []


def _failure_notes(event: Event, call: Call, others: list[Note]) -> list[Note]:
    """The notes about the error of a command that failed, less any on a memory that the `others` tell of."""
    if call.line and event.exit_code and event.text:
        from mdmem.hooks import recalling

        with health.failure_logged():
            told = {note.ref for note in others}
            return [note for note in recalling.for_failure(event) if note.ref not in told]
    return []


def _late_notes(event: Event) -> list[Note]:
    """The notes about what earlier hooks had no time to check, and has now turned out to be wrong."""
    with health.failure_logged():
        refs, notes = unfinished.take_outcome(event)
        of_memories = ask(event, "follow_up", refs=refs)["notes"] if refs else []
        return [*(Note(*fields) for fields in of_memories), *notes]
    return []


def _file_notes(event: Event, cached: HookCache, call: Call) -> list[Note]:
    """The notes about files that the agent has come to for the first time, or that have changed since."""
    if not (call.paths or call.line or tool_calls.may_edit(call)):
        return []
    from mdmem.hooks import agent_state, shown_log, touched_files

    shown = shown_log.read(event)
    seen = agent_state.sightings(event)
    touches, file_keys = touched_files.after(event.root, cached, call, seen, shown)
    if not touches:
        return []
    notes = _look(event, touches, seen, shown)
    shown_log.claim(event, file_keys)
    return notes


def _look(event: Event, touches: list[Touch], seen: "Sightings", shown: Iterable[str]) -> list[Note]:
    """Has the memories of some files judged, keeps what was seen and what the agent broke, and gives the notes."""
    from mdmem.hooks import agent_state, reminders

    reply = ask(event, "files", touches=touches, sightings=seen, shown_keys=list(shown))
    agent_state.add_sightings(event, reply["sightings"])
    reminders.record(event, "owed", [Breakage(*fields) for fields in reply["breakages"]])
    return [Note(*fields) for fields in reply["notes"]]


def _look_silently(event: Event, touches: list[Touch], seen: "Sightings") -> None:
    """Notes how some files stand before the agent acts, so that what it finds there is not taken for its work."""
    if touches:
        with health.failure_logged():
            _look(event, touches, seen, shown=())


def _deliver(event: Event, notes: list[Note]) -> str:
    if not notes:
        return ""
    from mdmem.hooks import delivery

    return delivery.deliver(event, notes)
