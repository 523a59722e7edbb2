"""How smoothly the page draws 2,000 nodes: python -m tests.benchmarks.graph_speed [SCREENSHOT]"""

import random
import statistics
import sys

from tests.benchmarks import rig
from tests.browser.site import chromium, running

MEMORIES, FILES, ENTITIES, TAGS = 1500, 400, 100, 24
KINDS = ("related", "related", "extends", "reinforces", "derived-from")

# Moves the view before every frame, by real events, and gives the time from each frame to the next.
FRAMES = """async (gesture) => {
  const canvas = document.querySelector("canvas"), times = [];
  const box = canvas.getBoundingClientRect(), middle = { clientX: box.x + box.width / 2, clientY: box.height / 2 };
  for (let frame = 0; frame <= 240; frame++) {
    const isBack = Math.floor(frame / (gesture === "zoom" ? 60 : 3)) % 2;
    canvas.dispatchEvent(gesture === "zoom"
      ? new WheelEvent("wheel", { deltaY: isBack ? 18 : -18, ...middle })
      : new KeyboardEvent("keydown", { key: isBack ? "ArrowLeft" : "ArrowRight" }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, at) => time - times[at]);
}"""


def fill(repo):
    """Each memory has a file, an entity and a link. Four links in five stay within its tag."""
    chance = random.Random(1)
    tags = chance.choices(range(TAGS), [1 / (rank + 2) for rank in range(TAGS)], k=MEMORIES)
    by_tag = {tag: [number for number in range(MEMORIES) if tags[number] == tag] for tag in range(TAGS)}
    in_order = sorted(range(MEMORIES), key=tags.__getitem__)
    for place, number in enumerate(in_order):
        file, entity = place * FILES // MEMORIES, place * ENTITIES // MEMORIES
        other = chance.choice(by_tag[tags[number]] if chance.random() < 0.8 else in_order)
        header = [
            f"title: How request {number} is answered",
            f"tags: [area{tags[number]}]",
            f"entities: [Service{entity}]",
            f"{chance.choice(KINDS)}: [m{other}]",
            f'anchors: ["value:{rig.module_path(file)}#LIMIT_{file}={100 + file}"]',
        ]
        repo.note(f"m{number}", "\n".join(["---", *header, "---", rig.claim(file)]))
    repo.commit()
    repo.commit({rig.module_path(n): rig.module_text(n).replace(" = ", " = 9", 1) for n in range(0, FILES, 20)})


def main():
    with rig.throwaway_home() as top:
        fill(repo := rig.project(top / "project", FILES))
        with running(repo.root) as site, chromium() as browser:
            graph = site.get("/api/graph")
            print(f"{len(graph['nodes'])} nodes, {len(graph['edges'])} edges")
            page = browser.new_page(viewport={"width": 1360, "height": 860})
            seconds = rig.timed(lambda: (page.goto(f"{site.address}#graph"), page.wait_for_selector(".legend li")))
            print(f"From opening the address to the graph: {seconds:.2f} s")
            page.wait_for_selector("#live[data-state=Live]")
            if sys.argv[1:]:
                page.screenshot(path=sys.argv[1])
            rows = []
            for gesture in ("pan", "zoom"):
                times = page.evaluate(FRAMES, gesture)
                slow = statistics.quantiles(times, n=20)[-1]
                rows.append([gesture, f"{1000 / statistics.mean(times):.0f}", f"{slow:.0f} ms"])
            rig.table(["Gesture", "Frames a second", "95th percentile frame"], rows)


if __name__ == "__main__":
    main()
