const TILE = 24;
const STAIRS = { "^": "up", v: "down", "<": "up", ">": "down" };
const centre = ({ x, y }) => [TILE * x + TILE / 2, TILE * y + TILE / 2];
const tileAt = ([level, x, y]) => ({ level, x, y });
const sameTile = (one, other) => one.level === other.level && one.x === other.x && one.y === other.y;

// Given the floor, it names the level wherever there are several.
function place({ level, x, y }, floor) {
  const tile = x == null ? "" : `(${x},${y})`;
  if (floor?.levelNames?.length > 1 && level != null) return `${tile} on ${floor.levelNames[level]}`.trim();
  return level ? `${tile} on level ${level}` : tile;
}

function drawShape({ x, y }, shape, colour) {
  return svg("use", { href: `#${shape}`, x: TILE * x, y: TILE * y, color: colour });
}

function drawNode(node, tooltip) {
  const [x, y] = centre(node);
  const letter =
    node.letter && svg("text", node.shape === "door" ? { x, y: y + 3 } : { x: x + 8, y: y + 2 }, node.letter);
  return svg(
    "g",
    { class: "node" },
    svg("title", {}, tooltip),
    svg("rect", { x: TILE * node.x, y: TILE * node.y, width: TILE, height: TILE, fill: "transparent" }),
    drawShape(node, node.shape, node.colour),
    letter || null,
  );
}

// A tile can hold several nodes, such as a shop's offers.
function tileTooltip(floor, nodes) {
  const lines = nodes.map((node) => [node.choice, node.details].filter(Boolean).join(": "));
  return [`${nodes[0].target} ${place(nodes[0], floor)}`, ...new Set(lines)].filter(Boolean).join("\n");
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

// A touch screen has no tooltips, so a tile that is tapped has its own written under the map.
function describeTile({ target, currentTarget: map }) {
  const words = target.closest(".node")?.querySelector("title").textContent;
  if (map.nextElementSibling?.matches(".tile-words")) map.nextElementSibling.remove();
  if (!words) return;
  map.after(html("p", { class: "tile-words", role: "status" }, words));
  map.nextElementSibling.scrollIntoView({ block: "nearest" });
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
  const name = floor.terrain.length > 1 && floor.levelNames[level];
  const head = name ? 20 : 10;
  const viewBox = `-12 ${-head} ${width + 16} ${height + head + 5}`;
  return svg(
    "svg",
    { class: "map", viewBox, onclick: describeTile, role: "img", "aria-label": name ? `map of ${name}` : "map" },
    name && svg("text", { class: "level-name", y: -12 }, name),
    svg("rect", { width, height, fill: "#f4f1ea", stroke: "#39415a" }),
    svg("path", { d: walls.join(""), fill: "#39415a" }),
    [...rows[0]].map((_, x) => svg("text", { class: "axis", x: TILE * x + 12, y: -3 }, x)),
    rows.map((_, y) => svg("text", { class: "axis", x: -6, y: TILE * y + 14 }, y)),
    cells.filter(({ cell }) => STAIRS[cell]).map((at) => drawShape(at, STAIRS[at.cell])),
    under,
    nodes.map((node) =>
      drawNode(
        node,
        tileTooltip(
          floor,
          standing.filter((other) => sameTile(other, node)),
        ),
      ),
    ),
    over,
  );
}

const LEGEND_TILE = { level: 0, x: 0, y: 0 };

// The legend of a map that shows `nodes`. Each of `marks` is a drawing on LEGEND_TILE, and its meaning.
function mapLegend(floor, nodes = floor.nodes, marks = []) {
  const entry = ([drawing, words]) =>
    html("li", {}, svg("svg", { viewBox: "-1 -1 26 28", "aria-hidden": "true" }, drawing), words);
  const firsts = nodes.filter((node, index) => nodes.findIndex((other) => sameTile(other, node)) === index);
  const kinds = new Map(
    firsts.filter((node) => node.kind !== "stairs").map((node) => [[node.kind, node.shape, node.target].join(), node]),
  );
  const things = [...kinds.keys()].sort().map((key) => {
    const node = kinds.get(key);
    return [drawNode({ ...node, ...LEGEND_TILE }, node.target), node.target];
  });
  const cells = floor.terrain.flat().join("");
  const ways = new Set(Object.keys(STAIRS).flatMap((cell) => (cells.includes(cell) ? STAIRS[cell] : [])));
  if (nodes.some((node) => node.kind === "stairs")) ways.add("up");
  const stairs = [...ways].map((way) => [drawShape(LEGEND_TILE, way), `stairs ${way}`]);
  const hero = [drawShape(LEGEND_TILE, "hero"), "the hero"];
  return html("ul", { class: "map-legend", "aria-label": "legend" }, [...marks, hero, ...stairs, ...things].map(entry));
}
