"""Code or a repository that cannot be read makes a memory `unknown`, with the reason."""

import json
import os
import shutil
import subprocess
import time

import pytest

from mdmem import Memories
from tests.support import SCRIPTS, Agent, cli, cli_json, write

pytestmark = pytest.mark.slow

AUTH = """\
import os

SESSION_TTL = 3600
URL = os.environ["REDIS_URL"]


def require_session(request):
    if not request.cookie:
        raise ValueError("Please sign in again")
"""
CODE = {
    "src/auth.py": AUTH,
    "src/users.py": 'sub.add_parser("sync-all").add_argument("--dry-run")\n',
    "web/cart.py": "MOST_ITEMS = 20\n\n\ndef add_item(cart):\n    pass\n",
    "src/pyproject.toml": '[project]\ndependencies = ["redis>=5.0.1"]\n[project.scripts]\nshop = "shop:main"\n',
    "src/Makefile": "lint:\n\truff check\n",
    "build/notes.py": "",
}
CLAIMS = [
    ("Call `require_session` first.", "src/auth.py"),
    ("`SESSION_TTL` in src/auth.py is 3600.", "src/auth.py"),
    ("Set `REDIS_URL`.", "src/auth.py"),
    ('Users see "Please sign in again" from src/auth.py.', "src/auth.py"),
    ("We are on redis 5.0.", "src/pyproject.toml"),
    ("Run `make lint`.", "src/Makefile"),
    ("Run `shop sync-all --dry-run`.", "src/users.py"),
]
CLAIM_COUNT = len(CLAIMS)
PADDING = "# padding\n" * 110_000
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12\n"
SPOILERS = {"over 1 MiB": lambda text: text + PADDING, "NUL": lambda text: text + "#\0\n", "LFS": lambda text: POINTER}
GONE = AUTH.replace("require_session", "other")


@pytest.fixture
def shop(repo):
    repo.commit(CODE)
    return repo


def store(repo, text, slug="note"):
    return Memories(repo.root).store("Note", text, slug=slug)


def store_all(repo):
    for number, (text, _) in enumerate(CLAIMS):
        store(repo, text, f"claim-{number}")
    repo.commit()


def verdict(repo, slug="note"):
    """After the files have settled, so that the verdict may be cached."""
    time.sleep(0.03)
    memory = Memories(repo.root).get(slug)
    return memory.freshness, " ".join(finding.detail for finding in memory.findings)


def assert_unknown(rows, reason, count=CLAIM_COUNT):
    assert [row["freshness"] for row in rows] == ["unknown"] * count
    assert all(reason in " ".join(finding["detail"] for finding in row["findings"]) for row in rows)


def levels(*options):
    time.sleep(0.03)
    return {row["freshness"] for row in cli_json("check", "--fail-on", "none", *options)["memories"]}


def spoil_all(repo, reason):
    repo.write({path: SPOILERS[reason](CODE[path]) for _, path in CLAIMS})


def object_file(repo, name):
    found = repo.git("rev-parse", name)
    return repo.root / ".git/objects" / found[:2] / found[2:]


def partial_clone(repo, monkeypatch):
    """With only web/ and the memories, on disk and among its objects."""
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(repo.root.with_name("clone"), "--filter=blob:none", "--sparse")
    clone.git("sparse-checkout", "set", "web", ".openmemory")
    monkeypatch.chdir(clone.root)
    return clone


@pytest.mark.parametrize("reason", SPOILERS)
def test_every_kind_of_claim_is_unknown_until_its_file_can_be_read(shop, reason):
    store_all(shop)
    assert levels() == {"fresh"}
    spoil_all(shop, reason)
    shop.git("add", "--all")
    for options in ([], ["--staged"], ["--base", "HEAD"]):
        assert_unknown(cli_json("check", *options)["memories"], reason)
    shop.write(CODE)
    assert levels() == {"fresh"}


@pytest.mark.parametrize("reason", SPOILERS)
def test_text_that_dates_from_when_its_file_was_unreadable_is_unknown(shop, reason):
    spoil_all(shop, reason)
    for number, (text, _) in enumerate(CLAIMS[:-1]):
        shop.note(f"claim-{number}", text)
    shop.commit({"NOTES.md": "\n\n".join(text for text, _ in CLAIMS[:-1])})
    assert_unknown(cli_json("check")["memories"], reason, len(CLAIMS) - 1)
    assert_unknown(cli_json("check", "--file", "NOTES.md")["passages"], reason, len(CLAIMS) - 1)


def test_hand_written_memory_and_document_are_unknown_when_the_file_grows(shop):
    shop.note("note", CLAIMS[0][0])
    shop.commit({"NOTES.md": CLAIMS[0][0]})
    shop.write({"src/auth.py": AUTH + PADDING})
    assert verdict(shop) == ("unknown", "not checked, because src/auth.py cannot be read: it is over 1 MiB")
    shown = cli("check", "--file", "NOTES.md").stdout
    assert "NOTES.md:1: unknown: not checked" in shown
    assert "unshallow" not in shown


@pytest.mark.parametrize("reason", SPOILERS)
def test_another_claim_that_is_provably_wrong_stays_broken(shop, reason):
    store(shop, "Call `require_session`, then `add_item`.")
    shop.write({"src/auth.py": SPOILERS[reason](AUTH), "web/cart.py": ""})
    assert [finding.kind for finding in Memories().get("note").findings] == ["symbol-gone", "code-unreadable"]


def test_unrelated_large_and_binary_files_hide_no_break(shop):
    store_all(shop)
    unrelated = {"big.py": PADDING, "odd.py": "\0", "lfs.py": POINTER, "app.bin": "\0require_session REDIS_URL"}
    shop.write({**unrelated, "src/auth.py": "", "src/users.py": "", "src/Makefile": "other:\n"})
    shop.write({"src/pyproject.toml": "[project]\n", "data.json": PADDING + "require_session"})
    assert levels() == {"broken", "changed"}  # A message that has gone is never more than `changed`.


@pytest.mark.parametrize("others", [0, 30])
def test_definition_that_moved_into_a_large_file_is_unknown(shop, others):
    shop.write({f"more/{number}.py": f"n = {number}" for number in range(others)})
    store(shop, CLAIMS[0][0])
    shop.write({"src/auth.py": GONE, "src/all.py": AUTH + PADDING})
    freshness, detail = verdict(shop)
    assert freshness == "unknown"
    assert "src/all.py cannot be read" in detail


def test_mere_path_to_a_large_or_binary_file_is_fresh(shop):
    shop.write({"data/big.json": PADDING, "src/logo.png": b"\x89PNG\0", "model.bin": POINTER, "src/gen.py": PADDING})
    text = "`add_item` loads `data/big.json`, src/logo.png, model.bin and `src/gen.py` from GitHub."
    assert store(shop, text).notes == []
    shop.note("by-hand", text)
    shop.commit()
    assert levels() == levels("--staged") == {"fresh"}
    shop.write({"data/big.json": None})
    assert levels() == {"broken"}


def test_utf_16_source_is_still_read(shop):
    store(shop, CLAIMS[1][0])
    shop.write({"src/auth.py": AUTH.encode("utf-16")})
    assert verdict(shop)[0] == "fresh"


def test_partial_and_sparse_clone_is_unknown_until_the_files_arrive(shop, monkeypatch):
    shop.note("by-hand", CLAIMS[0][0])
    store_all(shop)
    clone = partial_clone(shop, monkeypatch)
    for options in ([], ["--staged"]):
        assert_unknown(cli_json("check", *options)["memories"], "partial clone", len(CLAIMS) + 1)
    clone.git("sparse-checkout", "disable")
    assert levels() == {"fresh"}


def test_partial_clone_still_judges_what_it_has(shop, monkeypatch):
    store(shop, "Call `add_item`.")
    store(shop, "Login is in src/auth.py.", "path")
    shop.commit()
    clone = partial_clone(shop, monkeypatch)
    assert store(clone, "We host on GitHub.", "prose").freshness == "fresh"
    assert levels() == {"fresh"}
    clone.write({"web/cart.py": ""})
    assert verdict(clone)[0] == "broken"


def test_definition_that_moved_out_of_a_partial_clone_is_unknown(shop, monkeypatch):
    store(shop, "Call `add_item`.")
    shop.commit({"web/cart.py": "", "src/cart.py": CODE["web/cart.py"]})
    assert verdict(partial_clone(shop, monkeypatch))[0] == "unknown"


def test_sparse_file_is_checked_again_when_a_commit_changes_it(shop):
    store(shop, CLAIMS[0][0])
    before = shop.commit()
    after = shop.commit({"src/auth.py": GONE})
    shop.git("sparse-checkout", "set", "web", ".openmemory")
    for commit, freshness in ((before, "fresh"), (after, "broken")):
        shop.git("checkout", commit)
        assert verdict(shop)[0] == freshness


@pytest.mark.parametrize("damage", [None, b"junk"])
@pytest.mark.parametrize("name", ["HEAD~:src/auth.py", "HEAD~:src", "HEAD:.openmemory/project/note.md"])
def test_baseline_with_a_damaged_object_is_unknown_until_it_is_restored(shop, name, damage):
    shop.note("note", CLAIMS[0][0])
    shop.commit()
    shop.commit({"src/auth.py": GONE})
    file = object_file(shop, name)
    data = file.read_bytes()
    file.unlink()
    if damage:
        file.write_bytes(damage)
    assert verdict(shop)[0] == "unknown"
    file.write_bytes(data)
    assert verdict(shop)[0] == "broken"


def test_staged_file_with_no_object_is_unknown(shop):
    store(shop, CLAIMS[0][0])
    shop.commit()
    object_file(shop, ":src/auth.py").unlink()
    assert_unknown(cli_json("check", "--staged")["memories"], "object", 1)
    object_file(shop, ":.openmemory/project/note.md").unlink()
    assert "cannot be read" in cli("check", "--staged", code=1).stdout


def without_root_powers(*arguments):
    """`mdmem` as a user whom permissions bind."""
    command = [SCRIPTS / "mdmem", *arguments, "--json"]
    if os.name != "posix":
        pytest.skip("needs POSIX permissions")
    if os.geteuid() == 0:
        command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *command]
        if not shutil.which("setpriv") or subprocess.run([*command[:2], "true"], check=False).returncode:
            pytest.skip("cannot give up root's powers")
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


@pytest.mark.parametrize("paths", [["src"], sorted({path for _, path in CLAIMS})])
def test_code_without_read_permission_is_unknown_until_it_has_it(shop, paths):
    store_all(shop)
    assert levels() == {"fresh"}
    for path in paths:
        (shop.root / path).chmod(0)
    try:
        assert_unknown(without_root_powers("check")["memories"], "permission denied")
    finally:
        for path in paths:
            (shop.root / path).chmod(0o755)
    assert {row["freshness"] for row in without_root_powers("check")["memories"]} == {"fresh"}


def test_paths_in_a_closed_folder_are_unknown(shop):
    shop.write({"src/new/draft.py": ""})
    for number, path in enumerate(["src/auth.py", "src/new/", "src/new/*.py", "src/new/draft.py"]):
        store(shop, f"See `{path}`.", f"path-{number}")
    (shop.root / "src").chmod(0)
    try:
        assert_unknown(without_root_powers("check")["memories"], "permission denied", 4)
    finally:
        (shop.root / "src").chmod(0o755)


def test_hook_does_not_blame_an_edit_that_makes_a_file_unreadable(shop):
    store(shop, CLAIMS[0][0])
    agent, path = Agent(shop.root), str(shop.root / "src/auth.py")
    agent.after("Read", file_path=path)
    shop.write({"src/auth.py": AUTH + PADDING})
    assert "no longer hold" not in agent.after("Edit", file_path=path)
    shop.write({"src/auth.py": GONE})
    assert "no longer hold" in agent.after("Edit", file_path=path)


@pytest.mark.parametrize("change", [{"confirm": True}, {"content": f"{CLAIMS[1][0]} Yes."}, {"append": "Yes."}])
def test_update_keeps_the_anchors_that_it_cannot_check(shop, change):
    store(shop, CLAIMS[1][0])
    shop.commit({"src/auth.py": AUTH + PADDING})
    updated = Memories().update("note", **change)
    assert updated.freshness == "unknown"
    assert "not true" not in " ".join(updated.notes)
    shop.write({"src/auth.py": AUTH})
    assert verdict(shop)[0] == "fresh"
    shop.write({"src/auth.py": AUTH.replace("3600", "60")})
    assert verdict(shop)[0] == "broken"


@pytest.mark.parametrize(("text", "path"), CLAIMS)
def test_store_says_what_it_could_not_check_and_checks_it_later(shop, text, path):
    shop.write({path: CODE[path] + PADDING})
    stored = store(shop, text)
    assert stored.freshness == "unknown"
    assert f"{path} cannot be read" in " ".join(stored.notes)
    shop.write({path: CODE[path]})
    assert verdict(shop)[0] == "fresh"
    shop.write({path: "[project]\n"})
    assert verdict(shop)[0] in ("broken", "changed")


def test_memory_with_no_readable_baseline_is_fresh_only_while_all_of_it_is_found(shop):
    shop.commit({"src/auth.py": AUTH + PADDING})
    store(shop, CLAIMS[1][0])
    shop.write({"src/auth.py": AUTH})
    assert verdict(shop)[0] == "fresh"
    shop.write({"src/auth.py": AUTH.replace("3600", "60")})
    assert verdict(shop)[0] == "broken"
    shop.write({"src/auth.py": AUTH.replace("SESSION_TTL", "LIFETIME")})
    assert verdict(shop) == ("unknown", "it was written while src/auth.py could not be read; confirm it if it holds")
    assert Memories().update("note", append="Yes.").freshness == "unknown"
    assert Memories().update("note", confirm=True).freshness == "fresh"


def give_away(repo, monkeypatch):
    if os.name == "posix" and os.geteuid() == 0:
        monkeypatch.delenv("SUDO_UID", raising=False)
        os.chown(repo.root, 1234, 1234)
    else:
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    if subprocess.run(["git", "status"], cwd=repo.root, capture_output=True, check=False).returncode == 0:
        pytest.skip("this git accepts any owner")


def test_checkout_of_another_user_is_unknown_and_every_reply_has_the_remedy(shop, monkeypatch):
    store(shop, "Notes are in `build/`.")
    store(shop, CLAIMS[0][0], "symbol")
    store(shop, "Be kind, and run to help.", "prose")
    shop.note("by-hand", "Call `gone_by_now`.")
    shop.commit()
    assert levels() == {"fresh"}
    give_away(shop, monkeypatch)
    remedy = f"git config --global --add safe.directory {shop.root}"
    found = {row["slug"]: row["freshness"] for row in cli_json("check")["memories"]}
    assert found == {"note": "unknown", "symbol": "unknown", "by-hand": "unknown", "prose": "fresh"}
    for command in ("get note", "search notes", "scan", "check", "brief", "update note --confirm"):
        assert remedy in cli(*command.split()).stdout
    assert remedy in cli("store", "--title", "New", "--content", "Call `add_item`.").stdout
    for command in ("check --file README.md", "check --staged", "check --base HEAD", "doctor"):
        assert remedy in cli(*command.split(), code=1).output
    subprocess.run(remedy.split(), check=True, cwd=shop.root.parent)
    assert levels() == {"fresh"}
    shop.write({"web/cart.py": "", "build/notes.py": None})
    assert (verdict(shop, "new")[0], verdict(shop)[0]) == ("broken", "broken")


@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        ("index", b"junk", "index file smaller than expected"),
        ("index", None, "index is missing"),
        ("config", b"[core", "bad config line"),
        ("HEAD", b"junk", "not a git repository"),
    ],
)
def test_any_refusal_is_given_in_gits_words(shop, name, damage, words):
    store_all(shop)
    assert levels() == {"fresh"}
    file = shop.root / ".git" / name
    data = file.read_bytes()
    file.unlink()
    if damage:
        file.write_bytes(damage)
    assert_unknown(cli_json("check")["memories"], words)
    assert words in cli("check", "--staged", code=1).output
    assert words in cli("doctor", code=1).stdout
    file.write_bytes(data)
    assert levels() == {"fresh"}


def test_folder_without_a_repository_is_ordinary(shop):
    shutil.rmtree(shop.root / ".git")
    assert store(shop, CLAIMS[0][0]).notes == []
    assert verdict(shop)[0] == "fresh"


def test_document_is_checked_despite_a_global_list_of_revisions_to_ignore(shop):
    shop.commit({"NOTES.md": CLAIMS[0][0]})
    shop.git("config", "--global", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    shop.write({"src/auth.py": GONE})
    assert "NOTES.md:1: broken" in cli("check", "--file", "NOTES.md", code=1).stdout


def test_document_is_checked_despite_a_bad_setting_for_blame(shop):
    shop.commit({"NOTES.md": CLAIMS[0][0]})
    shop.git("config", "blame.date", "sundial")
    shop.write({"src/auth.py": GONE})
    assert "NOTES.md:1: broken" in cli("check", "--file", "NOTES.md", code=1).stdout


@pytest.mark.parametrize("encoding", ["cp1252", "UTF-16"])
def test_log_encoding_garbles_nothing(shop, encoding):
    store(shop, CLAIMS[0][0])
    shop.git("config", "user.name", "Zoë")
    shop.commit({"NOTES.md": CLAIMS[0][0]})
    shop.commit({"src/auth.py": GONE}, "Déplacé")
    shop.git("config", "i18n.logOutputEncoding", encoding)
    assert "Déplacé" in verdict(shop)[1]
    assert "Déplacé" in cli("check", "--file", "NOTES.md", code=1).stdout
    assert "Zoë" in cli("history", "note").stdout


@pytest.mark.skipif(os.name != "posix", reason="needs a shell script")
def test_doctor_reports_an_old_git(shop, home, monkeypatch):
    script = f'#!/bin/sh\n[ "$1" = version ] && echo git version 2.29.2 && exit\nexec {shutil.which("git")} "$@"\n'
    write(home / "bin/git", script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{home / 'bin'}:{os.environ['PATH']}")
    assert "git is version 2.29, and mdmem needs 2.30" in cli("doctor", code=1).stdout


def test_encrypted_file_is_unknown(shop):
    store(shop, "Call `require_session` first.")
    shop.write({"src/auth.py": "$ANSIBLE_VAULT;1.1;AES256\n6231336539\n"})
    assert verdict(shop) == ("unknown", "not checked, because src/auth.py cannot be read: it is encrypted")


@pytest.mark.parametrize("linked", ["src/auth.py", "src"])
@pytest.mark.parametrize("is_dangling", [False, True])
def test_code_behind_a_link_is_unknown(shop, tmp_path, linked, is_dangling):
    store(shop, "`SESSION_TTL` in src/auth.py is 3600.")
    shop.commit()
    (shop.root / linked).rename(tmp_path / "elsewhere")
    (shop.root / linked).symlink_to(tmp_path / ("nowhere" if is_dangling else "elsewhere"))
    level, detail = verdict(shop)
    assert (level, f"{linked} cannot be read: it is a symbolic link" in detail) == ("unknown", True)
    shop.git("add", "--all")
    assert levels("--staged") == {"unknown"}


def test_file_of_a_submodule_that_is_not_checked_out_is_unknown(shop):
    shop.commit({"lib/tools.py": "def helper():\n    pass\n"})
    store(shop, "`helper` is in lib/tools.py.")
    shop.git("rm", "-rq", "lib")
    (shop.root / "lib").mkdir()
    shop.git("update-index", "--add", "--cacheinfo", f"160000,{shop.git('rev-parse', 'HEAD')},lib")
    level, detail = verdict(shop)
    assert (level, "lib cannot be read: it is a submodule that is not checked out" in detail) == ("unknown", True)
