// Places the nodes: a disc for each tag, linked discs near one another, and linked nodes near one another inside.
// Nothing is random, so the same store always looks the same.

const SPACING = 46;
const GAP = 34;
const MOST_CLUSTERS = 40;
const ROUNDS = 80;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

// Gives each node `x`, `y`, its `group` and its `links`, and each edge the nodes that it goes `from` and `to`.
export function layOut({ nodes, edges, around }, aspect) {
  const byId = new Map(nodes.map((node) => [node.id, Object.assign(node, { x: 0, y: 0, links: [] })]));
  for (const edge of edges) {
    [edge.from, edge.to] = [byId.get(edge.source), byId.get(edge.target)];
    edge.from.links.push(edge);
    edge.to.links.push(edge);
  }
  const groups = grouped(nodes);
  pack(groups, Math.sqrt(Math.min(Math.max(aspect, 0.6), 2)));
  for (const group of groups) {
    group.nodes.sort((a, b) => b.links.length - a.links.length);
    group.nodes.forEach((node, at) => {
      const distance = group.inner * Math.sqrt(at / group.nodes.length);
      node.x = group.x + distance * Math.cos(at * GOLDEN_ANGLE);
      node.y = group.y + distance * Math.sin(at * GOLDEN_ANGLE);
    });
  }
  for (let round = 0; round < ROUNDS; round++) {
    attract(edges, 1 - round / ROUNDS);
    groups.forEach(spread);
  }
  return { nodes, edges, groups, byId, around };
}

export const otherEnd = (edge, node) => (edge.from === node ? edge.to : edge.from);

export function bounds(groups) {
  const least = (axis) => Math.min(...groups.map((group) => group[axis] - group.radius));
  const most = (axis) => Math.max(...groups.map((group) => group[axis] + group.radius));
  return { left: least("x"), top: least("y"), right: most("x"), bottom: most("y") };
}

function grouped(nodes) {
  const tagged = [...Map.groupBy(nodes, (node) => node.cluster)].sort((a, b) => b[1].length - a[1].length);
  const named = tagged.filter(([tag, members]) => tag !== null && (members.length > 1 || tagged.length < 8));
  const groups = named
    .slice(0, MOST_CLUSTERS)
    .map(([tag, members], rank) => ({ name: `#${tag}`, tag, rank, nodes: members }));
  const tags = new Set(groups.map((group) => group.tag));
  const rest = nodes.filter((node) => !tags.has(node.cluster));
  if (rest.length) groups.push({ name: rest.some((node) => node.cluster) ? "other" : "no tag", nodes: rest });
  for (const group of groups) {
    group.inner = SPACING * 0.62 * Math.sqrt(group.nodes.length - 0.9);
    group.radius = group.inner + SPACING / 2;
    for (const node of group.nodes) node.group = group;
  }
  return groups.sort((a, b) => b.nodes.length - a.nodes.length);
}

// Each disc, largest first, touches one that is placed, as near to the middle and to its links as it can.
function pack(groups, stretch) {
  const placed = [];
  for (const group of groups) {
    const linked = group.nodes.flatMap((node) => node.links.map((edge) => otherEnd(edge, node).group));
    const pulls = [...Map.groupBy(linked, (other) => other)].filter(([other]) => placed.includes(other));
    const weight = pulls.reduce((sum, [, links]) => sum + links.length, 0);
    let best = { x: 0, y: 0, cost: Infinity };
    for (const beside of placed) {
      for (let angle = 0; angle < 2 * Math.PI; angle += Math.PI / 18) {
        const reach = beside.radius + group.radius + GAP;
        const [x, y] = [beside.x + reach * Math.cos(angle), beside.y + reach * Math.sin(angle)];
        const distance = (other) => Math.hypot(other.x - x, other.y - y);
        if (placed.some((other) => distance(other) < other.radius + group.radius + GAP - 1)) continue;
        const pull = pulls.reduce((sum, [other, links]) => sum + (distance(other) * links.length) / weight, 0);
        const cost = Math.hypot(x / stretch, y * stretch) + 0.3 * pull;
        if (cost < best.cost) best = { x, y, cost };
      }
    }
    placed.push(Object.assign(group, { x: best.x, y: best.y }));
  }
}

function attract(edges, heat) {
  for (const { from, to } of edges) {
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const distance = Math.sqrt(dx * dx + dy * dy) || 1;
    const wanted = from.group === to.group ? Math.min((distance - SPACING) * 0.3, SPACING) : 3;
    // In a large disc the pulls add up, and would crowd its middle.
    const step = (wanted * heat * Math.min(1, 20 / from.group.nodes.length)) / distance;
    from.x += (dx * step) / from.links.length;
    from.y += (dy * step) / from.links.length;
    to.x -= (dx * step) / to.links.length;
    to.y -= (dy * step) / to.links.length;
  }
}

// Pushes close nodes apart and keeps them in their disc. Sorted by x, a node need look only at the next few.
function spread({ nodes, x, y, inner }) {
  nodes.sort((a, b) => a.x - b.x);
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at];
    for (let next = at + 1; next < nodes.length && nodes[next].x - node.x < SPACING; next++) {
      const other = nodes[next];
      const [dx, dy] = [other.x - node.x || 0.1, other.y - node.y];
      const squared = dx * dx + dy * dy;
      if (squared >= SPACING * SPACING) continue;
      const push = (SPACING / Math.sqrt(squared) - 1) * 0.4;
      node.x -= dx * push;
      node.y -= dy * push;
      other.x += dx * push;
      other.y += dy * push;
    }
  }
  for (const node of nodes) {
    const excess = Math.hypot(node.x - x, node.y - y) / inner;
    if (excess > 1) [node.x, node.y] = [x + (node.x - x) / excess, y + (node.y - y) / excess];
  }
}
