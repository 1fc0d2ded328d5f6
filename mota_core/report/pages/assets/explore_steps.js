// What a search has done by a position. Position 0 is before the first step, each recorded step has one,
// and the last is the end of the whole search.

const TRIED = { dominated: "no better than a known state", lethal: "lethal", blocked: "no key, or cannot be hurt" };

const BEFORE_ANY_STEP = { taken: 0, expanded: 0, skipped: 0, queued: 1, best: 0 };
const countersAt = (search, position) => (position ? (search.steps[position - 1] ?? search).totals : BEFORE_ANY_STEP);
// The next states to leave the queue, each as its HP and its decisions.
const queueAt = (search, position) => (position ? (search.steps[position - 1]?.front ?? []) : [[search.steps[0].hero[0], []]]);

// The position of the first recorded step with this number or a higher one, or else of the end.
function positionOf(search, number) {
  const index = search.steps.findIndex((step) => step.totals.taken >= number);
  return number ? (index < 0 ? search.steps.length : index) + 1 : 0;
}

function recentEntries(search, position) {
  const recent = search.steps.slice(Math.max(0, position - 4), position).reverse();
  return recent.map((step, age) => {
    const leftOut = step.totals.taken - 1 - (search.steps[position - age - 2]?.totals.taken ?? 0);
    const gap = leftOut > 0 && html("li", { class: "quiet" }, `The ${counted(leftOut, "step")} before are not in this page.`);
    return [logEntry(search, step), gap];
  });
}

function logEntry(search, step) {
  const what = {
    expanded: "Expanded",
    skipped: search === searches.published ? "Skipped, as its set has left the queue before" : "Skipped, as its set is known with more HP",
    won: "A win",
    "cut off": "Cut off at the limit of decisions",
  }[step.fate];
  const tried = step.tried.map(([group, outcome, hp]) =>
    html("div", { class: "quiet" }, `${groupName(search, group)}: ${TRIED[outcome] ?? `queued with ${hp} HP`}`),
  );
  return html(
    "li",
    {},
    html("b", {}, `${figure(step.totals.taken)}. `),
    `${what}: ${step.hero[0]} HP after ${counted(step.path.length, "decision")}`,
    tried,
  );
}

function ending(search) {
  const skippedSteps = search.totals.taken - search.steps.at(-1).totals.taken;
  return html(
    "li",
    { id: "ending" },
    html("b", {}, !search.finished ? "The budget ran out. " : "The queue is empty. "),
    search.optimum
      ? `Best win: ${search.optimum} HP; winning sets: ${search.winningSets}.`
      : search.finished
        ? "It found no win."
        : "Whether there is a win is unknown.",
    skippedSteps > 0 && quiet(`The last ${figure(skippedSteps)} steps are not in this page.`),
  );
}

