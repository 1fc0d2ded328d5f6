// What a search has done by a position. Position 0 is before the first step; the last is the end of the whole search.

const TRIED = { dominated: "no better than a known state", lethal: "lethal", blocked: "no key, or cannot be hurt" };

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

function logEntry(search, step, number) {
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
    html("b", {}, `${number}. `),
    `${what}: ${step.hero[0]} HP after ${counted(step.path.length, "decision")}`,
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
    skippedSteps > 0 && quiet(`The last ${figure(skippedSteps)} steps are not in this page.`),
  );
}

