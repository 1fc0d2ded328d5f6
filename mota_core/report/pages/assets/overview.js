// The overview, and a floor's page.

const RAISE_BUDGET = "To settle more, raise max_states in the config, or pass a larger --max-states to mota run.";
const UNKNOWN_ROWS = "Unknown: none was proven within the search budget.";
const MOVES = ["episodes", "target", "best_target", "example"];
// How a table is laid out, where that differs from its file.
const LAYOUTS = {
  summary: { main: ["episodes", "wins", "win_rate", "mean_hp_ratio", "error_rate", "interrupted"] },
  losses_by_target: {
    main: ["episodes", "floor", "target", "cause", "explanation", "example"],
    without: ["kind", "lost_at", "turn"],
    sort: "-episodes",
  },
  mistake_kinds: { main: ["cause", "principle", "losses", "regret", "errors", "episodes", "example"], without: ["turn"], sort: "-losses" },
  traps: { main: ["target", "fell", "met", "cost", "winning_cost", "hp_short", "example"], without: ["kind", "turn"] },
  loss_census: { main: ["turn", ...MOVES], without: ["kind"], sort: "-episodes" },
  departures: { main: ["turn", ...MOVES, "value_before", "value_after"], without: ["kind"], sort: "-episodes" },
  route_moves: { main: ["move", "step", "kind", "target", "cost", "hp_after", "critical", "forced"], sort: "+move", firstRows: 100 },
  floors: { main: ["floor", "start_hp", "optimum", "winning_sets", "steps", "critical", "forced", "lose_share"] },
  comparisons: {
    main: ["within", "floor", "a", "b", "wins_a", "episodes_a", "wins_b", "episodes_b", "difference", "p_floors", "p_fisher"],
  },
};
const FLOOR_FIGURES = { route: "The route's steps", losses: "Proven loss points", values: "Values, turn by turn" };
const OVERVIEW_FIGURES = { summary: "win_rates", mistake_kinds: "mistakes_by_cause", comparisons: "comparisons" };

// On a narrow screen a chart is the one drawn for a column, whose labels stay large enough to read.
function figure(run, name) {
  if (!run.figures.includes(name)) return null;
  const [src, narrow] = ["", ".column"].map((form) => `figures/${encodeURIComponent(name)}${form}.svg`);
  const isChart = !/\.(route|losses)$/.test(name);
  const source = isChart && html("source", { media: "(max-width: 600px)", srcset: narrow });
  const image = html("img", { src, alt: name.replaceAll("_", " "), class: isChart && "chart" });
  return html("a", { href: src, class: "figure" }, html("picture", {}, source, image));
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
    run.findings.outdatedMaps.map((warning) => notice(`${warning}.`)),
    findingsCard(run),
    run.tables.summary.total > 0 && section("summary"),
    run.tables.comparisons.total > 0 && section("comparisons"),
    section("losses_by_target"),
    section("mistake_kinds"),
    run.episodes.length > 0 &&
      card(
        "Agents by floors",
        quiet(
          "Wins of episodes, (the mean share of the optimum that wins keep), † deaths, and ‡ episodes that no longer ",
          "replay as they were logged. Floors show their optimum.",
        ),
        gridTable(run),
      ),
    card("Floors", analysisTable(run, "floors", LAYOUTS.floors)),
    card("Episodes", episodeList(run.episodes)),
    quiet(`Run ${run.runId}. manifest.json says what it was made from.`),
  );
}

function routeCard(run, floor) {
  const isProven = floor.optimum === floor.upper_bound || !floor.upper_bound;
  const none = isProven ? "No route wins." : "Unknown: no win was found within the search budget.";
  return card(
    isProven ? "The best route" : "The best route known",
    floor.optimum &&
      quiet(
        "Every move in order. Pickups and free fights are not steps: the route's map does not number them, and ",
        "the counts of critical and forced steps under Difficulty leave them out, even where they are marked here.",
      ),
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
    versionNotice(run, floor.floor_hash),
    floor.unsettled &&
      notice(`The search budget left values on this floor unknown, so the tables may lack rows. ${RAISE_BUDGET}`),
    html("div", { class: "row figures" }, figures),
    section("summary"),
    run.tables.comparisons.totals[floor.floor_hash] > 0 && section("comparisons"),
    section("losses_by_target"),
    routeCard(run, floor),
    section("traps"),
    episodes.length > 0 && card("Episodes", episodeList(episodes)),
    ["mistake_kinds", "loss_census", "departures", "blame", "floors"].map(section),
    ["progress", "answers"].filter((name) => run.tables[name].totals?.[floor.floor_hash]).map(section),
  );
}
