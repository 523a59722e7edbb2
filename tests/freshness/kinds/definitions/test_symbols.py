"""Definitions, members and deprecation."""

import pytest

from tests.freshness.kinds.stories import anchors_of, changed, edited

pytestmark = pytest.mark.slow

LOAD = "function loadUser() {}\n/* The end. */\n"
RUNNER = 'class Runner:\n    """Runs agents."""\n'
OLD_RUNNER = '@deprecated("Use App")\n' + RUNNER
SELECT = "BLANK = ''\n\nclass Select:\n    BLANK = object()\n    prompt: str\n"


def with_old_anchor(repo, memories, files, text, anchor):
    """A memory as release 0.1 anchored it."""
    commit = repo.commit(files)
    repo.note("note", f"---\ntitle: Note\ngit-hash: '{commit}'\nanchors:\n  - {anchor}\n---\n{text}\n")
    repo.commit()
    return memories.get("note")


@pytest.mark.parametrize("above", ['const t = s => s.replace(/^[/*]+/, "")', "const p = <p>Edit src/*.ts</p>"])
def test_text_that_looks_like_a_comment_hides_nothing(repo, above):
    memory = changed(repo, "Call `loadUser`.", {"a.jsx": LOAD}, {"a.jsx": f"{above}\n{LOAD}"})
    assert (memory.findings, "symbol:a.jsx#loadUser" in anchors_of(memory)) == ([], True)


@pytest.mark.parametrize("prose", ["", "Here `get_data` is yours.\n\n"])
def test_an_example_may_define_its_own_function(repo, prose):
    text = f"{prose}```python\ndef get_data(city):\n    return city\n\nget_data('Rome')\n```"
    assert changed(repo, text, {"a.py": "def get_data(): ...\n"}, {"a.py": ""}).findings == []


def test_an_example_may_quote_the_definition_that_the_text_is_about(repo):
    text = "Call `get_data`:\n\n```python\ndef get_data(city):\n```"
    assert changed(repo, text, {"a.py": "def get_data(city): ...\n"}, {"a.py": ""}).freshness == "broken"


def test_member_is_gone_though_its_file_has_a_namesake(repo):
    memory = edited(repo, "Compare with `Select.BLANK`.", "a.py", SELECT, "    BLANK", "    NULL")
    assert [finding.kind for finding in memory.findings] == ["symbol-gone"]


def test_member_that_is_named_beside_its_type(repo):
    memory = edited(repo, "`Select` shows its `prompt`.", "a.py", SELECT, "prompt", "hint")
    assert (memory.freshness, memory.findings[0].reference) == ("broken", "Select.prompt")


def test_member_that_moves_to_a_trait_is_inherited(repo):
    before = "struct Client;\nimpl Client {\n    fn send_all() {}\n}\n"
    after = "struct Client;\nimpl Sink for Client {}\ntrait Sink {\n    fn send_all() {}\n}\n"
    assert changed(repo, "Call `Client::send_all`.", {"a.rs": before}, {"a.rs": after}).findings == []


def test_deprecation_is_a_change(repo):
    memory = changed(repo, "Wrap agents in `Runner`.", {"a.py": RUNNER}, {"a.py": OLD_RUNNER})
    assert (memory.freshness, memory.findings[0].commit) == ("changed", repo.git("rev-parse", "HEAD"))
    assert "`Runner` in a.py is deprecated" in memory.findings[0].detail


def test_removal_is_not_blamed_on_the_commit_that_deprecated(repo, memories):
    changed(repo, "Wrap agents in `Runner`.", {"a.py": RUNNER}, {"a.py": OLD_RUNNER})
    removal = repo.commit({"a.py": ""})
    assert [(each.kind, each.commit) for each in memories.get("note").findings] == [("symbol-gone", removal)]


def test_what_was_deprecated_already_is_recorded(repo):
    memory = changed(repo, "Wrap agents in `Runner`.", {"a.py": OLD_RUNNER}, {"a.py": OLD_RUNNER + "\n"})
    assert (memory.findings, "symbol:a.py#Runner=deprecated" in anchors_of(memory)) == ([], True)


def test_a_text_may_foretell_a_deprecation(repo):
    text = "Wrap agents in `Runner`. Its deprecation is planned."
    assert changed(repo, text, {"a.py": RUNNER}, {"a.py": OLD_RUNNER}).findings == []


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.rs", "static MAIN_POOL: u8 = 1;", "lazy_static! { static ref MAIN_POOL: u8 = 1; }"),
        ("a.c", "int MAIN_POOL;", "DEFINE_POOL(MAIN_POOL, 4);"),
        ("a.py", "MAIN_POOL = 1", "lazy const MAIN_POOL := ?1"),
    ],
)
def test_a_name_in_code_that_is_not_understood_is_still_there(repo, path, before, after):
    assert changed(repo, "Use `MAIN_POOL`.", {path: before}, {path: after}).findings == []


def test_a_language_with_no_grammar_is_checked_by_words(repo, memories):
    files = {"Mail.scala": "object Mailer {\n  def sendNow() = 1\n}\n"}
    memory = with_old_anchor(repo, memories, files, "Call `Mailer.sendNow`.", "symbol:Mail.scala#Mailer.sendNow")
    assert memory.findings == []
    repo.commit({"Mail.scala": "object Mailer // sendNow\n"})
    assert memories.get("note").freshness == "broken"


@pytest.mark.parametrize(
    ("files", "text", "anchor"),
    [
        ({"a.py": OLD_RUNNER}, "Wrap agents in `Runner`.", "symbol:a.py#Runner"),
        (
            {"a.ts": "import {\n  Dialog,\n} from './b'", "b.ts": "class Dialog {}"},
            "a.ts has a `Dialog`.",
            "symbol:a.ts#Dialog",
        ),
        ({"a.yml": "db:\n  pool_size: 5\n"}, "`pool_size` is 5.", "value:a.yml#pool_size=5"),
        ({"a.go": "func SendNow(a int, b ...int) {}\n"}, "`SendNow` takes numbers.", "takes:a.go#SendNow=2"),
    ],
)
def test_anchors_of_the_release_still_hold(repo, memories, files, text, anchor):
    assert with_old_anchor(repo, memories, files, text, anchor).findings == []


def test_a_type_that_is_written_out_is_the_projects(repo):
    text = "```python\nclass SyncStatus(Enum):\n```"
    assert changed(repo, text, {"a.py": "class SyncStatus(Enum): ...\n"}, {"a.py": ""}).freshness == "broken"


@pytest.mark.parametrize(
    ("text", "path", "before", "after"),
    [
        (
            "`Opts.baseUrl` is needed.",
            "a.ts",
            "interface Opts { baseUrl: string }",
            "type Base = { baseUrl: string }\ntype Opts = Base & { debug: boolean }",
        ),
        (
            "`openDb` in a.js opens it.",
            "a.js",
            "export function openDb() {}",
            "function f() {}\nexport { f as openDb }",
        ),
        (
            "`Order.getTotal()` is in cents.",
            "Order.java",
            "class Order { int total; int getTotal() { return total; } }",
            "@Getter class Order { int total; }",
        ),
    ],
)
def test_a_name_may_be_provided_another_way(repo, text, path, before, after):
    memory = changed(repo, text, {path: before}, {path: after})
    assert (memory.findings, memory.checked) == ([], 1)


@pytest.mark.parametrize(("package", "freshness"), [("weather", "fresh"), ("shop.data", "broken")])
def test_an_example_may_import_a_namesake_from_another_package(repo, package, freshness):
    text = f"```python\nfrom {package} import get_data\nget_data()\n```"
    memory = changed(repo, text, {"shop/data.py": "def get_data(): ...\n"}, {"shop/data.py": "x = 1\n"})
    assert memory.freshness == freshness


@pytest.mark.parametrize(("subject", "freshness"), [("Each backend", "fresh"), ("`FlowServer`", "changed")])
def test_a_plain_word_is_not_taken_for_the_method_of_an_unnamed_type(repo, subject, freshness):
    files = {"base.py": "class BaseServer: ...\n", "flow.py": "class FlowServer:\n    def install(self): ...\n"}
    text = f"`BaseServer` is in base.py. {subject} may have an `install()`."
    assert changed(repo, text, files, {"flow.py": "class FlowServer: ...\npip.install()\n"}).freshness == freshness


def test_a_name_may_be_written_with_its_number_of_arguments(repo):
    code = "defmodule Shop do\n  def place_order(cart), do: cart\nend\n"
    assert edited(repo, "Call `Shop.place_order/1`.", "shop.ex", code, "place_order", "buy").freshness == "broken"


@pytest.mark.parametrize(
    ("line", "name", "kind"),
    [
        ("def trend_line; end", "Chart.trend_line", "symbol"),
        ("has_many :trend_line", "Chart.trend_line", "symbol"),
        ("def trend_line; end", "Account.trend_line", "defined"),
        ("def trend_line; end", "Account.Chart", "defined"),
        ("delegate :trend_line, to: :series", "Chart.trend_line", "defined"),
        ("alias trend_line to_s", "Chart.trend_line", "defined"),
    ],
)
def test_ruby_that_the_first_release_cannot_find_gets_a_kind_that_it_ignores(repo, line, name, kind):
    code = f"class Account::Chart\n  {line}\nend\n# Old\n"
    memory = edited(repo, f"Use `{name}`.", "chart.rb", code, "# Old", "# New")
    assert f"{kind}:chart.rb#{name}" in anchors_of(memory)
    assert memory.freshness == "fresh"


@pytest.mark.parametrize(
    ("path", "code", "name", "kind"),
    [
        ("a.py", "class Cart:\n    async def add_item(self): ...\n", "Cart.add_item", "symbol"),
        ("a.ts", "export const addItem = () => 1\n", "addItem", "symbol"),
        ("a.go", "package a\n\nfunc (c *Cart) AddItem() {}\n", "AddItem", "symbol"),
        ("a.ts", "interface Cart {\n  addItem<T>(done: (item: T) => void): void\n}\n", "addItem", "defined"),
        ("a.java", "class Cart {\n  public <T> T addItem(T item) { return item; }\n}\n", "Cart.addItem", "defined"),
        ("a.js", "const tick = /[`]/\nconst addItem = () => `${tick}`\n", "addItem", "defined"),
        ("a.rs", 'const S: &str = r"C:\\";\nfn add_item() { f("") }\n', "add_item", "defined"),
        ("a.swift", "enum Cart {\n  case paidFor\n}\n", "Cart.paidFor", "defined"),
        ("a.cc", "namespace shop {\nclass CartItem {};\n}\n", "shop.CartItem", "defined"),
    ],
)
def test_only_plain_definitions_get_the_kind_that_the_first_release_checks(repo, memories, path, code, name, kind):
    repo.commit({path: code})
    assert f"{kind}:{path}#{name}" in anchors_of(memories.store("Note", f"Use `{name}`."))


@pytest.mark.parametrize(
    ("files", "text", "anchor"),
    [
        (
            {"a.rs": "fn sum_up(all: impl Iterator<Item = u8>) {}\n"},
            "`sum_up` takes one argument.",
            "takes:a.rs#sum_up=0",
        ),
        (
            {"a.c": "#ifndef BUF_SIZE\n#define BUF_SIZE 8192\n#endif\n"},
            "`BUF_SIZE` is 8192.",
            "value:a.c#BUF_SIZE=8192#endif",
        ),
    ],
)
def test_what_the_first_release_misread_raises_no_alarm(repo, memories, files, text, anchor):
    assert with_old_anchor(repo, memories, files, text, anchor).findings == []


def test_a_namesake_that_was_there_all_along_is_not_where_it_moved(repo):
    retry = "def delay_for(count):\n    base = count**4\n    return base + 15\n"
    files = {"shop/job.py": "def delay_for(*args):\n    raise TypeError\n", "shop/retry.py": retry}
    change = {"shop/retry.py": retry.replace("delay_for", "backoff_of")}
    [finding] = changed(repo, "`delay_for` in shop/retry.py grows quickly.", files, change).findings
    assert (finding.kind, finding.now) == ("symbol-gone", "backoff_of")
    assert "job.py" not in finding.detail
