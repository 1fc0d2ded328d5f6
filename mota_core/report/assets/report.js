// Loads data on demand, and shows the page that the address names.

const loading = new Map();
const arrivals = new Map();
const receive = (name, value) => arrivals.get(name)(value);
const records = (columns, rows) =>
  rows.map((row) => Object.fromEntries(columns.map((name, column) => [name, row[column]])));
let keys = new Map();

function load(name) {
  if (!loading.has(name)) {
    loading.set(
      name,
      new Promise((resolve, reject) => {
        arrivals.set(name, resolve);
        const onerror = () => reject(new Error(`data/${name}.js is missing. Keep the report's folder whole.`));
        document.head.append(html("script", { src: `data/${name}.js`, charset: "utf-8", onerror }));
      }),
    );
  }
  return loading.get(name);
}

const theRun = load("overview").then((overview) => {
  const episodes = records(overview.episodes.columns, overview.episodes.rows);
  const link = (name) =>
    html("a", { href: `#/${name}` }, `${name[0].toUpperCase()}${name.slice(1)} (${overview.tables[name].total})`);
  document
    .querySelector("header")
    .append(html("b", {}, "mota-core"), html("a", { href: "#/" }, "Overview"), link("changes"), link("problems"));
  return { ...overview, episodes, byId: new Map(episodes.map((episode) => [episode.episode, episode])) };
});

async function route() {
  const run = await theRun;
  const [, page, id, turn] = location.hash.split("/").map(decodeURIComponent);
  const floor = run.floors.find((candidate) => candidate.floor_hash === id);
  if (page === "episode" && run.byId.has(id)) return openEpisode(run, run.byId.get(id), turn);
  keys = new Map();
  if (page === "floor" && floor) showFloor(run, floor);
  else if (page === "changes")
    show(html("h1", {}, "Changes since the run before"), card(null, analysisTable(run, page)));
  else if (page === "problems")
    show(html("h1", {}, "Inputs that were rejected or are suspect"), card(null, analysisTable(run, page)));
  else if (page) show(html("h1", {}, "Not in this run"), quiet(`There is no ${page} ${id ?? ""}.`));
  else showOverview(run);
}

const navigate = () =>
  route().catch((error) => show(html("h1", {}, "This page cannot be shown"), quiet(error.message)));
const pageOf = (address) => new URL(address).hash.split("/").slice(0, 3).join("/");
addEventListener("hashchange", ({ oldURL, newURL }) =>
  navigate().then(() => pageOf(oldURL) === pageOf(newURL) || scrollTo(0, 0)),
);
onKeys((key) => keys.get(key));
navigate();
