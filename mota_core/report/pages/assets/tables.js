// Draws the tables that the run wrote as text, and leads from their rows to floors and episodes.

const COLUMN_KINDS = new Map([
  ["target", "action"],
  ["best_target", "action"],
  ["agent", "label"],
  ["explanation", "sentence"],
  ["earlier_drops", "sentence"],
  ["message", "sentence"],
]);
const LOST_WITHOUT_TARGET = { start: "from the start, where no agent could win", unknown: "at a turn that is unknown" };
const selectionLink = (run, id, words) =>
  Object.hasOwn(run.selections, id) ? html("a", { href: `#/episodes/${id}` }, words) : words;

const isCode = (field, words) => ["cause", "principle"].includes(field) && Object.hasOwn(CODE_MEANINGS, words);

function valueTag(words) {
  if (/^(lost|no win)$/.test(words)) return tag(words, "lost");
  return /^unknown|^\d+ to /.test(words) ? tag(words, "unknown") : words;
}

// The rows of these columns are indices into the table's rows.
function textColumn(run, { fields, headings, meanings, numeric, rows, floors, selections }, name) {
  const [position, turn, lostAt] = [name, "turn", "lost_at"].map((field) => fields.indexOf(field));
  const isNumeric = numeric[position];
  const draw = (index) => {
    const words = rows[index][position];
    if (name === "floor" && floors?.[index]) return floorLink(floors[index], words);
    if (Object.hasOwn(selections, name)) return selectionLink(run, selections[name][index], words);
    if (["episode", "example"].includes(name) && run.byId.has(words)) {
      const at = rows[index][turn];
      return episodeLink(words, at, name === "episode" ? words : at ? `see turn\u00a0${at}` : "open");
    }
    if (name === "target" && !words && lostAt >= 0) return LOST_WITHOUT_TARGET[rows[index][lostAt]];
    if (isCode(name, words)) return html("abbr", { title: CODE_MEANINGS[words] }, words);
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
  return { name, heading: headings[position], meaning: meanings[position], numeric: isNumeric, kind: COLUMN_KINDS.get(name), draw, key };
}

// The meanings of a table's columns, and of the causes and principles in it.
function tableTerms(columns, rows) {
  const codes = columns.flatMap(({ name, key }) => [...new Set(rows.map(key))].filter((words) => isCode(name, words)).sort());
  const terms = [
    ...columns.filter(({ meaning }) => meaning).map(({ heading, meaning }) => [heading, meaning]),
    ...codes.map((code) => [code, CODE_MEANINGS[code]]),
  ];
  const entries = terms.map(([term, meaning]) => [html("dt", {}, term), html("dd", {}, meaning)]);
  return html("details", {}, html("summary", {}, "What these mean"), html("dl", { class: "glossary" }, entries));
}

// `floor` picks one floor's rows, and `none` is said if there are none. With `main`, only those columns and the
// user's own keys are shown at first.
function analysisTable(run, name, { floor, main, without = [], sort, firstRows, none = "None." } = {}) {
  const data = run.tables[name];
  const indices = [...data.rows.keys()].filter((index) => !floor || data.floors[index] === floor);
  if (!indices.length) return quiet(none);
  const isUseful = (field) => {
    const position = data.fields.indexOf(field);
    if (position < 0 || without.includes(field) || (floor && field === "floor")) return false;
    return ["critical", "forced", "target"].includes(field) || indices.some((index) => data.rows[index][position]);
  };
  const groupKeys = data.fields.filter((_, position) => !data.meanings[position]);
  const [few, all] = [[], data.fields].map((rest) => [...new Set([...groupKeys, ...(main ?? data.fields), ...rest])].filter(isUseful));
  const [holder, terms] = [html("div"), html("div")];
  const draw = (showsAll) => {
    const columns = (showsAll ? all : few).map((field) => textColumn(run, data, field));
    holder.replaceChildren(sortableTable(name, columns, indices, sort, firstRows)[0]);
    terms.replaceChildren(tableTerms(columns, indices));
  };
  const chooser = checkbox(`${name}.columns`, `Show all ${all.length} columns`, draw);
  const total = floor ? data.totals[floor] : data.total;
  return [
    total > indices.length &&
      notice(`Only ${indices.length} of ${total} rows are here, and only they are sorted. ${data.file} has all.`),
    holder,
    html("div", { class: "table-notes" }, all.length > few.length && chooser, terms),
  ];
}

// Its state is kept in the address. `apply` gets it at once, and after each change.
function checkbox(setting, words, apply) {
  const checked = Boolean(settings().get(setting));
  const onchange = ({ target }) => {
    keepSetting(setting, target.checked ? "shown" : "");
    apply(target.checked);
  };
  apply(checked);
  return html("label", {}, html("input", { type: "checkbox", checked, onchange }), ` ${words}`);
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
