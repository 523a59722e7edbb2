"""What an agent is told of its own edits: the question about a definition, and a break that comes from another file."""

import itertools
import sys

import pytest

from tests.support import Agent, cli_json

pytestmark = pytest.mark.slow

ASKED, BROKE = "Does each still hold?", "no longer hold"
GOTCHA = "`merge_carts` in shop/carts.py drops the guest's coupons, so copy them first."
CARTS = """\
def merge_carts(guest, user):
    items = guest.items + user.items
    owner = user.name
    return Cart(items, owner, coupons=user.coupons)


def total(cart):
    return sum(cart.items)
"""
FIX = ("shop/carts.py", "coupons=user.coupons", "coupons=user.coupons + guest.coupons")
ELSEWHERE = ("shop/carts.py", "sum(cart.items)", "round(sum(cart.items))")
SED = "sed -i 's/=user.coupons/=guest.coupons/' shop/carts.py"


@pytest.fixture
def agent(repo, memories):
    repo.commit({"shop/carts.py": CARTS})
    memories.store("Coupons are lost", GOTCHA)
    repo.commit()
    return Agent(repo.root)


def by_hand(repo, path, old, new):
    repo.write({path: (repo.root / path).read_text().replace(old, new)})


def test_editing_a_described_definition_asks_once_in_a_context(agent):
    assert GOTCHA in agent.start()
    assert agent.after("Read", file_path="shop/carts.py") == ""

    told = agent.edit(*FIX)

    assert GOTCHA not in told
    for part in (ASKED, "Coupons are lost", "You edited `merge_carts`", "memory_update", "confirm"):
        assert part in told
    assert agent.edit("shop/carts.py", "user.name", "user.id") == ""
    assert agent.stop() == ""
    assert cli_json("why")["activity"][-1]["action"] == "asked"
    agent.start("compact")
    assert ASKED not in agent.edit(*ELSEWHERE)
    assert ASKED in agent.edit("shop/carts.py", "user.id", "user.key")


def test_first_touch_of_a_file_asks_instead_of_recalling(repo, agent):
    by_hand(repo, *FIX)
    told = agent.after("apply_patch", command="*** Begin Patch\n*** Update File: shop/carts.py\n@@\n*** End Patch")
    assert ASKED in told
    assert told.count(GOTCHA) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ELSEWHERE[1:],
        ("    owner =", "    # Whose it is.\n\n    owner ="),
        (
            "(items, owner, coupons=user.coupons)",
            "(\n        items,\n        owner,\n        coupons=user.coupons,\n    )",
        ),
        ("def merge_carts", "import os\n\n\ndef merge_carts"),
        ("def total", "def count(cart):\n    return merge_carts(cart, cart)\n\n\ndef total"),
    ],
)
def test_other_edits_ask_nothing(agent, old, new):
    agent.after("Read", file_path="shop/carts.py")
    assert agent.edit("shop/carts.py", old, new) == ""


@pytest.mark.parametrize("arrival", ["start", "read", "prompt", "before the edit"])
def test_uncommitted_edit_that_the_agent_found_asks_nothing(repo, agent, arrival):
    if arrival == "prompt":
        agent.start()
    by_hand(repo, *FIX)
    match arrival:
        case "start":
            agent.start()
        case "read":
            agent.after("Read", file_path="shop/carts.py")
        case "prompt":
            agent.prompt("Go on.")
        case "before the edit":
            agent.denial("Edit", file_path="shop/carts.py")

    by_hand(repo, *ELSEWHERE)

    assert ASKED not in agent.after("Edit", file_path="shop/carts.py")
    assert ASKED in agent.edit("shop/carts.py", "user.name", "user.id")


@pytest.mark.parametrize("command", ["ls", "cat shop/carts.py", f"{sys.executable} -c pass"])
def test_persons_edit_between_two_commands_asks_nothing(repo, agent, command):
    agent.start()
    by_hand(repo, *FIX)
    assert ASKED not in agent.shell(command)
    assert ASKED not in agent.edit(*ELSEWHERE)


def test_another_branchs_edit_asks_nothing(repo, agent):
    repo.git("switch", "-c", "other")
    by_hand(repo, *FIX)
    repo.commit()
    repo.git("switch", "main")
    agent.start()
    assert agent.shell("git merge other && git commit --allow-empty -m Merged") == ""


def test_memory_of_the_agents_own_work_asks_nothing(memories, agent):
    agent.start()
    agent.edit(*ELSEWHERE)
    memories.store("Totals", "`total` in shop/carts.py rounds once, after adding up.")
    assert "project/totals" not in agent.edit("shop/carts.py", "user.name", "user.id")
    assert agent.shell("git commit -am Round") == ""


def test_broken_note_takes_the_questions_place(repo, memories, agent):
    repo.commit({"shop/limits.py": "MOST_ITEMS = 50\n"})
    memories.store("Cart size", "`MOST_ITEMS` in shop/limits.py is 50.")
    told = agent.edit("shop/limits.py", "50", "70")
    assert BROKE in told
    assert ASKED not in told
    assert agent.edit("shop/limits.py", "70", "50") == ""


@pytest.mark.parametrize(
    "command", [SED, f"{SED} && git commit -am Fix", "sh fix.sh", "git switch -c x; sh fix.sh; git commit -am Fix"]
)
def test_edit_through_the_shell_asks(repo, agent, command):
    repo.commit({"fix.sh": SED})
    agent.start()
    assert ASKED in agent.shell(command)


def test_edit_with_another_servers_tool_asks(repo, agent):
    agent.start()
    by_hand(repo, *FIX)
    assert agent.after("mcp__docs__search", query="carts") == ""
    assert ASKED in agent.after("mcp__ide__replace_symbol", name="merge_carts")


@pytest.mark.parametrize(
    ("text", "more_fields", "is_asked"),
    [
        ("`Basket` in shop/basket.py is never saved.", 0, True),
        ("`Basket` in shop/basket.py is never saved.", 100, False),
        ("`Basket.add` in shop/basket.py ignores repeats.", 100, True),
        ("In `Basket` in shop/basket.py, `clear_all` is slow.", 0, False),
    ],
)
def test_type_is_described_as_a_whole_only_if_it_is_short_and_no_method_is_named(
    repo, memories, text, more_fields, is_asked
):
    methods = "    def add(self, item):\n        self.items.add(item)\n\n    def clear_all(self):\n        pass\n"
    fields = "".join(f"    field_{number} = 0\n" for number in range(more_fields))
    repo.commit({"shop/basket.py": f"class Basket:\n{fields}{methods}"})
    memories.store("Baskets", text)
    assert (ASKED in Agent(repo.root).edit("shop/basket.py", "items.add", "items.append")) == is_asked


def test_hand_written_memory_is_asked_about(repo, agent):
    repo.note("totals", "`total` in shop/carts.py does not round.")
    repo.commit()
    assert "You edited `total`" in agent.edit(*ELSEWHERE)


def test_undoing_a_persons_edit_asks_nothing(repo, agent):
    by_hand(repo, *FIX)
    path, old, new = FIX
    assert ASKED not in agent.edit(path, new, old)


def test_a_few_questions_at_a_time(memories, agent):
    for number in range(4):
        memories.store(f"Merging {number}", f"`merge_carts` in shop/carts.py is slow, reason {number}.")
    told = agent.edit(*FIX)
    assert told.count("You edited") == 3
    assert "2 more memories" in told


RENAMED = {
    "a re-export": {"shop/__init__.py": "from shop.auth import CartStore\n"},
    "two callers": {"shop/a.py": "store = CartStore()\n", "shop/b.py": "other = CartStore()\n"},
}


def with_cart_store(repo, memories, others):
    repo.commit({"shop/auth.py": "class CartStore:\n    pass\n", **others})
    memories.store("Carts", "Carts are kept by `CartStore`.")
    repo.commit()
    return Agent(repo.root)


@pytest.mark.parametrize(
    ("others", "order"),
    [(each, order) for each in RENAMED.values() for order in itertools.permutations(["shop/auth.py", *each])],
)
def test_rename_is_reported_at_its_last_file_in_any_order(repo, memories, others, order):
    agent = with_cart_store(repo, memories, others)

    *earlier, last = [agent.edit(path, "CartStore", "BasketStore") for path in order]

    assert not any(BROKE in told for told in earlier)
    assert f"After your edit of {order[-1]}, these memories {BROKE}" in last
    assert "project/carts" in agent.stop()


def test_second_definition_removed_by_a_script_is_reported(repo, memories):
    agent = with_cart_store(repo, memories, {"drop.sh": "rm shop/later.py"})
    repo.commit({"shop/later.py": "class CartStore:\n    pass\n"})
    assert BROKE not in agent.shell("rm shop/auth.py")
    assert BROKE in agent.shell("sh drop.sh")


def test_rename_begun_in_an_earlier_session_is_reported(repo, memories):
    agent = with_cart_store(repo, memories, RENAMED["a re-export"])
    repo.commit({"shop/auth.py": "class BasketStore:\n    pass\n"})
    agent.start()
    assert agent.after("Read", file_path="shop/__init__.py") == ""
    assert BROKE in agent.edit("shop/__init__.py", "CartStore", "BasketStore")


def test_files_changed_at_once_give_one_note(repo, memories):
    agent = with_cart_store(repo, memories, RENAMED["a re-export"])
    agent.start()
    assert agent.shell("sed -i s/CartStore/BasketStore/ shop/*.py").count("- project/carts") == 1
