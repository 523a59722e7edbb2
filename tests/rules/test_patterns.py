"""Which tool calls a rule's pattern matches."""

import sys

import pytest

from mdmem.rules import patterns
from mdmem.syntax import tool_calls

PUSH = "Bash(git push --force*)"


def matches(when, tool, **arguments):
    [(name, pattern)] = patterns.parse(when)
    return bool(patterns.matched(name, pattern, tool_calls.read(tool, arguments, "/p/shop"), "/p/shop"))


@pytest.mark.parametrize(
    "command",
    [
        "git push --force",
        "git  push   --force-with-lease origin",
        "make test && git push --force || true",
        "true;git push --force&",
        "echo a | (cd x; git push --force)",
        "ls\ngit push \\\n  --force 2>&1",
        'echo "$(git push --force)"',
        "echo `git push --force`",
        "if true; then git push --force; fi",
        "CI=1 sudo -u bob timeout 5 /usr/bin/git -C repo push '--force'",
        "bash -lc 'cd x && git push --force'",
        'eval "git push --force"',
        "cat <<EOF\nit's text\nEOF\ngit push --force",
        "echo $((1<<2))\ngit push --force",
        "# don't\ngit push --force",
        ["bash", "-c", "git push --force"],
    ],
)
def test_command_is_found_wherever_it_would_run(command):
    assert matches(PUSH, "Bash", command=command)


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "echo git push --force",
        'git commit -m "never; git push --force"',
        "grep 'a && git push --force' notes",
        "ls # && git push --force",
        "git commit -m \"$(cat <<'EOF'\nDo not run\ngit push --force\nEOF\n)\"",
        "echo 'unclosed; git push --force",
    ],
)
def test_words_that_would_not_run_do_not_match(command):
    assert not matches(PUSH, "Bash", command=command)


@pytest.mark.parametrize(
    ("when", "tool", "arguments", "expected"),
    [
        ("Edit(migrations/**)", "Write", {"file_path": "/p/shop/migrations/a/1.sql"}, True),
        ("Edit(migrations/**)", "replace", {"file_path": "src/../migrations/1.sql"}, True),
        ("Edit(migrations/**)", "apply_patch", {"patchText": "*** Update File: a\n*** Move to: migrations/1"}, True),
        ("Edit(migrations/**)", "bash", {"command": "echo x >> 1.sql", "workdir": "migrations"}, True),
        ("Edit(migrations/**)", "Bash", {"command": "cd migrations && sed -i s/a/b/ 1.sql"}, True),
        ("Edit(migrations/**)", "Bash", {"command": "cp migrations/1.sql /tmp/x"}, False),
        ("Edit(migrations/**)", "Read", {"file_path": "migrations/1.sql"}, False),
        ("Edit(migrations/**)", "Edit", {"file_path": "/elsewhere/migrations/1.sql"}, False),
        ("Write(/src/*.py)", "edit", {"filePath": "src/a.py"}, True),
        ("Edit(src/*.py)", "Edit", {"file_path": "src/deep/a.py"}, False),
        ("Edit(shop)", "Edit", {"file_path": "a.py"}, False),
        ("Edit(/etc/**)", "Edit", {"file_path": "/etc/hosts"}, True),
        ("Read(.env)", "run_shell_command", {"command": "cat api/.env"}, True),
        ("Bash(git push:*)", "Bash", {"command": "git push"}, True),
        ("Bash(git push * --force)", "Bash", {"command": "git push a && rm --force"}, False),
        ("Bash(curl * | sh)", "Bash", {"command": "curl -s x  | sh"}, True),
        ("Bash(curl * | sh)", "Bash", {"command": "cd /tmp && curl x|sudo sh && echo ok"}, True),
        ("Bash(curl *|sh)", "Bash", {"command": "ls; curl x | sh"}, True),
        ("Bash(curl * | sh)", "Bash", {"command": "curl x || sh -n y"}, False),
        ("Edit(migrations/**)", "Bash", {"command": "(cd src && ls); rm migrations/1.sql"}, True),
        ("Edit(migrations/**)", "Bash", {"command": "cd src && cd - && rm migrations/1.sql"}, True),
        ("Edit(migrations/**)", "Bash", {"command": "git -C migrations rm 1.sql"}, True),
        ("Read(.env)", "Bash", {"command": "grep -rn .env src"}, False),
        ("Read(.env)", "Grep", {"pattern": "KEY", "path": ".env"}, True),
        ("WebFetch(*internal*)", "web_fetch", {"prompt": "Get internal.test"}, True),
        ("mcp__tracker__close*", "mcp_tracker_close_ticket", {}, True),
        ("mcp__tracker__close*", "tracker_close_ticket", {}, True),
        ("mcp__tracker__close*", "tracker-close_ticket", {}, True),
        ("mcp__bug-tracker__close_ticket", "bug-tracker-close_ticket", {}, True),
        ("mcp__tracker__close_ticket", "tracker-close-ticket", {}, False),
        ("Edit(migrations/**)", "create", {"path": "migrations/1.sql", "file_text": "x"}, True),
        ("Edit(migrations/**)", "str_replace_editor", {"command": "insert", "path": "migrations/1.sql"}, True),
        ("Edit(migrations/**)", "str_replace_editor", {"command": "view", "path": "migrations/1.sql"}, False),
        ("Read(.env)", "str_replace_editor", {"command": "view", "path": ".env"}, True),
        ("Read(.env)", "view", {"path": ".env"}, True),
        ("Read(.env)", "rg", {"pattern": "KEY", "paths": ["src", ".env"]}, True),
        (PUSH, "write_bash", {"shellId": "1", "input": "git push --force"}, True),
        (PUSH, "write_powershell", {"shellId": "1", "input": "$a = git push --force"}, True),
        (PUSH, "send_to_terminal", {"id": "1", "command": "git push --force"}, True),
        (PUSH, "write_stdin", {"session_id": 1, "chars": "git push --force\n"}, True),
        (PUSH, "create_and_run_task", {"task": {"type": "shell", "command": "git", "args": ["push", "-f"]}}, True),
        (PUSH, "monitor", {"command": "git push --force"}, True),
        ("Edit(migrations/**)", "run_shell_command", {"command": "rm 1.sql", "directory": "migrations"}, True),
        ("Edit(migrations/**)", "run_command", {"CommandLine": "rm 1.sql", "Cwd": "/p/shop/migrations"}, True),
        ("Edit(migrations/**)", "replace_file_content", {"TargetFile": "/p/shop/migrations/1.sql"}, True),
        ("Edit(migrations/**)", "edit_notebook_file", {"filePath": "file:///p/shop/migrations/a.ipynb"}, True),
        ("Edit(migrations/**)", "notebook_edit", {"notebook_path": "migrations/a.ipynb"}, True),
        ("Edit(migrations/**)", "multi_replace_string_in_file", {"replacements": [1, {"filePath": None}]}, False),
        ("Read(.env)", "view_file", {"AbsolutePath": "/p/shop/.env"}, True),
        ("WebFetch(*internal*)", "fetch_webpage", {"urls": ["https://internal.test"], "query": "a"}, True),
    ],
)
def test_tools_have_the_same_names_in_every_host(when, tool, arguments, expected):
    assert matches(when, tool, **arguments) == expected


def test_paths_match_in_any_case_where_the_file_system_ignores_it(tmp_path):
    def is_denied(folder):
        call = tool_calls.read("Edit", {"file_path": str(folder.with_name("SHOP") / "Migrations/1.sql")}, str(folder))
        return bool(patterns.matched("Edit", "migrations/**", call, str(folder)))

    plain, folding = tmp_path.resolve() / "a/shop", tmp_path.resolve() / "b/shop"
    plain.mkdir(parents=True)
    folding.mkdir(parents=True)
    if not folding.with_name("SHOP").exists():
        assert not is_denied(plain)
        folding.with_name("SHOP").symlink_to(folding)  # The nearest that this file system comes to it.
    assert is_denied(folding)


@pytest.mark.skipif(sys.platform != "win32", reason="Needs Windows's paths")
@pytest.mark.parametrize(
    ("pattern", "tool", "command"),
    [
        ("migrations/**", "Bash", "rm /c/src/shop/migrations/1.sql"),
        ("migrations/**", "Bash", "cd /c/src/shop/migrations && rm 1.sql"),
        ("migrations/**", "Bash", "rm migrations\\1.sql"),
        ("migrations\\**", "Shell", "del c:\\SRC\\Shop\\Migrations\\1.sql"),
        ("C:/src/shop/migrations/**", "Shell", "del migrations/1.sql"),
        ("/d/backups/**", "Shell", "del D:\\backups\\a"),
        ("~/notes/**", "Shell", "del ~\\notes\\a"),
    ],
)
def test_path_rule_on_windows(pattern, tool, command):
    call = tool_calls.read(tool, {"command": command}, "C:\\src\\shop")
    assert patterns.matched("Edit", pattern, call, "C:\\src\\shop")


@pytest.mark.parametrize(
    ("pattern", "command", "expected"),
    [
        ("git push --force*", "git push origin x --force-with-lease", True),
        ("git push --force*", "sudo git -C repo push -uf origin x", True),
        ("git push --force*", "git push origin fix-f --follow-tags", False),
        ("git push --force*", "git fetch --force", False),
        ("git push --force*", "git push -- --force", False),
        ("git push -f:*", "git push origin --force", True),
        ("git push --force origin main*", "git push origin main -f", True),
        ("git push --force origin main*", "git push -f origin topic", False),
        ("git push --force", "git push -f", True),
        ("git push --force", "git push -f origin", False),
        ("git commit --no-verify*", "git commit -m 'Fix it' -n", True),
        ("git commit --no-verify*", "git commit -uno -m '--no-verify is banned'", False),
        ("git commit --amend*", "git commit -a", False),
        ("rm -rf *", "rm -f -R build", True),
        ("rm -rf *", "rm -f build", False),
        ("terraform apply -auto-approve*", "terraform apply -var a=1 -auto-approve", True),
        ("kubectl delete -n prod*", "kubectl delete prod-cache -n dev", False),
        ("python -c*", "python run.py -c settings", False),
    ],
)
def test_options_match_in_any_place_and_spelling(pattern, command, expected):
    assert matches(f"Bash({pattern})", "Bash", command=command) == expected
