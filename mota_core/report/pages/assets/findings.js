// What the run found, in sentences, each group of them with the way to its table.

const SENTENCES_SHOWN = 6;
const LOSSES_NAMED = 3;

function findingList(heading, sentences, ...after) {
  const list = (some) => html("ul", {}, some.map((sentence) => html("li", {}, sentence)));
  const rest = sentences.slice(SENTENCES_SHOWN);
  const more = rest.length > 0 && html("details", {}, html("summary", {}, `${rest.length} more`), list(rest));
  return sentences.length > 0 && html("div", {}, html("h3", {}, heading), list(sentences.slice(0, SENTENCES_SHOWN)), more, after);
}

function lossFindings(run) {
  const data = run.tables.losses_by_target;
  const [count, floor, target, example] = ["episodes", "floor", "target", "example"].map((field) =>
    textColumn(run, data, field),
  );
  return [...data.rows.keys()].slice(0, LOSSES_NAMED).map((row) => {
    const where = target.key(row) ? ["at the ", target.draw(row)] : target.draw(row);
    const games = count.key(row) === 1 ? " game on " : " games on ";
    return [count.draw(row), games, floor.draw(row), count.key(row) === 1 ? " was lost " : " were lost ", where, " (", example.draw(row), ")."];
  });
}

function findingsCard(run) {
  const { wins, comparisons, failures } = run.findings;
  const uncompared = run.episodes.length > 1 && "None was tested. Name a key with --compare, such as agent or condition.";
  const changes = html("a", { href: "#/changes" }, "All changes");
  const element = card(
    "Findings",
    findingList("Who wins", wins.length ? wins : ["No game counts yet."]),
    findingList("Which differences hold", comparisons.length ? comparisons : [uncompared].filter(Boolean)),
    findingList("What loses games", [...failures, ...lossFindings(run)]),
    findingList("What moved since the run before", run.conclusions, changes),
  );
  element.id = "findings";
  return element;
}

// Says which version of a floor this is, if the run has several of one name.
function versionNotice(run, key) {
  const floor = run.byHash.get(key);
  const versions = run.floors.filter(({ name }) => name === floor.name);
  const current = versions.find((one) => one.floor === `${one.name} (current)`);
  const links = versions.filter((one) => one !== floor).map((one, n) => [n > 0 && ", ", floorLink(one.floor_hash, one.floor)]);
  const which = !current
    ? `Several floors are named ${floor.name}.`
    : floor === current
      ? `This is the current version, from ${floor.source}.`
      : `This is the map that the logs hold, and ${current.source} differs from it. Its episodes were judged on this map.`;
  return links.length > 0 && notice([which, " See also ", links, "."]);
}
