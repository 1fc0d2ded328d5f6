// The overview, and a floor's page.

const RAISE_BUDGET = "To settle more, raise max_states in the config, or pass a larger --max-states to mota run.";
const UNKNOWN_ROWS = "Unknown: none was proven within the search budget.";
// How a table is laid out, where that differs from its file.
const LAYOUTS = {
  losses_by_target: {
    first: ["episodes", "floor", "target", "explanation", "example"],
    without: ["kind", "lost at", "turn"],
    sort: "-episodes",
  },
  mistake_kinds: { first: ["cause", "principle", "losses", "regret", "errors"], without: ["turn"], sort: "-losses" },
  traps: { first: ["target", "fell", "met"], without: ["kind", "turn"] },
  loss_census: { first: ["episodes", "target", "best target", "example"], without: ["kind"], sort: "-episodes" },
  departures: { first: ["episodes", "target", "best target", "example"], without: ["kind"], sort: "-episodes" },
  route_moves: { first: ["move", "kind", "target", "cost", "hp after"], without: ["n options"], sort: "+move" },
  floors: { first: ["floor", "optimum", "critical", "forced"] },
  comparisons: {
    first: ["floor", "a", "b", "difference", "difference low", "difference high", "p floors", "distinct a", "distinct b"],
    without: ["unpaired a", "unpaired b", "mean hp ratio a", "mean hp ratio b", "hp ratio pairs"],
  },
};
const FLOOR_FIGURES = { route: "The route's steps", losses: "Proven loss points", values: "Values, turn by turn" };
const OVERVIEW_FIGURES = { mistake_kinds: "mistakes_by_cause", comparisons: "comparisons" };

function figure(run, name) {
  const src = `figures/${encodeURIComponent(name)}.svg`;
  const image = () => html("img", { src, alt: name, class: name.endsWith(".values") && "chart" });
  return run.figures.includes(name) && html("a", { href: src, class: "figure" }, image());
}

function counts(episodes) {
  const count = (test) => episodes.filter(test).length;
  return [
    ["episodes", episodes.length],
    ["won", `${count((e) => e.outcome === "won")} of ${count((e) => !e.interrupted)}`],
    ["lost", count(isLost)],
    ["with a loss point", count((e) => e.loss_turn)],
    ["unfinished", count((e) => e.outcome === "unfinished")],
    ["diverged", count((e) => e.status === "diverged")],
    ["interrupted, so not counted", count((e) => e.interrupted)],
  ];
}

function showOverview(run) {
  const unsettled = run.floors.filter((floor) => floor.unsettled).length;
  const none = unsettled ? UNKNOWN_ROWS : undefined;
  const section = (name) =>
    card(run.headings[name], analysisTable(run, name, { ...LAYOUTS[name], none }), figure(run, OVERVIEW_FIGURES[name]));
  show(
    html("h1", {}, "Overview"),
    facts([["floors", run.floors.length], ...counts(run.episodes)]),
    unsettled > 0 &&
      notice(`The search budget left values unknown on ${unsettled} of ${run.floors.length} floors. ${RAISE_BUDGET}`),
    run.conclusions.length > 0 &&
      notice(["Since the run before, ", html("a", { href: "#/changes" }, "some conclusions moved"), "."]),
    section("losses_by_target"),
    section("mistake_kinds"),
    run.tables.comparisons.total > 0 && section("comparisons"),
    run.episodes.length > 0 &&
      card(
        "Agents by floors",
        quiet(
          "Wins of episodes, (the mean share of the optimum that wins keep), † deaths, and ‡ episodes that no longer ",
          "replay as they were logged. Floors show their optimum.",
        ),
        gridTable(run),
        figure(run, "win_rates"),
      ),
    card("Floors", analysisTable(run, "floors", LAYOUTS.floors)),
    card("Episodes", episodeList(run.episodes)),
    card("Summary", analysisTable(run, "summary")),
    quiet(`Run ${run.runId}. manifest.json says what it was made from.`),
  );
}

function routeCard(run, floor) {
  const isProven = floor.optimum === floor.upper_bound || !floor.upper_bound;
  const none = isProven ? "No route wins." : "Unknown: no win was found within the search budget.";
  return card(
    isProven ? "The best route" : "The best route known",
    floor.optimum && quiet("Every move in order, pickups included. The numbers on the route's map are the steps."),
    analysisTable(run, "route_moves", { ...LAYOUTS.route_moves, floor: floor.floor_hash, none }),
  );
}

function showFloor(run, floor) {
  const episodes = run.episodes.filter((episode) => episode.floor_hash === floor.floor_hash);
  const section = (name) => {
    if (!episodes.length && !["traps", "floors"].includes(name)) return null;
    const none = floor.unsettled ? UNKNOWN_ROWS : undefined;
    return card(
      run.headings[name],
      name === "traps" && quiet("Moves that cost the least HP of their kind, and lose a game that could be won."),
      run.tables[name].floors
        ? analysisTable(run, name, { ...LAYOUTS[name], floor: floor.floor_hash, none })
        : quiet("This needs floor among the keys of group_by."),
    );
  };
  const figures = Object.entries(FLOOR_FIGURES).map(([kind, heading]) => {
    const image = figure(run, `${floor.file}.${kind}`);
    return image && card(heading, image);
  });
  show(
    html("h1", {}, floor.floor),
    facts([
      ["optimum", worth(floor.optimum, floor.upper_bound, "no win")],
      ["winning sets", floor.winning_sets ?? tag("not counted", "unknown")],
      ...counts(episodes),
    ]),
    floor.unsettled &&
      notice(`The search budget left values on this floor unknown, so the tables may lack rows. ${RAISE_BUDGET}`),
    html("div", { class: "row figures" }, figures),
    section("losses_by_target"),
    routeCard(run, floor),
    section("traps"),
    episodes.length > 0 && card("Episodes", episodeList(episodes)),
    ["mistake_kinds", "loss_census", "departures", "blame", "summary", "floors"].map(section),
    ["progress", "answers"].filter((name) => run.tables[name].totals?.[floor.floor_hash]).map(section),
  );
}
