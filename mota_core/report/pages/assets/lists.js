// The lists of episodes, changes and problems.

const isLost = (episode) => episode.first_lost_turn != null;
const LONG_LIST = 100; // the first rows of a table that has a page to itself
const episodeColumn = (name, field, draw, numeric = false) => {
  const heading = name[0].toUpperCase() + name.slice(1);
  return { name, heading, meaning: GLOSSARY.Values[name], key: (e) => e[field], draw, numeric };
};
const episodeColumns = () => [
  episodeColumn("episode", "episode", (e) => episodeLink(e.episode)),
  episodeColumn("floor", "floor", (e) => floorLink(e.floor_hash, e.floor)),
  episodeColumn("agent", "agent"),
  episodeColumn("condition", "condition"),
  episodeColumn("outcome", "outcome", (e) => [outcomeOf(e), e.status === "diverged" && [" ", tag("diverged")]]),
  episodeColumn("final HP", "final_hp", null, true),
  episodeColumn("turns", "turns", null, true),
  episodeColumn("lost at", "first_lost_turn", (e) => lossOf(e) || null, true),
  episodeColumn("regret", "regret", (e) => e.regret ?? (e.first_lost_turn === 0 ? null : tag("unknown")), true),
];
// Outcomes that are offered beside the episodes' own.
const WIDER_OUTCOMES = new Map([
  ["lost", isLost],
  ["not won", (episode) => episode.outcome !== "won" && !episode.interrupted],
]);
const FILTERS = ["floor", "agent", "condition", "outcome", "status"];

function passesFilters(episode, wanted) {
  const fits = (field) => {
    const value = wanted.get(field);
    if (field === "outcome" && WIDER_OUTCOMES.has(value)) return WIDER_OUTCOMES.get(value)(episode);
    return !value || episode[field] === value;
  };
  return FILTERS.every(fits) && episode.episode.toLowerCase().includes((wanted.get("search") ?? "").trim().toLowerCase());
}

function episodeList(episodes, firstRows) {
  if (!episodes.length) return quiet("There are no episodes.");
  const columns = episodeColumns().filter(({ name }) => name !== "condition" || episodes.some((e) => e.condition));
  const [list, setRows] = sortableTable("episodes", columns, [], "-regret", firstRows);
  const count = html("span", { class: "quiet", role: "status" });
  const update = () => {
    const wanted = settings();
    const found = episodes.filter((episode) => passesFilters(episode, wanted));
    count.textContent = `${found.length} of ${episodes.length}`;
    setRows(found);
  };
  const keep = (name) => (event) => {
    keepSetting(name, event.target.value);
    update();
  };
  const filter = (field) => {
    const chosen = settings().get(field);
    const own = [...new Set(episodes.map((episode) => episode[field]))].sort(textOrder);
    const values = [...new Set([...(field === "outcome" ? WIDER_OUTCOMES.keys() : []), ...own, chosen])].filter(Boolean);
    const options = values.map((value) => html("option", { value, selected: value === chosen }, value));
    const any = html("option", { value: "" }, `any ${field}`);
    return (chosen || values.length > 1) && html("select", { onchange: keep(field), "aria-label": field }, any, options);
  };
  const search = html("input", {
    type: "search",
    placeholder: "search ids",
    "aria-label": "search ids",
    value: settings().get("search"),
    oninput: keep("search"),
  });
  update();
  return [html("div", { class: "controls" }, search, FILTERS.map(filter).filter(Boolean), count), list];
}

// `id` names the episodes that one row of a table counts. Without it, all are listed.
function showEpisodeList(run, id) {
  if (!id) return show(html("h1", {}, "Episodes"), card(null, episodeList(run.episodes, LONG_LIST)));
  if (!Object.hasOwn(run.selections, id)) return show(html("h1", {}, "Not in this run"), quiet("No episode fits."));
  const { title, about, episodes } = run.selections[id];
  show(
    html("h1", {}, `Episodes: ${title[0].toLowerCase()}${title.slice(1)}`),
    facts(about),
    card(null, episodeList(episodes.map((index) => run.episodes[index]), LONG_LIST)),
  );
}

function showChanges(run) {
  const { changes, turn_changes: turns } = run.tables;
  const sentences = run.conclusions.map((text) => html("li", {}, text));
  const nothing = changes.total + turns.total ? "None moved." : "Nothing changed, or there was no run before.";
  const details = html("div", {});
  const showTurns = (wanted) => details.replaceChildren(html("div", {}, wanted && analysisTable(run, "turn_changes", { firstRows: LONG_LIST })));
  const filter = checkbox("turns", `Show all ${turns.total}`, showTurns);
  show(
    html("h1", {}, "Changes since the run before"),
    card("Conclusions", sentences.length ? html("ol", { id: "conclusions" }, sentences) : quiet(nothing)),
    changes.total > 0 && card("Floors and episodes", analysisTable(run, "changes", { firstRows: LONG_LIST })),
    turns.total > 0 && card("Turns", filter, details),
  );
}

function showProblems(run) {
  show(html("h1", {}, "Inputs that were rejected or are suspect"), card(null, analysisTable(run, "problems", { firstRows: LONG_LIST })));
}
