"""`kill -9` in the middle of a write, set off by the write's own file system events."""

import ctypes
import fcntl
import os
import select
import signal
import struct
import time
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

from tests.faults.clients import Command, Server

_CHANGES = 0x2 | 0x8 | 0x80 | 0x100 | 0x200  # Modified, closed after writing, moved here, created, deleted.
_MOST_EVENTS = {"store": 4, "append": 6, "replace": 10, "delete": 6, "rename": 12, "reindex": 30}  # In a whole write.
_MOST_TRIES = 20  # For each kill that is wanted.


def kills(world, wanted):
    """A kill counts if the victim had begun to change files and still held the lock. A witness runs throughout."""
    witness, writer = world.server(), world.command()
    for kind in ("store", "append", "replace", "search"):
        witness.act(kind)
    writer.act("store")
    writer.act("append")
    (world.repo.store / "deep").mkdir(exist_ok=True)
    writer.size = 4000
    for _ in range(wanted * _MOST_TRIES):
        if writer.counts["mid-write"] < wanted:
            _kill_a_write(world, writer)
            witness.act("append")  # Which needs the lock that the victim held.
            world.oracle.check_files()
    world.check()
    world.close()  # So that whoever holds the index's lock is the victim.
    for _ in range(wanted * _MOST_TRIES):
        if writer.counts["mid-index"] < max(1, wanted // 10):
            _kill_a_reindex(world, writer)
            witness.client = writer.client
            witness.act("search")
    world.check()
    _age_temporary_files(world, writer)


def _kill_a_write(world, writer):
    oracle, chance = world.oracle, world.chance
    kind = writer.possible(chance.choice(["store", "append", "replace", "delete", "rename"]))
    is_served = kind != "rename" and chance.random() < 0.15
    victim, step = (Server if is_served else Command)(world.repo.root), getattr(writer, kind)()
    folders = [oracle.store, oracle.store / "deep", Path.home() / ".local/state/mdmem/undo"]
    litter = oracle.temporary_files(cache=False)
    with _watching(folders) as events:
        victim.begin(step.operation, **step.arguments)
        landed = _kill(victim.process, events, chance.randint(1, _MOST_EVENTS[kind]), oracle.store.parent / ".lock")
    reply = victim.finish()
    if is_served:
        victim.close()
    writer.counts.update(["operations", "kills", *(["mid-write", f"mid-{kind}"] if landed else [])])
    writer.counts["servers mid-write"] += landed and is_served
    writer.counts["left a temporary file"] += landed and bool(oracle.temporary_files(cache=False) - litter)
    before, found = deepcopy(oracle.memories), oracle.on_disk()
    if reply.acknowledged or found != before:  # Then all of it must have happened.
        step.took_effect()
        writer.counts["took effect all the same"] += landed
        if kind == "rename" and not reply.acknowledged and (old := step.arguments["slug"]) in found:
            oracle.memories[old] = before[old]
            writer.counts["renames left two copies"] += 1


def _kill_a_reindex(world, writer):
    writer.client.call("reindex")
    [lock] = (Path.home() / ".cache").rglob("index/../index.lock")
    with _watching([lock.parent, lock.parent / "index"]) as events:
        writer.client.begin("reindex")
        _wait_for(events, writer.client.process, 1, name=b"index", mask=0x100)
        with _watching([lock.parent / "index"]) as inner:
            landed = _kill(writer.client.process, inner, world.chance.randint(1, _MOST_EVENTS["reindex"]), lock)
    writer.client.finish()
    writer.counts.update(["operations", "kills", *(["mid-index"] if landed else [])])


def _age_temporary_files(world, writer):
    """A day later, ordinary use must clear them away."""
    yesterday = time.time() - 86400
    for path in world.oracle.temporary_files():
        os.utime(path, (yesterday, yesterday))
    for slug in ("last", "deep/last"):
        writer.slug = lambda slug=slug: slug
        writer.act("store")
        writer.act("search")
        writer.act("delete")


def _kill(process, events, count, lock):
    """Stopped first, so that what it holds at its death can be looked at. Gives whether that is the lock."""
    if not _wait_for(events, process, count):
        process.kill()
        return False
    os.kill(process.pid, signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    with lock.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_held = False
        except BlockingIOError:
            is_held = True
    process.kill()
    return is_held


def _wait_for(events, process, count, name=None, mask=_CHANGES):
    """False if the process answers or ends first."""
    while count > 0:
        if events not in select.select([events, process.stdout], [], [], 120)[0]:
            return False
        data = os.read(events, 65536)
        while data:
            _, kinds, _, size = struct.unpack_from("iIII", data)
            count -= bool(kinds & mask) and name in (None, data[16 : 16 + size].rstrip(b"\0"))
            data = data[16 + size :]
    return True


@contextmanager
def _watching(folders):
    """Plain inotify, since a write is over before watchdog's threads have passed its first event on."""
    libc = ctypes.CDLL(None)
    events = libc.inotify_init1(os.O_CLOEXEC)
    try:
        for folder in folders:
            libc.inotify_add_watch(events, os.fsencode(folder), _CHANGES)
        yield events
    finally:
        os.close(events)
