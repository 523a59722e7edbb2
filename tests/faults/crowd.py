"""Eight processes and a hand editor on one store."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

_ROUND, _HAND_EDITS_A_ROUND = 100, 20
_ROUNDS_A_SHARING = 4  # Then other memories are shared, so that they stay of an ordinary size.


def crowd(world, operations):
    """In rounds, so that the slow kinds of process are at work from start to end."""
    world.excuse = "changed in the meantime. Read it again"
    shares = {world.server(): 22 for _ in range(4)}
    shares |= {world.command(): 2 for _ in range(2)} | {world.hook(): 4 for _ in range(2)}
    editor, begun = world.editor(), threading.Semaphore(0)

    def work(actor):
        for _ in range(shares[actor]):
            begun.release()
            actor.act()

    with ThreadPoolExecutor(len(shares)) as pool:
        for number in range(1, operations // _ROUND + 1):
            working = pool.map(work, shares)
            for _ in range(_HAND_EDITS_A_ROUND):  # In step with the others, however busy the machine is.
                for _ in range(_ROUND // _HAND_EDITS_A_ROUND):
                    assert begun.acquire(timeout=300), "an actor has stopped"
                time.sleep(editor.chance.uniform(0, 0.02))
                editor.act()
            list(working)
            if number % _ROUNDS_A_SHARING == 0:
                world.oracle.check_files()
                world.share_anew()
    world.check()
