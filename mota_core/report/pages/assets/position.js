// What the map holds after some moves, and where the hero stands. All numbers come from the tables, and none from here.

const sameAction = (one, other) => sameTile(one, other) && one.choice === other.choice;
const isFatal = (move) => move?.hp_after <= 0; // its monster stays on the map
const isAllowed = (node, done) =>
  node.needs.every((other) => done.has(other)) && !node.barredBy.some((other) => done.has(other));

// The index of the node that a move acts on, or -1 at stairs that change nothing. One tile can have several events.
function nodeOfMove(floor, move, done) {
  const onTile = [...floor.nodes.keys()].filter(
    (index) => floor.nodes[index].kind !== "passage" && sameAction(floor.nodes[index], move),
  );
  const isOpen = (index) => !done.has(index) && isAllowed(floor.nodes[index], done);
  const named = onTile.find((index) => isOpen(index) && floor.nodes[index].target === move.target);
  return named ?? onTile.find(isOpen) ?? onTile[0] ?? -1;
}

function openPassages(floor, done) {
  const opens = (node, index) => node.kind === "passage" && !done.has(index) && isAllowed(node, done);
  for (let index; (index = floor.nodes.findIndex(opens)) >= 0;) done.add(index);
}

function presentDetails(node, index, done, purchases) {
  if (done.has(index)) return "done";
  const [gold, rise, rest] = node.rising ?? [];
  const form = node.forms.findLast(([after]) => done.has(after));
  const details = node.rising ? `costs ${gold + rise * purchases} gold; ${rest}` : (form?.[1] ?? node.details);
  return isAllowed(node, done) || node.kind === "passage" ? details : `${details} (not available now)`.trim();
}

// A tile that stays taken, as a shop's does, leaves the hero beside it: on the side that is nearest to where he was.
function freeTileAt(floor, standing, tile, from) {
  const isFree = (at) =>
    /[.^v]/.test(floor.terrain[at.level]?.[at.y]?.[at.x] ?? "") && !standing.some((node) => sameTile(node, at));
  const around = ({ level, x, y }) =>
    [
      [level, x, y + 1],
      [level, x - 1, y],
      [level, x + 1, y],
      [level, x, y - 1],
    ].map(tileAt);
  if (isFree(tile)) return tile;
  const sides = around(tile).filter(isFree);
  const key = ({ level, x, y }) => `${level},${x},${y}`;
  const reached = new Map([[key(from), from]]);
  for (const at of reached.values()) {
    if (sides.some((side) => sameTile(side, at))) return at;
    const linked = floor.links.filter(([start]) => sameTile(tileAt(start), at)).map(([, end]) => tileAt(end));
    const isLink = (next) => floor.links.some(([start]) => sameTile(tileAt(start), next));
    for (const next of [...around(at).filter((n) => isFree(n) || isLink(n)), ...linked]) reached.set(key(next), next);
  }
  return sides[0] ?? tile;
}

// `standing` are the nodes on the map, each with the details that hold now.
function positionAfter(floor, moves) {
  const done = new Set();
  let [purchases, last, earlier] = [0, tileAt(floor.start), tileAt(floor.start)];
  openPassages(floor, done);
  for (const move of moves.filter((one) => one.x != null && !isFatal(one))) {
    const index = nodeOfMove(floor, move, done);
    const node = floor.nodes[index];
    if (node?.rising) purchases++;
    if (node && node.kind !== "shop") done.add(index);
    openPassages(floor, done);
    const arrival = node ? node.leadsTo : floor.links.find(([start]) => sameTile(tileAt(start), move))?.[1];
    last = arrival ? tileAt(arrival) : tileAt([move.level, move.x, move.y]);
    if (arrival || node?.leaves) earlier = last;
  }
  const gone = floor.nodes.filter((node, index) => node.leaves && done.has(index));
  const standing = floor.nodes
    .map((node, index) => ({ ...node, details: presentDetails(node, index, done, purchases) }))
    .filter((node) => !gone.some((other) => sameTile(node, other)));
  const targetOf = (move) => floor.nodes[nodeOfMove(floor, move, done)]?.target ?? "Stairs";
  return { standing, targetOf, hero: freeTileAt(floor, standing, last, earlier) };
}
