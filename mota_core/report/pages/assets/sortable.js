// A long table that sorts by any column. Its sort and its length are kept in the address, so that Back returns to them.
// It never scrolls up and down by itself, since that would trap a swipe or the wheel. It starts short instead.

const FIRST_ROWS = 10;
const settings = () => new URLSearchParams(location.hash.split("?")[1]);

function keepSetting(name, value) {
  const all = settings();
  if (value) all.set(name, value);
  else all.delete(name);
  history.replaceState(history.state, "", `${location.hash.split("?")[0] || "#/"}${all.size ? `?${all}` : ""}`);
}

// A bracket sorts by its lower end, "3/4" by its share and "lost" as 0. Whatever is unknown is null.
function numberIn(text) {
  if (/^(lost|no win)$/.test(text)) return 0;
  if (text.startsWith("<")) return Number(text.slice(1)) / 2;
  const share = /^(\d+)\/(\d+)/.exec(text);
  const number = share ? share[1] / share[2] : parseFloat(text.replace("−", "-"));
  return Number.isNaN(number) ? null : number;
}

const textOrder = new Intl.Collator("en", { numeric: true }).compare;

// Numbers come before text, and blanks come last in both directions.
function compareKeys(one, other, direction) {
  if (one == null || other == null) return (one == null) - (other == null);
  const [isText, isOtherText] = [typeof one === "string", typeof other === "string"];
  return isText - isOtherText || direction * (isText ? textOrder(one, other) : one - other);
}

// A column has a `name`, and `key(row)` to sort by. It may have a `heading`, a `meaning`, `draw(row)`, `numeric`
// and a CSS class `kind`.
// A sort is a column's name after "+" or "-". Returns the element, and a function that gives it other rows.
function sortableTable(id, columns, rows, firstSort = "", firstRows = FIRST_ROWS) {
  let sort = settings().get(`${id}.sort`) ?? firstSort;
  let length = Math.max(firstRows, Number(settings().get(`${id}.rows`)) || 0);
  let sorted;
  const classOf = (column) => (column.numeric ? "number" : column.kind);
  const headingOf = (column) => column.heading ?? column.name;
  const drawRow = (row) =>
    html(
      "tr",
      {},
      columns.map((c) =>
        html("td", { class: classOf(c), "data-label": headingOf(c), "data-name": c.name }, (c.draw ?? c.key)(row) ?? null),
      ),
    );
  const sortBy = ({ name, numeric }) => {
    const [first, second] = numeric ? "-+" : "+-";
    sort = (sort === first + name ? second : first) + name;
    keepSetting(`${id}.sort`, sort);
    setRows(rows);
  };
  const headers = columns.map((c) => html("th", { class: classOf(c), title: c.meaning }, button(headingOf(c), () => sortBy(c))));
  const body = html("tbody");
  const scroller = html("div", { class: "wide" }, html("table", {}, html("thead", {}, html("tr", {}, headers)), body));
  const count = html("span", { class: "quiet" });
  const more = button("Show more", () => {
    const [firstNew, hadFocus] = [body.rows.length, document.activeElement === more];
    keepSetting(`${id}.rows`, (length *= 5));
    extend();
    if (hadFocus && more.hidden) fill(body.rows[firstNew], { tabindex: -1 }, []).focus({ preventScroll: true });
  });
  const foot = html("div", { class: "controls" }, more, count);

  function extend() {
    for (const row of sorted.slice(body.rows.length, length)) body.append(drawRow(row));
    more.hidden = length >= sorted.length;
    count.textContent = sorted.length ? `${more.hidden ? "" : `${length} of `}${sorted.length} rows` : "Nothing matches.";
    foot.hidden = sorted.length > 0 && sorted.length <= firstRows;
    scroller.hidden = !sorted.length;
  }

  function setRows(others) {
    rows = others;
    const column = columns.find(({ name }) => name === sort.slice(1));
    const [direction, words] = sort[0] === "-" ? [-1, "descending"] : [1, "ascending"];
    headers.forEach((header, index) => header.setAttribute("aria-sort", columns[index] === column ? words : "none"));
    const keyed = rows.map((row) => [column?.key(row), row]);
    sorted = keyed.sort(([one], [other]) => compareKeys(one, other, direction)).map(([, row]) => row);
    body.replaceChildren();
    extend();
  }

  setRows(rows);
  return [html("div", { id, class: "sortable" }, scroller, foot), setRows];
}
