"""The full form: `python -m tests.faults [--seed N] [--size N] [SCENARIO]...`. Exits 1 on any fault."""

import argparse
import sys

from tests.faults import scenarios
from tests.faults.oracle import FAULTS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="SCENARIO", help=", ".join(scenarios.SCENARIOS))
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--size", type=int, help="operations, kills or rounds")
options = parser.parse_args()
if unknown := set(options.names) - scenarios.SCENARIOS.keys():
    parser.error(f"no scenario {', '.join(sorted(unknown))}")

headings = ["scenario", "operations", "refused", *FAULTS, "of which"]
print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
examples = []
for name in options.names or scenarios.SCENARIOS:
    if reason := scenarios.obstacle(name):
        print(f"| {name} | skipped: {reason} |")
        continue
    figures = scenarios.run(name, options.size or scenarios.SCENARIOS[name].full, options.seed)
    counts, faults = figures["counts"], figures["faults"]
    cells = [name, counts.pop("operations"), counts.pop("refused", 0), *map(len, faults.values())]
    cells.append(", ".join(f"{what} {number}" for what, number in sorted(counts.items())))
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
    examples += [f"{name}, {kind}: {detail}" for kind, details in faults.items() for detail in details[:3]]
sys.exit("\n".join(examples) or 0)
