// A state of the search, drawn on the map.

const { name, floor, searches, exact, gaps, drops, landmarks, mostDecisions } = JSON.parse(
  document.getElementById("trace").textContent,
);
const START = { level: floor.start[0], x: floor.start[1], y: floor.start[2] };
const tileOf = (node) => floor.nodes[node] ?? START;
const nodeNames = (nodes) => nodes.map((node) => `${tileOf(node).target} ${place(tileOf(node), floor)}`).join(" + ");
const groupName = (search, group) => nodeNames(search.graph.groups[group]);
const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

function drawSearchLevel(search, state, level, marks) {
  const { members, edges, groups } = search.graph;
  const here = (node) => tileOf(node).level === level;
  const link = (one, other, style) =>
    here(one) && here(other) && svg("path", { d: `M${centre(tileOf(one))}L${centre(tileOf(other))}`, ...style });
  const joins = Object.values(members).flatMap((merged) =>
    merged.slice(1).map((node, index) => link(merged[index], node, { stroke: "#1d2330", "stroke-dasharray": "2 2" })),
  );
  const next = new Set((state.tried ?? []).flatMap(([group]) => groups[group]));
  const standing = [...floor.nodes.keys()].filter((node) => !state.cleared.includes(node));
  const cost = (node) => {
    const amount = state.costs[node];
    return (
      amount !== undefined &&
      drawLabel(tileOf(node), amount ?? "!", amount !== null && amount < state.hero[0] ? "#0072b2" : "#b84a00")
    );
  };
  const order = state.path.flatMap((group, index) =>
    groups[group].filter(here).map((node) => {
      const [x, y] = centre(tileOf(node));
      return [
        svg("circle", { cx: x, cy: y, r: 7, fill: "#1d2330" }),
        svg("text", { x, y: y + 2.5, fill: "#fff" }, index + 1),
      ];
    }),
  );
  const under = [
    edges.map(([one, other]) =>
      link(Number(one), Number(other), { class: "edge", stroke: "#56b4e9", "stroke-opacity": 0.75 }),
    ),
    joins,
    state.cleared
      .filter(here)
      .map((node) =>
        svg("circle", { cx: centre(tileOf(node))[0], cy: centre(tileOf(node))[1], r: 3, fill: "#8b93a5" }),
      ),
  ];
  const over = [
    [...next].filter(here).map((node) => drawFrame(tileOf(node), "#e69f00", 2)),
    standing.filter(here).map(cost),
    order,
    START.level === level && drawShape(START, "hero"),
    marks(level),
  ];
  return drawMap(floor, level, standing.map(tileOf), { under, over });
}

function drawState(search, state, marks = () => null) {
  return floor.terrain.map((_, level) => drawSearchLevel(search, state, level, marks));
}

function searchLegend() {
  const at = LEGEND_TILE;
  const line = (style) => svg("path", { d: "M2 12H22", "stroke-width": 1.5, ...style });
  const dot = (r, fill) => svg("circle", { cx: 12, cy: 12, r, fill });
  const raised = (label) => svg("g", { transform: "translate(0 -10)" }, label);
  const marks = [
    [[dot(7, "#1d2330"), svg("text", { x: 12, y: 14.5, fill: "#fff" }, 2)], "cleared by the second decision"],
    [dot(3, "#8b93a5"), "taken without a decision: an item or a free fight"],
    [line({ stroke: "#56b4e9" }), "the hero can walk between the two"],
    [line({ stroke: "#1d2330", "stroke-dasharray": "2 2" }), "merged into one node"],
    [drawFrame(at, "#e69f00", 2), "tried at this step"],
    [raised(drawLabel(at, 12, "#0072b2")), "the HP that the fight costs now"],
    [raised(drawLabel(at, 99, "#b84a00")), "a cost that would kill"],
    [raised(drawLabel(at, "!", "#b84a00")), "the monster cannot be hurt"],
    drops.length > 0 && [drawFrame(at, "#1d2330", 2), "the last decision of a kept or dropped state, and its HP"],
  ];
  return mapLegend(floor, floor.nodes, marks.filter(Boolean));
}
