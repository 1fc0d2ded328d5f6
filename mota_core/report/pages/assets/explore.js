// The page is built once. A step redraws only the parts that hold no control, so controls keep their focus.

const STEP_MS = 350;
const NOTES = {
  published: "A set is expanded only the first time that it leaves the queue, even if it comes again with more HP.",
  corrected: "A set is expanded again if it comes again with more HP. Every other rule is as published.",
};
const TERMS = {
  decision: "Clearing one obstacle, or one merged row of them. Items and free fights follow at once.",
  set: "The tiles that a state has cleared. A winning set is the monsters and doors that are cleared at a win.",
  step: "Taking one state from the queue: the one with the fewest decisions, and of those the most HP.",
  expanded: "Each decision in reach was tried. A skipped state is thrown away without that.",
};
const JUMPS = { parting: "Where they part", drop: "The costly drop", win: "The published win" };
const view = { search: "corrected", position: 0, timer: null, dragging: false };
const lastPosition = () => searches[view.search].steps.length + 1;
const parts = Object.fromEntries(["note", "state", "counters", "queue", "log"].map((id) => [id, html("div", { id })]));
const redraw = (id, ...children) => parts[id].replaceChildren(html("div", {}, children));

const moveBy = (steps) => go({ position: view.position + steps });
const backward = [button("Start", () => go({ position: 0 })), button("Back", () => moveBy(-1))];
const forward = [button("Step", () => moveBy(1)), button("End", () => go({ position: lastPosition() }))];
const player = html("button", { id: "play", onclick: togglePlay });
const slider = html("input", {
  type: "range",
  min: 0,
  "aria-label": "step",
  oninput: () => go({ position: slider.valueAsNumber }),
  onpointerdown: () => (view.dragging = true),
});

function togglePlay() {
  if (view.timer) return go({ timer: clearInterval(view.timer) });
  const timer = setInterval(() => view.dragging || moveBy(1), STEP_MS);
  go({ timer, position: view.position === lastPosition() ? 0 : view.position });
}

function chooser(which) {
  const onchange = () => {
    const { taken } = countersAt(searches[view.search], view.position);
    go({ search: which, position: view.position === lastPosition() ? Infinity : positionOf(searches[which], taken) });
  };
  const input = html("input", { type: "radio", name: "search", value: which, checked: which === view.search, onchange });
  return html("label", {}, input, ` ${which} `);
}

function partingWords() {
  if (!landmarks.parting) return "The searches do the same at every step that both take.";
  const { fate } = published.steps[positionOf(published, landmarks.parting) - 1];
  const how =
    fate === "skipped"
      ? "the published one skips a state with more HP than its set had before"
      : "the corrected one skips a state whose set is already queued with more HP";
  return `The searches do the same until step ${figure(landmarks.parting)}, where ${how}.`;
}

function jumpButton([landmark, words]) {
  const step = landmarks[landmark];
  const jump = () => {
    document.querySelector("input[value=published]").checked = true;
    go({ search: "published", position: positionOf(published, step) });
  };
  return step && button(`${words} (${figure(step)})`, jump);
}

function go(change) {
  Object.assign(view, change);
  const last = lastPosition();
  const position = (view.position = Math.max(0, Math.min(view.position, last)));
  if (position === last) view.timer = clearInterval(view.timer);
  // A button that is disabled outright would lose the focus.
  for (const control of backward) control.setAttribute("aria-disabled", position === 0);
  for (const control of forward) control.setAttribute("aria-disabled", position === last);
  const label = view.timer ? "Pause" : "Play";
  if (player.textContent !== label) player.textContent = label;
  Object.assign(slider, { max: last, value: position });
  drawPosition(searches[view.search], position, position === last);
}

function drawPosition(search, position, atEnd) {
  const state = atEnd ? search.best : position ? search.steps[position - 1] : { ...search.steps[0], tried: [] };
  const counters = countersAt(search, position);
  const queue = queueAt(search, position).map(([hp, path]) => [path.length, hp, path.length ? groupName(search, path.at(-1)) : "start"]);
  const entries = atEnd ? ending(search) : recentEntries(search, position);
  redraw("note", quiet(NOTES[view.search]));
  redraw(
    "state",
    drawState(search, state),
    facts([
      ...["HP", "ATK", "DEF"].map((stat, index) => [stat, state.hero[index]]),
      ["yellow / blue / red keys", state.hero.slice(6, 9).join(" / ")],
    ]),
  );
  redraw(
    "counters",
    facts([
      ["taken", counters.taken],
      ["expanded", counters.expanded],
      ["skipped", counters.skipped],
      ["in the queue", counters.queued - counters.taken],
      ["queued in all", counters.queued],
      ["best so far", counters.best || "none"],
    ]),
  );
  redraw("queue", queue.length > 0 && card("Front of the queue", table(["decisions", "HP", "last decision"], [true, true], queue)));
  redraw("log", position ? html("ol", { class: "log" }, entries) : quiet("Press Step, or →, to take the first state from the queue."));
}

document.querySelector("header").append(html("b", {}, "mota-core"), "Algorithm 4.1, step by step");
show(
  html("h1", {}, `The search on ${name}`),
  resultsCard(),
  drops.length > 0 && dropsCard(),
  card(
    "Step by step",
    html("div", { class: "controls" }, Object.keys(searches).map(chooser)),
    html("div", { class: "controls" }, backward, forward[0], player, forward[1], slider),
    html("div", { class: "controls", id: "jumps" }, Object.entries(JUMPS).map(jumpButton)),
    quiet(partingWords()),
    parts.note,
  ),
  html(
    "div",
    { class: "split" },
    card(null, parts.state),
    html("div", {}, card("Counts of states", parts.counters), card("What the search did, newest first", parts.log), parts.queue),
  ),
  card(
    "Marks and words",
    searchLegend(),
    quiet("The hero is drawn at the start, whatever the state."),
    Object.entries(TERMS).map(([term, meaning]) => html("p", {}, html("b", {}, `${term}: `), meaning)),
  ),
);
document.title = `The search on ${name} · mota-core`;
for (const event of ["pointerup", "pointercancel"]) addEventListener(event, () => (view.dragging = false));
onKeys((key) => ({ ArrowRight: () => moveBy(1), ArrowLeft: () => moveBy(-1) })[key]);
go({});
