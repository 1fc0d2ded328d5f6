// Position 0 is before the first step; the last one is the end of the whole search.

const { name, floor, searches } = JSON.parse(document.getElementById("trace").textContent);
const view = { search: "corrected", position: 0, timer: null };
const START = { level: floor.start[0], x: floor.start[1], y: floor.start[2] };
const NOTES = {
  corrected:
    "A cleared set is expanded again whenever a later state reaches it with more HP, so no better route is thrown away.",
  published:
    "A cleared set is expanded only the first time that it leaves the queue. A state with more HP that took one more decision is thrown away.",
};
const TRIED = { dominated: "no better than a known state", lethal: "lethal", blocked: "no key, or cannot be hurt" };
const tileOf = (node) => floor.nodes[node] ?? START;
const groupName = (search, group) =>
  search.graph.groups[group].map((node) => `${tileOf(node).target} ${place(tileOf(node))}`).join(" + ");

function countersAt(search, position) {
  if (position > search.steps.length) return { ...search.totals, best: search.optimum };
  const steps = search.steps.slice(0, position);
  const count = (fate) => steps.filter((step) => step.fate === fate).length;
  const queued = 1 + steps.flatMap((step) => step.tried).filter(([, outcome]) => outcome === "queued").length;
  const best = Math.max(0, ...steps.filter((step) => step.fate === "won").map((step) => step.hero[0]));
  return { taken: position, expanded: count("expanded"), skipped: count("skipped"), queued, best };
}

// The next states to leave the queue, of those that are in it already.
function queueAt(search, position) {
  const queued = new Set([""]);
  for (const { path, tried } of search.steps.slice(0, position)) {
    for (const [group, outcome] of tried) if (outcome === "queued") queued.add([...path, group].join());
  }
  return search.steps
    .slice(position)
    .filter((step) => queued.has(step.path.join()))
    .slice(0, 5);
}

function drawLevel(search, state, level) {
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
  ];
  return drawMap(floor, level, standing.map(tileOf), { under, over });
}

function logEntry(search, step, number) {
  const what = {
    expanded: "Expanded",
    skipped: "Skipped, as its set was dealt with",
    won: "A win",
    "cut off": "Cut off at the limit of decisions",
  }[step.fate];
  const tried = step.tried.map(([group, outcome, hp]) =>
    html("div", { class: "quiet" }, `${groupName(search, group)}: ${TRIED[outcome] ?? `queued with ${hp} HP`}`),
  );
  return html(
    "li",
    {},
    html("b", {}, `${number}. `),
    `${what}: ${step.hero[0]} HP after ${step.path.length} decisions`,
    tried,
  );
}

function ending(search) {
  const skippedSteps = search.totals.taken - search.steps.length;
  return html(
    "li",
    { id: "ending" },
    html("b", {}, !search.finished ? "The budget ran out. " : "The queue is empty. "),
    search.optimum
      ? `Best win: ${search.optimum} HP; winning sets: ${search.winningSets}.`
      : search.finished
        ? "It found no win."
        : "Whether there is a win is unknown.",
    skippedSteps > 0 && quiet(`The last ${skippedSteps.toLocaleString("en")} steps are not in this page.`),
  );
}

function go(change) {
  Object.assign(view, change);
  const search = searches[view.search];
  const last = search.steps.length + 1;
  const position = (view.position = Math.max(0, Math.min(view.position, last)));
  if (position === last) view.timer = clearInterval(view.timer);
  const state =
    position === last ? search.best : position ? search.steps[position - 1] : { ...search.steps[0], tried: [] };
  const counters = countersAt(search, position);
  const toggle = () =>
    go({ timer: view.timer ? clearInterval(view.timer) : setInterval(() => go({ position: view.position + 1 }), 350) });
  const recent = search.steps
    .slice(0, position)
    .map((step, index) => [step, index + 1])
    .slice(-4)
    .reverse();
  const queue = queueAt(search, position).map((step) => [
    step.path.length,
    step.hero[0],
    step.path.length ? groupName(search, step.path.at(-1)) : "start",
  ]);
  const choose = (which) =>
    html(
      "label",
      {},
      html("input", {
        type: "radio",
        name: "search",
        value: which,
        checked: which === view.search,
        onchange: () => go({ search: which }),
      }),
      ` ${which} `,
    );
  show(
    html("h1", {}, `The search on ${name}`),
    quiet(
      "Lines join nodes that the hero can walk between, and dashes join merged ones. A monster's number is its cost right now. Frames mark what can be taken next.",
    ),
    html(
      "div",
      { class: "split" },
      card(
        null,
        floor.terrain.map((_, level) => drawLevel(search, state, level)),
        facts([
          ...["HP", "ATK", "DEF"].map((stat, index) => [stat, state.hero[index]]),
          ["keys", state.hero.slice(6, 9).join(" / ")],
        ]),
      ),
      html(
        "div",
        {},
        card(
          "Search",
          html("div", { class: "controls" }, Object.keys(searches).map(choose)),
          quiet(NOTES[view.search]),
          html(
            "div",
            { class: "controls" },
            button("Start", () => go({ position: 0 }), !position),
            button("Back", () => go({ position: position - 1 }), !position),
            button("Step", () => go({ position: position + 1 }), position === last),
            html(
              "button",
              {
                onpointerdown: toggle,
                onkeydown: (event) => event.key === "Enter" && toggle(),
                disabled: position === last,
              },
              view.timer ? "Pause" : "Play",
            ),
            button("End", () => go({ position: last }), position === last),
            html("input", {
              type: "range",
              min: 0,
              max: last,
              value: position,
              "aria-label": "step",
              onchange: (event) => go({ position: Number(event.target.value) }),
            }),
          ),
          html(
            "div",
            { id: "counters" },
            facts([
              ["taken", counters.taken],
              ["expanded", counters.expanded],
              ["skipped", counters.skipped],
              ["in the queue", counters.queued - counters.taken],
              ["queued in all", counters.queued],
              ["best so far", counters.best || "none"],
            ]),
          ),
        ),
        queue.length > 0 &&
          card("Front of the queue", table(["decisions", "HP", "last decision"], [true, true], queue)),
        card(
          "What the search did, newest first",
          position
            ? html(
                "ol",
                { class: "log" },
                position === last ? ending(search) : recent.map(([step, number]) => logEntry(search, step, number)),
              )
            : quiet("Press Step, or →, to take the first state from the queue."),
        ),
      ),
    ),
  );
}

document.querySelector("header").append(html("b", {}, "mota-core"), "Algorithm 4.1, step by step");
onKeys(
  (key) =>
    ({ ArrowRight: () => go({ position: view.position + 1 }), ArrowLeft: () => go({ position: view.position - 1 }) })[
      key
    ],
);
go({});
