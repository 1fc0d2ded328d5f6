// The overview, a floor's page, and the tables that they share.

const PAGE = 100;
const floorLink = (key, words) => html("a", { href: `#/floor/${key}` }, words);
const episodeUrl = (id, turn) => `#/episode/${encodeURIComponent(id)}${turn ? `/${turn}` : ""}`;
const episodeLink = (id, turn, words = id) => html("a", { href: episodeUrl(id, turn) }, words);

function worth(value, most, nothing = "lost") {
  if (most === 0) return tag(nothing, "lost");
  if (value === most) return String(value);
  return tag(value ? `${value} to ${most}` : `unknown, at most ${most}`, "unknown");
}

function paged(count, draw) {
  const holder = html("div");
  const render = (shown) => {
    const more =
      count > shown &&
      html(
        "div",
        { class: "controls" },
        button(`Show more of ${count}`, () => render(shown * 5)),
      );
    holder.replaceChildren(html("div", {}, html("div", { class: "scroll" }, draw(shown)), more));
  };
  render(PAGE);
  return holder;
}

function analysisTable(run, name, floor) {
  const { columns, numeric, rows, floors, total } = run.tables[name];
  const indices = [...rows.keys()].filter((index) => !floor || floors[index] === floor);
  if (!indices.length) return quiet("None.");
  const useful = (column) => !(floor && columns[column] === "floor") && indices.some((index) => rows[index][column]);
  const kept = [...columns.keys()].filter(useful);
  const cell = (index, column) => {
    const [words, heading] = [rows[index][column], columns[column]];
    if (heading === "floor" && floors?.[index]) return floorLink(floors[index], words);
    if (["episode", "example"].includes(heading) && run.byId.has(words)) {
      return episodeLink(words, rows[index][columns.indexOf("turn")], heading === "example" ? "open" : words);
    }
    if (!/^(value|optimum)/.test(heading)) return words;
    return /^(lost|no win)$/.test(words)
      ? tag(words, "lost")
      : /^unknown| to /.test(words)
        ? tag(words, "unknown")
        : words;
  };
  const pick = (list) => kept.map((column) => list[column]);
  const draw = (shown) =>
    table(
      pick(columns),
      pick(numeric),
      indices.slice(0, shown).map((i) => kept.map((c) => cell(i, c))),
    );
  return [
    paged(indices.length, draw),
    total > rows.length && quiet(`This is a part; ${name}.parquet has all ${total} rows.`),
  ];
}

function lossOf(episode) {
  if (episode.loss_turn) return episodeLink(episode.episode, episode.loss_turn, `turn ${episode.loss_turn}`);
  if (episode.first_lost_turn === 0) return "from the start";
  if (episode.outcome === "won" || episode.regret != null) return "";
  const known = [
    episode.last_winnable_turn != null && `after ${episode.last_winnable_turn}`,
    episode.first_lost_turn && `by ${episode.first_lost_turn}`,
  ];
  return tag(episode.first_lost_turn ? known.filter(Boolean).join(", ") : "unknown", "unknown");
}

function outcomeOf(episode) {
  return [tag(episode.outcome), episode.interrupted && [" ", tag("interrupted", "unknown")]];
}

const EPISODE_COLUMNS = [
  ["episode", "episode", (e) => episodeLink(e.episode)],
  ["floor", "floor", (e) => floorLink(e.floor_hash, e.floor)],
  ["agent", "agent"],
  ["condition", "condition"],
  ["outcome", "outcome", (e) => [outcomeOf(e), e.status === "diverged" && [" ", tag("diverged")]]],
  ["final HP", "final_hp"],
  ["turns", "turns"],
  ["lost at", "loss_turn", lossOf],
  ["regret", "regret", (e) => e.regret ?? (e.first_lost_turn === 0 ? "" : tag("unknown"))],
];
const FIRST_NUMERIC_COLUMN = 5;

function episodeList(episodes) {
  const view = { text: "", sort: "regret", descending: true, equal: {} };
  const holder = html("div", { id: "episodes" });
  const update = (change) => {
    Object.assign(view, change);
    const passes = (e) => Object.entries(view.equal).every(([key, wanted]) => !wanted || e[key] === wanted);
    const found = episodes.filter((e) => passes(e) && e.episode.toLowerCase().includes(view.text));
    const compare = (a, b) => (a == null) - (b == null) || ((a > b) - (a < b)) * (view.descending ? -1 : 1);
    found.sort((one, other) => compare(one[view.sort], other[view.sort]));
    const header = EPISODE_COLUMNS.map(([words, key]) => {
      const arrow = view.sort === key ? (view.descending ? " ▾" : " ▴") : "";
      return button(words + arrow, () => update({ sort: key, descending: view.sort !== key || !view.descending }));
    });
    const row = (e) => EPISODE_COLUMNS.map(([, key, draw]) => (draw ? draw(e) : e[key]));
    const numeric = header.map((_, column) => column >= FIRST_NUMERIC_COLUMN);
    holder.replaceChildren(
      quiet(`${found.length} of ${episodes.length}`),
      paged(found.length, (n) => table(header, numeric, found.slice(0, n).map(row))),
    );
  };
  const filter = (key) => {
    const values = [...new Set(episodes.map((e) => e[key]).filter(Boolean))].sort();
    const onchange = (event) => update({ equal: { ...view.equal, [key]: event.target.value } });
    const options = values.map((value) => html("option", { value }, value));
    return (
      values.length > 1 &&
      html("select", { onchange, "aria-label": key }, html("option", { value: "" }, `any ${key}`), options)
    );
  };
  const oninput = (event) => update({ text: event.target.value.toLowerCase() });
  const search = html("input", { type: "search", placeholder: "search ids", "aria-label": "search ids", oninput });
  update({});
  return card(
    "Episodes",
    html("div", { class: "controls" }, search, ["floor", "agent", "condition", "outcome", "status"].map(filter)),
    holder,
  );
}

function figure(run, name) {
  const src = `figures/${encodeURIComponent(name)}.svg`;
  return (
    run.figures.includes(name) &&
    card(null, html("a", { href: src }, html("img", { src, alt: name, class: name.endsWith(".values") && "chart" })))
  );
}

function counts(episodes) {
  const count = (test) => episodes.filter(test).length;
  return [
    ["episodes", episodes.length],
    ["won", `${count((e) => e.outcome === "won")} of ${count((e) => !e.interrupted)}`],
    ["with a loss point", count((e) => e.loss_turn)],
    ["unfinished", count((e) => e.outcome === "unfinished")],
    ["diverged", count((e) => e.status === "diverged")],
    ["interrupted, so not counted", count((e) => e.interrupted)],
  ];
}

function showOverview(run) {
  show(
    html("h1", {}, "Overview"),
    facts([["floors", run.floors.length], ...counts(run.episodes)]),
    card("Floors", analysisTable(run, "floors")),
    episodeList(run.episodes),
    card("Summary", analysisTable(run, "summary")),
    html(
      "div",
      { class: "row" },
      ["win_rates", "comparisons", "mistakes_by_cause"].map((name) => figure(run, name)),
    ),
  );
}

function showFloor(run, floor) {
  const episodes = run.episodes.filter((episode) => episode.floor_hash === floor.floor_hash);
  const section = (heading, name) =>
    run.tables[name].floors && card(heading, analysisTable(run, name, floor.floor_hash));
  show(
    html("h1", {}, floor.floor),
    facts([
      ["optimum", worth(floor.optimum, floor.upper_bound, "no win")],
      ["winning sets", floor.winning_sets ?? tag("unknown")],
      ...counts(episodes),
    ]),
    html(
      "div",
      { class: "row figures" },
      ["route", "losses", "values"].map((kind) => figure(run, `${floor.file}.${kind}`)),
    ),
    episodeList(episodes),
    Object.entries(run.headings).map(([name, heading]) => section(heading, name)),
  );
}
