"""A machine in trouble. Whatever mounts or sets a limit here is run in namespaces of its own, by `scenarios`."""

import errno
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path

from tests.faults.oracle import new_line
from tests.support import wait_until

_PAGE = 4096


def full_disk(world, rounds):
    """The project's disk, the home's or both, with a few pages left so that writes also fail part-way."""
    actors = server, command, hook = _warmed_up(world)
    world.excuse = r"No space left on device"
    for actor in actors:
        actor.size = 6000
    disks = [[world.repo.root], [Path.home()], [world.repo.root, Path.home()]]
    for number in range(rounds):
        command.act("store")
        command.act("append")
        with _filled(disks[number % 3], pages=(2, 1, 0, 3, 5)[number % 5]):
            for actor, kind in [(command, "rename"), (command, "log"), (hook, "log"), (hook, "prompt")]:
                actor.act(kind)
            for _ in range(8):
                server.act()
            world.check()
    _recovered(world, actors)


def read_only(world, rounds):
    """The cache, the whole home or the project; under a running server, and for one that starts there."""
    actors = server, command, hook = _warmed_up(world)
    editor = world.editor()
    for number in range(rounds):
        folder = (Path.home(), Path.home() / ".cache", world.repo.root)[number % 3]
        editor.act("store")
        with _mounted_read_only(folder):
            newcomer = world.server()
            for actor in (server, command, newcomer):
                for kind in ("store", "append", "replace", "search"):
                    # Without a home there is nowhere to keep the text that a change destroys.
                    is_due = folder == world.repo.root or (folder == Path.home() and kind == "replace")
                    world.excuse = "Read-only file system" if is_due else "(?!)"
                    actor.act(kind)
            world.excuse = "Read-only file system" if folder == Path.home() else "(?!)"
            command.act("log")
            hook.act("prompt")
            hook.act("start")
            world.check()
            world.servers.pop().close()
    _recovered(world, actors)


def damaged_cache(world, rounds):
    """Every file in the cache is deleted, emptied, cut, overwritten or given flipped bits."""
    actors = server, command, hook = _warmed_up(world)
    for _ in range(30):
        world.note(f"note-{len(world.oracle.memories)}", new_line(world.chance))
    chance, cache = world.chance, Path.home() / ".cache"

    def flipped(data):
        changed = bytearray(data)
        for _ in range(chance.choice([1, 3, 10]) if data else 0):
            changed[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        return changed

    def zeroed(data):
        at = chance.randrange(len(data) + 1)
        return (data[:at] + bytes(512) + data[at + 512 :])[: len(data)]

    damages = [None, flipped, lambda data: data[: len(data) // 2], zeroed, flipped, lambda data: b""]
    damages += [flipped, lambda data: chance.randbytes(len(data))]
    for number in range(rounds):
        server.act("store")
        command.act("search")  # Which saves the index.
        if damage := damages[number % len(damages)]:
            # A ruined table of contents has the index rebuilt at once, which would hide damage to the rest.
            spared = ".toc" if chance.random() < 0.7 else None
            for path in (path for path in sorted(cache.rglob("*")) if path.is_file() and path.suffix != spared):
                with suppress(FileNotFoundError), path.open("r+b") as file:
                    data = damage(file.read())
                    file.seek(0)
                    file.write(data)
                    file.truncate()
        else:
            shutil.rmtree(cache, ignore_errors=True)
        world.check()
        hook.act("prompt")
    _recovered(world, actors)


def branch_switches(world, rounds):
    """To a branch with no memory folder and back. Sometimes the server is asked nothing in between."""
    repo, oracle = world.repo, world.oracle
    shutil.move(repo.store, aside := repo.root.parent / "aside")
    repo.git("branch", "bare")
    shutil.move(aside, repo.store)
    actors = server, _, hook = _warmed_up(world)
    editor = world.editor()
    editor.act("store")
    for number in range(rounds):
        repo.commit()
        repo.git("switch", "bare")
        assert not repo.store.exists()
        if number % 2:
            on_main, oracle.memories = deepcopy(oracle.memories), {}
            world.check()
            hook.act("start")
            if number % 4 == 1:
                stored = server.store()
                assert server.client.call(stored.operation, **stored.arguments).acknowledged
                oracle.memories = {stored.arguments["slug"]: {stored.arguments["content"]}}
                world.check()
                repo.git("stash", "--include-untracked")
            oracle.memories = on_main
        repo.git("switch", "main")
        server.act("append")
        editor.act("save")  # In place, so that only a living watch can tell.
        editor.act("append")
        world.check()
    _recovered(world, actors)


def exhausted_watches(world, rounds):
    """No inotify instance, no watch, or just too few for a folder that appears later."""
    editor, limits = world.editor(), Path("/proc/sys/user")
    cases = [("watches", 1), ("watches", 0), ("instances", 0), ("watches", 2), ("watches", 3)]
    for number in range(rounds):
        kind, limit = cases[number % len(cases)]
        for folder in [path for path in world.repo.store.iterdir() if path.is_dir()]:
            shutil.rmtree(folder)
        world.oracle.memories = {slug: lines for slug, lines in world.oracle.memories.items() if "/" not in slug}
        (limits / f"max_inotify_{kind}").write_text(str(limit))
        server = world.server()
        server.act("append")
        for slug in ("a/note", "a/b/note", "a/b/c/note"):
            server.slug = lambda slug=slug: slug
            server.act("store")
            server.act("search")
            editor.owned = [slug]
            editor.act("save")
            editor.act("append")
            world.check()
        assert _watches_of(server.client.process) <= limit
        (limits / f"max_inotify_{kind}").write_text("100")
        wait_until(lambda process=server.client.process: _watches_of(process) >= 4)
        editor.act("save")
        world.check()
        world.close()


def mount_small_disk(folder):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder], check=True)


def _warmed_up(world):
    actors = server, command, hook = world.server(), world.command(), world.hook()
    for actor, kind in [(server, "store"), (server, "append"), (server, "search"), (command, "store"), (hook, "log")]:
        actor.act(kind)
    return actors


def _recovered(world, actors):
    world.excuse = "(?!)"
    for actor, kind in zip(actors, ("replace", "rename", "prompt"), strict=True):
        actor.act(kind)
    world.check()


@contextmanager
def _filled(disks, pages):
    for disk in disks:
        assert os.path.ismount(disk), "only a disk of our own is filled"
        with (disk / "ballast").open("wb", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            file.truncate(file.tell() - pages * _PAGE)
    yield
    for disk in disks:
        (disk / "ballast").unlink()


@contextmanager
def _mounted_read_only(folder):
    subprocess.run(["mount", "--bind", "-o", "ro", folder, folder], check=True)
    assert not os.access(folder, os.W_OK)
    yield
    subprocess.run(["umount", "--lazy", folder], check=True)


def _watches_of(process):
    total = 0
    for path in Path(f"/proc/{process.pid}/fdinfo").iterdir():
        with suppress(OSError):
            total += path.read_text().count("inotify wd:")
    return total
