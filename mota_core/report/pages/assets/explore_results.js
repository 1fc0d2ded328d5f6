// What each search found, and why the results differ.

const { published, corrected } = searches;
const win = (hp) => (hp ? `${figure(hp)} HP` : "no win");
const OPTIMUM =
  exact.low === exact.high
    ? win(exact.low)
    : exact.low
      ? `${figure(exact.low)} to ${figure(exact.high)} HP`
      : `unknown, at most ${figure(exact.high)} HP`;

function resultsTable() {
  const row = ([which, { optimum, finished, winningSets }]) => [
    which,
    finished ? win(optimum) : optimum ? `${win(optimum)} so far` : "unknown",
    OPTIMUM,
    finished ? figure(winningSets) : `${figure(winningSets)} so far`,
  ];
  return table(["search", "best win", "exact optimum", "winning sets"], [], Object.entries(searches).map(row));
}

function ruleInWords({ rule, nodes }) {
  const dearer = [...new Set(nodes.map(([node]) => tileOf(node).target))].join(", ");
  return {
    decisions: `It stops after ${mostDecisions} decisions.`,
    merging: `It merges obstacles in a row into one decision, so it cannot clear one of these without the rest, even when it is free: ${nodes.map(nodeNames).join("; ")}.`,
    "free win": "It makes the winning fight as soon as that is free, while the report's player may go on first.",
    "free fights":
      "It makes free fights in a fixed order, a winning one included. The report's player has another order, and may put off the boss.",
    habit: `It takes every item and free fight at once, and here it pays to wait. ${
      dearer ? `A gain can raise the cost of: ${dearer}.` : "The last fight ends the game, with whatever is left to take."
    }`,
  }[rule];
}

function gapInWords(gap) {
  const [before, after] = gap.hp;
  const changes = [
    before !== after && `takes the result from ${win(before)} to ${gap.rule === "habit" ? OPTIMUM : win(after)}`,
    gap.gained && `adds ${counted(gap.gained, "winning set")}`,
    gap.lost && `removes ${counted(gap.lost, "winning set")}`,
  ];
  return html("li", {}, ruleInWords(gap), " ", html("b", {}, `Lifting this rule ${changes.filter(Boolean).join(" and ")}.`));
}

function setsInWords() {
  const undefinedHere = gaps.some((gap) => gap.rule === "habit");
  const count =
    exact.winningSets != null
      ? `The report counts ${counted(exact.winningSets, "winning set")}.`
      : undefinedHere
        ? "The report counts no winning sets here, as a player who takes everything at once misses the optimum."
        : "The report's count of winning sets is unknown.";
  const dropped = published.finished && corrected.finished && published.winningSets < corrected.winningSets;
  return [count, dropped && " The published search finds fewer than the corrected one, as it drops states with more HP."];
}

function resultsCard() {
  const settled = exact.settled && published.finished;
  return card(
    "Results",
    html(
      "div",
      { id: "results" },
      resultsTable(),
      html("p", {}, setsInWords()),
      gaps.length > 0 && [
        html("p", {}, "Even the corrected search is not exact here. When its rules are lifted one after another, these make a difference:"),
        html("ul", { id: "gaps" }, gaps.map(gapInWords)),
      ],
      !settled &&
        html("p", {}, "A search ran out of its budget, so some results or reasons are unknown. --max-states raises the budget; Algorithm 4.1 has a fixed limit too."),
      published.finished && corrected.finished && published.optimum === corrected.optimum &&
        html("p", {}, "The published fault does not change the best win on this floor."),
    ),
  );
}

function drawRival(state, which, heading) {
  const last = tileOf(published.graph.groups[state.path.at(-1)][0]);
  const marks = (level) => last.level === level && [drawFrame(last, "#1d2330", 2), drawLabel(last, win(state.hero[0]), "#1d2330")];
  return html(
    "div",
    { class: which },
    html("h3", {}, `${heading} at step ${figure(state.step)}: ${win(state.hero[0])} after ${counted(state.path.length, "decision")}`),
    quiet(`From here the corrected search finds ${win(state.bestWin)}.`),
    drawState(published, state, marks),
  );
}

function drawDrop({ kept, dropped }) {
  return html("div", { class: "rivals" }, drawRival(kept, "kept", "Kept"), drawRival(dropped, "dropped", "Dropped"));
}

// The drop before this one is `drops[before]`.
function laterDrop(drop, before) {
  const { kept, dropped } = drop;
  const summary = `Step ${figure(dropped.step)} drops ${win(dropped.hero[0])} for ${win(kept.hero[0])}, which takes that route from ${win(dropped.bestWin)} to ${win(kept.bestWin)}`;
  const joined = dropped.bestWin > drops[before].kept.bestWin && ". Another route had joined it there with more HP";
  return html("details", {}, html("summary", {}, summary, joined, "."), drawDrop(drop));
}

function publishedWin() {
  const routes = [published.route, corrected.route];
  const shared = published.route.findIndex(([group], index) => group !== corrected.route[index]?.[0]);
  const cell = (route, index) => (route[index] ? `${groupName(published, route[index][0])}: ${win(route[index][1])}` : "");
  const longest = routes.toSorted((one, other) => other.length - one.length)[0];
  const rows = longest.map((_, index) => [index + 1, ...routes.map((route) => cell(route, index))]);
  const origin =
    drops.at(-1).kept.bestWin === published.optimum
      ? "The published result is what the last kept state leads to."
      : `The last kept state leads to only ${win(drops.at(-1).kept.bestWin)}. So the published result is the best of the other routes, on which no state was dropped.`;
  return html(
    "div",
    { id: "published-win" },
    html("h3", {}, `Where ${win(published.optimum)} comes from`),
    html(
      "p",
      {},
      `${origin} It leaves the queue at step ${figure(landmarks.win)}. `,
      shared >= 0 && `It parts from the best route at decision ${shared + 1}. Each decision is given with the HP after it.`,
    ),
    html("details", {}, html("summary", {}, "Both routes"), table(["decision", "published", "corrected"], [true], rows)),
  );
}

function dropsCard() {
  const [first, ...later] = drops;
  return card(
    `Where the published search loses the win with ${win(first.dropped.bestWin)}`,
    html(
      "p",
      { id: "drop" },
      `Two routes clear the same tiles. The one with ${win(first.kept.hero[0])} takes fewer decisions, so it leaves the queue first. `,
      `The one with ${win(first.dropped.hero[0])} comes later, and is dropped because its set has been seen.`,
    ),
    drawDrop(first),
    later.length > 0 && html("p", {}, "The best route from the kept state is then dropped in the same way:"),
    later.map(laterDrop),
    published.optimum && publishedWin(),
  );
}
