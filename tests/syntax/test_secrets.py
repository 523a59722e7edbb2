import mcp
import pytest

from mdmem import InvalidInput, Memories
from mdmem.server.app import create
from tests.support import cli, cli_json

pytestmark = pytest.mark.slow

# Joined at run time, so that secret scanners do not stop at this file.
TAIL = "q7Zk2Lm9Xw4Rt8Bv1Nc5Hd3Jf6Gs0PyAaUe"
TOKEN = "ghp_" + TAIL


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Use {} in CI.", TOKEN),
        ("令牌是{}。", TOKEN),
        ("id {}", "AKIA" + "J7QK2LM9XW4RT8BV"),
        ("key={}", "sk-ant-" + "api03-" + TAIL),
        ("{}", "xoxb-" + "1234567890-" + TAIL),
        ("{}", "sk_live_" + TAIL),
        ("cookie {}", "eyJ" + "hbGciOiJIUzI1NiJ9." + "eyJ" + "zdWIiOiIxIn0." + TAIL),
        ("postgres://app:{}@db.internal:5432/shop", "s3cr@t"),
        ("redis://:{}@10.0.0.5", "sesame"),
        ("curl -H 'Authorization: Bearer {}'", TAIL),
        ("export DB_PASSWORD={}", "hunter2!"),
        ('{{"api_key": "{}"}}', "9f86d081884c7d659a2feaa0c55ad015"),
        ("aws_secret_access_key = {}", "wJalr/K7MDENG+" + TAIL),
        ("The admin password is {}.", "Tr0ub4dor"),
        ("Before {} after.", "<private>my\nsalary</private>"),
        ("password:\t  {}", "Tr0ub4dor&3,xyzzy"),
        ("password = '{}'", "Summer2024.Rocks"),
        ('password: "{}"', "$3cr3t long phrase"),
        ("password: {}", "84629173"),
        ("DB_PASSWORD={}", "supersecretvalue"),
        ("SECRET_KEY_BASE={}", "9f86d081884c7d659a2feaa0c55ad015"),
        ("token: {}", f"MTk4{TAIL}.Cl2FMQ.{TAIL}"),
        ("Server=db;Pwd={};", "S3cretPw9"),
        ("mysql --password {} shop", "S3cretPw9"),
        ("curl -s -u admin:{} localhost", "S3cretPw9"),
        ("postgres://me@corp.com:{}@db.internal/x", "S3cret/Pw9"),
        ("{}\nAfter.", "-----BEGIN RSA " + f"PRIVATE KEY-----\n{TAIL}\n{TAIL}\nAb==\n-----END RSA PRIVATE KEY-----"),
        ("DB_PASSWORD={}", "Summer.Rain2026"),
        ("password: {}", "Tiger-lily-42"),
        ("password: {}", "correct-horse-battery-staple"),
        ("passphrase: {}", "correct horse battery staple"),
        ("password: {}", "qZkLmXwRtBvNcHdJ"),
        ("password: {}", "$q7(Zk;2'Lm<9]Xw."),
        ("ENCRYPTION_KEY={}", TAIL),
        ("MYSQL_PWD={}", "q7Zk2Lm9Xw4R"),
        ("Passwort: {}", "q7Zk2Lm9Xw4R"),
        ("Пароль от базы: {}", "q7Zk2Lm9Xw4R"),
        ("密码：{}", "q7Zk2Lm9Xw4R"),
        ("password: {}，过期后需要重新登录。", "q7Zk2Lm9Xw4R"),
        ("数据库密码是{}请勿外传。", "q7Zk2Lm9Xw4R"),
        ("CREATE ROLE app WITH PASSWORD '{}';", "q7Zk2''Lm9 Xw4R"),
        ("CREATE USER app IDENTIFIED BY '{}';", "sunshine"),
        ("<password>{}</password>", "q7Zk2Lm9Xw4R"),
        ("git clone https://{}@git.acme.io/shop", TAIL),
        ("aws_secret_access_key = {}", "/K7MDENG/" + TAIL),
        *(("Use {}.", prefix + TAIL) for prefix in ("xai-", "pplx-", "r8_", "dckr_pat_", "ntn_", "sbp_", "glrt-")),
        ("Use {}.", "tskey-" + "auth-" + TAIL),
        ("Use {}.", "AGE-SECRET-" + "KEY-1" + TAIL.upper()),
        ("https://discord.com/api/webhooks/{}", "112233445566778899/" + TAIL),
        ("https://acme.blob.core.windows.net/a?sv=2024-05-04&sig={}&sp=r", TAIL + "%3D"),
        ("https://b.s3.amazonaws.com/a?X-Amz-Signature={}", "9f86d081884c7d659a2feaa0c55ad015"),
        ("{} After.", "<private>a <private>b</private> walrus</private>"),
        ("See `code`{}.", "<private>walrus</private>"),
    ],
)
def test_secret_is_masked_and_the_reply_says_so(memories, text, secret):
    stored = memories.store("Note", text.format(secret))
    assert stored.content == text.format("[masked]")
    assert stored.notes[0].startswith("Masked 1 secret")
    assert memories.update("note", content=stored.content).notes == []


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 3f7c8a9b1d2e4f6a8b0c1d3e5f7a9b2c4d6e8f0a, id 550e8400-e29b-41d4-a716-446655440000.",
        "token = settings.auth.oauth2_token, password = os.environ['DB_PASSWORD2']",
        "API_KEY=${API_KEY}, password: <your-password>, token=xxxxxxxxxxxxxxxx1, key sk-your-key-goes-here-123456",
        "postgres://postgres:devpass1@localhost:5432/shop and https://user:password@example.com",
        "The password is stored in Vault. The token is refreshed hourly. Bearer authentication-middleware is on.",
        "max_token: 200000000000, token: STRIPE_KEY_2024_LIVE, secret: /run/secrets/db2, password: sha256",
        "We use sk-learn-compatible-estimators and task-queue-for-the-long-running-jobs.",
        "Wrap text in `<private>` to hide it. Keys start with -----BEGIN PRIVATE KEY----- and are long.",
        "Signing takes a PKey<Private>. The token is base64url-encoded, the password is argon2id-hashed.",
        "k8s secret: db-creds-2024, first-pass: 1500ms, password: 1Password vault, the password is 12-character.",
        "docker://alpine:3.18@sha256:0123 and http://api.internal:8080?email=bob@corp.com",
        "git@github.com:org/repo.git, https://example.com:8443/a@b, POSTGRES_PASSWORD=postgres",
        "docker run -v $PWD:/app2:ro",
        "The password is Argon2id hashed.",
        "password: Vec<u8>",
        "--- PASS: Test_Division_1 (0.00s)",
        "Password: alternatives are listed below.\nPassword: alphanumeric",
        "A hash of the password is obtained. {{ .password | b64enc }}, secret := &corev1.Secret{}",
        "Remembering your password is important! Build with --secret id=npm_token,env=NPM_TOKEN .",
        "Last rotation of the DB password: 2026-05-04",
        "npm_package_devDependencies_typescript",
        "token: 有效期为24小时，过期后需要重新登录。",
        "password: 至少8位，必须包含数字。",
        "Password::min(8)->letters(), 'password' => 'required|min:8', cache_key = 9f86d081884c7d659a2feaa0c55ad015",
        "POSTGRES_USER=temporal POSTGRES_PASSWORD=temporal",
    ],
)
def test_ordinary_text_is_left_alone(memories, text):
    stored = memories.store("Note", text)
    assert (stored.content, stored.notes) == (text, [])


def test_path_of_a_key_is_left_alone(memories):
    text = "Private key: certs/dev-2026.pem"
    assert memories.store("Note", text).content == text


def test_every_argument_is_masked(memories):
    stored = memories.store(f"Key {TOKEN}", "Text.", tags=[TOKEN], entities=TOKEN, fields={"password": "hunter2!"})
    memories.update(stored.slug, append=TOKEN, find="Text", replace=TOKEN, fields={"a": [{"b": TOKEN}]})
    everything = (str(stored.path) + stored.path.read_text()).lower()
    assert TAIL.lower() not in everything
    assert "hunter2" not in everything


def test_text_that_was_already_there_is_not_masked(repo):
    Memories(mask=False).store("Fixture", TOKEN)
    assert Memories().update("fixture", append="More.").content == f"{TOKEN}\n\nMore."
    assert cli_json("store", "--title", "B", "--content", TOKEN, "--no-mask")["content"] == TOKEN


def test_replacement_is_masked_in_its_context(memories):
    memories.store("Db", "password: TBD")
    updated = memories.update("db", find="TBD", replace="S3cretPw9")
    assert (updated.content, len(updated.notes)) == ("password: [masked]", 1)


def test_unclosed_private_span_is_refused_rather_than_guessed(memories):
    with pytest.raises(InvalidInput, match="never closed"):
        memories.store("Note", "Public. <private>Not sure where this ends.")


def test_outer_private_span_must_be_closed_too(memories):
    with pytest.raises(InvalidInput, match="never closed"):
        memories.store("Note", "<private>a <private>b</private> walrus")


def test_nested_private_span_stays_out_of_the_journal(repo, memories):
    assert memories.log("<private>a <private>b</private> walrus</private> c").content == "[masked] c"


BY_HAND = "The fixture has password: hunter2x9"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "rewrite",
    [
        lambda memories, text: memories.update("db", content=text),
        lambda memories, text: memories.update("db", find=BY_HAND, replace=text),
        lambda memories, text: memories.store("Db", text, overwrite=True),
    ],
    ids=["content", "replace", "overwrite"],
)
def test_line_that_is_carried_over_stays_and_new_text_is_masked(repo, memories, rewrite, newline):
    repo.note("db", f"---\ntitle: Db\n---\n{BY_HAND}\n".replace("\n", newline))
    written = rewrite(memories, f"{BY_HAND}\nThe live one has password: S3cretPw9")
    assert written.content == f"{BY_HAND}\nThe live one has password: [masked]"
    assert written.notes[0].startswith("Masked 1 secret")


def test_title_and_fields_that_are_passed_again_stay(repo, memories):
    path = repo.note("db", f"---\ntitle: '{BY_HAND}'\nlogin: {{password: hunter2x9}}\n---\nText.\n")
    same = dict(title=BY_HAND, fields={"login": {"password": "hunter2x9"}})
    memories.update("db", **same)
    memories.store(content="Other.", slug="db", overwrite=True, **same)
    assert path.read_text().count("hunter2x9") == 2
    assert memories.update("db", fields={"password": "S3cretPw9"}).fields["password"] == "[masked]"


def test_overwrite_finds_a_memory_whose_title_was_masked(memories):
    first = memories.store(f"Key {TOKEN}", "One.")
    second = memories.store(f"Key {TOKEN}", "Two.", overwrite=True)
    assert (second.slug, second.title, second.content) == (first.slug, "Key [masked]", "Two.")


def test_lines_that_are_carried_over_give_context_to_new_ones(repo, memories):
    repo.note("db", "- name: DB_PASSWORD\n<private>\nold\n</private>\n")
    updated = memories.update("db", content="- name: DB_PASSWORD\n  value: S3cretPw9\n<private>\nold\nnew\n</private>")
    assert updated.content == "- name: DB_PASSWORD\n  value: [masked]\n<private>\nold\n[masked]\n</private>"


def test_new_private_tags_hide_old_lines(repo, memories):
    repo.note("pay", "Public.\nMy salary.\n")
    assert memories.update("pay", content="Public.\n<private>\nMy salary.\n</private>").content == "Public.\n[masked]"


def test_unclosed_private_tag_that_is_carried_over_refuses_nothing(repo, memories):
    repo.note("tags", "We strip <private> tags.\n")
    updated = memories.update("tags", content="We strip <private> tags.\n<private>x</private> More.")
    assert updated.content == "We strip <private> tags.\n[masked] More."


LINE, AS_STORED = "Staging has password: S3cretPw9 today", "Staging has password: [masked] today"


def test_commands_show_the_masked_line(repo, monkeypatch, tmp_path):
    editor = tmp_path / "editor"
    editor.write_text(f'#!/bin/sh\necho "Edited. {LINE}" >> "$1"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("VISUAL", str(editor))
    for command in (
        ["store", "--title", "Db", "--content", f"First.\n{LINE}\nLast."],
        ["update", "db", "--append", LINE],
        ["update", "db", "--title", LINE],
        ["edit", "db"],
        ["log", LINE],
    ):
        output = cli(*command).output
        assert AS_STORED in output, command
        assert "S3cretPw9" not in output


@pytest.mark.anyio
@pytest.mark.parametrize(("scope", "outcome"), [("project", "Stored"), ("global", "Not saved yet")])
async def test_tools_show_the_masked_line(repo, scope, outcome):
    async with mcp.Client(create()) as client:
        result = await client.call_tool("memory_store", {"title": "Db", "content": LINE, "scope": scope})
    reply = result.content[0].text
    assert reply.startswith(outcome)
    assert AS_STORED in reply
    assert "S3cretPw9" not in reply


def test_note_is_short_however_much_was_masked(memories):
    lines = [f"{'far ' * 200}host{number} password: S3cretPw9 {'away ' * 200}" for number in range(50)]
    note = memories.store("Hosts", "\n".join(lines)).notes[0]
    assert len(note) < 800
    assert "host0 password: [masked]" in note
    assert "46 more lines" in note
