// Draws the tables that the run wrote as text, and leads from their rows to floors and episodes.

const COLUMN_KINDS = new Map([
  ["target", "action"],
  ["best target", "action"],
  ["agent", "label"],
  ["explanation", "sentence"],
  ["earlier drops", "sentence"],
  ["message", "sentence"],
]);
const LOST_WITHOUT_TARGET = { start: "lost from the start", unknown: "at a turn that is unknown" };
const selectionLink = (run, id, words) =>
  Object.hasOwn(run.selections, id) ? html("a", { href: `#/episodes/${id}` }, words) : words;

function valueTag(words) {
  if (/^(lost|no win)$/.test(words)) return tag(words, "lost");
  return /^unknown| to /.test(words) ? tag(words, "unknown") : words;
}

// The rows of these columns are indices into the table's rows.
function textColumn(run, { columns, numeric, rows, floors, selections }, name) {
  const [position, turn, lostAt] = [name, "turn", "lost at"].map((heading) => columns.indexOf(heading));
  const isNumeric = numeric[position];
  const draw = (index) => {
    const words = rows[index][position];
    if (name === "floor" && floors?.[index]) return floorLink(floors[index], words);
    if (Object.hasOwn(selections, name)) return selectionLink(run, selections[name][index], words);
    if (["episode", "example"].includes(name) && run.byId.has(words)) {
      const at = rows[index][turn];
      return episodeLink(words, at, name === "episode" ? words : at ? `turn\u00a0${at}` : "open");
    }
    if (name === "target" && !words && lostAt >= 0) return LOST_WITHOUT_TARGET[rows[index][lostAt]];
    if (words === "?") return tag("unknown");
    if (["critical", "forced"].includes(name) && !words && run.byHash.get(floors?.[index])?.unsettled) {
      return tag("unknown");
    }
    return (isNumeric ? valueTag(words) : words) || null;
  };
  const key = (index) => {
    const words = rows[index][position];
    if (isNumeric) return numberIn(words);
    return words.trim() === "" || words === "?" ? null : Number.isFinite(Number(words)) ? Number(words) : words;
  };
  return { name, numeric: isNumeric, kind: COLUMN_KINDS.get(name), draw, key };
}

// `floor` picks one floor's rows. `first` and `without` name columns, and `none` is said if there are no rows.
function analysisTable(run, name, { floor, first = [], without = [], sort, none = "None." } = {}) {
  const data = run.tables[name];
  const indices = [...data.rows.keys()].filter((index) => !floor || data.floors[index] === floor);
  if (!indices.length) return quiet(none);
  const isUseful = (heading) => {
    const position = data.columns.indexOf(heading);
    if (position < 0 || without.includes(heading) || (floor && heading === "floor")) return false;
    return first.includes(heading) || indices.some((index) => data.rows[index][position]);
  };
  const columns = [...new Set([...first, ...data.columns])].filter(isUseful).map((c) => textColumn(run, data, c));
  const total = floor ? data.totals[floor] : data.total;
  return [
    total > indices.length &&
      notice(`Only ${indices.length} of ${total} rows are here, and only they are sorted. ${data.file} has all.`),
    sortableTable(name, columns, indices, sort)[0],
  ];
}

function gridTable(run) {
  const { columns, rows, selections } = run.tables.grid;
  const agents = { name: columns[0], key: (index) => rows[index][0] };
  const floors = columns.slice(1).map((floor, place) => ({
    name: `${floor} (${rows[0][place + 1].replace("—", "unknown")})`,
    numeric: true,
    key: (index) => numberIn(rows[index][place + 1]),
    draw: (index) => selectionLink(run, selections[index][place + 1], rows[index][place + 1]),
  }));
  return sortableTable("grid", [agents, ...floors], [...rows.keys()].slice(1))[0];
}
