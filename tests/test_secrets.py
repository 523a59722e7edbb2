import pytest

from mdmem import InvalidInput, Memories
from tests.support import cli_json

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
    ],
)
def test_ordinary_text_is_left_alone(memories, text):
    stored = memories.store("Note", text)
    assert (stored.content, stored.notes) == (text, [])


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
