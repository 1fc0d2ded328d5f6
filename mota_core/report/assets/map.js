const TILE = 24;
const STAIRS = { "^": "up", v: "down", "<": "up", ">": "down" };
const centre = ({ x, y }) => [TILE * x + TILE / 2, TILE * y + TILE / 2];
const place = ({ level, x, y }) => `${x == null ? "" : `(${x},${y})`}${level ? ` on level ${level}` : ""}`;
const sameTile = (one, other) => one.level === other.level && one.x === other.x && one.y === other.y;

function drawShape({ x, y }, shape, colour) {
  return svg("use", { href: `#${shape}`, x: TILE * x, y: TILE * y, color: colour });
}

function drawNode(node) {
  const [x, y] = centre(node);
  const letter =
    node.letter && svg("text", node.shape === "door" ? { x, y: y + 3 } : { x: x + 8, y: y + 2 }, node.letter);
  const title = svg("title", {}, `${node.target} ${place(node)}\n${node.details}`);
  return svg("g", { class: "node" }, title, drawShape(node, node.shape, node.colour), letter || null);
}

function drawFrame({ x, y }, colour, width, dashed = false) {
  const box = { x: TILE * x + 0.5, y: TILE * y + 0.5, width: TILE - 1, height: TILE - 1, rx: 3 };
  return svg("rect", {
    ...box,
    fill: "none",
    stroke: colour,
    "stroke-width": width,
    "stroke-dasharray": dashed && "3 2",
  });
}

function drawLabel(at, words, fill, ink = "#fff") {
  const [x, y] = centre(at);
  const width = 4.2 * String(words).length + 4;
  const box = svg("rect", {
    x: x - width / 2,
    y: y + 6,
    width,
    height: 8.5,
    rx: 3,
    fill,
    stroke: "#fff",
    "stroke-width": 0.5,
  });
  return svg("g", { "pointer-events": "none" }, box, svg("text", { x, y: y + 12.8, fill: ink }, words));
}

// `standing` are the nodes to draw; `under` and `over` go below and above them.
function drawMap(floor, level, standing, { under = [], over = [] }) {
  const rows = floor.terrain[level];
  const [width, height] = [TILE * rows[0].length, TILE * rows.length];
  const cells = rows.flatMap((row, y) => [...row].map((cell, x) => ({ x, y, cell })));
  const walls = cells.filter(({ cell }) => cell === "#").map(({ x, y }) => `M${TILE * x} ${TILE * y}h24v24h-24z`);
  const nodes = standing.filter(
    (node, index) => node.level === level && standing.findIndex((n) => sameTile(n, node)) === index,
  );
  return svg(
    "svg",
    { class: "map", viewBox: `-12 -10 ${width + 16} ${height + 15}`, role: "img", "aria-label": "map" },
    svg("rect", { width, height, fill: "#f4f1ea", stroke: "#39415a" }),
    svg("path", { d: walls.join(""), fill: "#39415a" }),
    [...rows[0]].map((_, x) => svg("text", { class: "axis", x: TILE * x + 12, y: -3 }, x)),
    rows.map((_, y) => svg("text", { class: "axis", x: -6, y: TILE * y + 14 }, y)),
    cells.filter(({ cell }) => STAIRS[cell]).map((at) => drawShape(at, STAIRS[at.cell])),
    under,
    nodes.map(drawNode),
    over,
  );
}
