"""The peak memory and time of `mdmem import transcripts`, for large transcripts of several shapes.

python -m tests.benchmarks.transcript_memory [MEGABYTES]

Each transcript is generated in a temporary folder, and deleted before the next.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from itertools import count

from mdmem.journal import files
from mdmem.journal.transcripts import watermarks
from tests.benchmarks.rig import table, throwaway_home
from tests.support import SCRIPTS, Repo

OUTPUT = "tests/test_orders.py::test_totals_are_rounded_per_line PASSED\n" * 160
WORDS = "The totals are rounded for each line, and then added up. ✅ 🎉 " * 5
INFO = {"id": "ses_big", "directory": "/home/dev/app"}


def claude_line(kind, content):
    record = {"type": kind, "sessionId": "big", "cwd": INFO["directory"], "timestamp": "2026-01-01T12:00:00Z"}
    return json.dumps({**record, "message": {"content": content}}) + "\n"


def claude_run(command, output):
    call = claude_line("assistant", [{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}}])
    return call + claude_line("user", [{"type": "tool_result", "tool_use_id": "t", "content": output}])


def turns(path, size):
    with open(path, "w") as file:
        for number in count():
            file.write(claude_line("user", f"Task {number}. {WORDS}"))
            file.writelines(claude_run(f"pytest tests/test_{number}_{step}.py", OUTPUT) for step in range(2))
            file.write(claude_line("assistant", [{"type": "text", "text": f"Done {number}. {WORDS}"}]))
            if file.tell() >= size:
                return


def one_line(path, size):
    before, after = claude_run("cat big.log", "OUTPUT").split("OUTPUT")
    piece = json.dumps(OUTPUT)[1:-1]
    with open(path, "w") as file:
        file.write(claude_line("user", "Read the log.") + before)
        file.writelines(piece for _ in range(size // len(piece) + 1))
        file.write(after)


def opencode_messages(size):
    times = {"created": 1767268800000, "completed": 1767268800000, "end": 1767268800000}
    for number in range(size // (2 * len(OUTPUT) + 2 * len(WORDS)) + 1):
        state = {"status": "completed", "input": {"command": f"pytest -k {number}"}, "output": OUTPUT, "time": times}
        tool = {"type": "tool", "tool": "bash", "state": {**state, "metadata": {"exit": 0, "output": OUTPUT}}}
        for role, parts in (("user", []), ("assistant", [tool])):
            text = {"type": "text", "text": f"{number}. {WORDS}"}
            yield {"info": {"role": role, "time": times}, "parts": [*parts, text]}


def export(path, size):
    with open(path, "w") as file:
        file.write(f'{{"info": {json.dumps(INFO)}, "messages": [')
        file.writelines("," * bool(n) + json.dumps(message) for n, message in enumerate(opencode_messages(size)))
        file.write("]}")


def database(path, size):
    with closing(sqlite3.connect(path)) as rows, rows:
        rows.executescript("""
            create table session (id, parent_id, directory);
            create table message (id, session_id, time_created, time_updated, data);
            create table part (id, message_id, session_id, time_updated, data);
            create index messages on message (session_id, time_created, id);
            create index parts on part (message_id, id);
        """)
        rows.execute("insert into session values (:id, null, :directory)", INFO)
        for n, message in enumerate(opencode_messages(size)):
            rows.execute(
                "insert into message values (?, 'ses_big', ?, 0, ?)", [f"m{n}", n, json.dumps(message["info"])]
            )
            parts = [[at, f"m{n}", json.dumps(part)] for at, part in enumerate(message["parts"])]
            rows.executemany("insert into part values (?, ?, 'ses_big', 0, ?)", parts)


def measure(root, path):
    start = time.perf_counter()
    command = [SCRIPTS / "mdmem", "import", "transcripts", path, "--project", root, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        report = json.load(process.stdout)
        peak = os.wait4(process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    assert (report["unreadable"], report["problems"]) == (0, []), report
    return report, f"{peak / 1e6:.0f} MB, {time.perf_counter() - start:.1f} s"


def rows(top, size):
    root, path = Repo.create(top / "shop").root, top / "transcript"
    for shape in (turns, one_line, export, database):
        shape(path, size)
        report, first = measure(root, path)
        _, second = measure(root, path)
        shutil.rmtree(watermarks.folder(root))
        again, third = measure(root, path)
        assert again["added"] == 0
        yield shape.__name__, path.stat().st_size // 10**6, report["added"], report["left_out"], first, second, third
        path.unlink()
        shutil.rmtree(files.folder(root))
        shutil.rmtree(watermarks.folder(root))


def main(megabytes="500"):
    with throwaway_home() as top:
        headings = ["Shape", "MB", "Added", "Left out", "First run", "Second run", "Watermark lost"]
        table(headings, rows(top, int(megabytes) * 10**6))


if __name__ == "__main__":
    main(*sys.argv[1:])
