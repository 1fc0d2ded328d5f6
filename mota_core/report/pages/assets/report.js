// Loads data on demand, and shows the page that the address names.

const loading = new Map();
const arrivals = new Map();
const receive = (name, value) => arrivals.get(name)(value);
const records = (columns, rows) =>
  rows.map((row) => Object.fromEntries(columns.map((name, column) => [name, row[column]])));
const noAction = () => null;
let actionForKey = noAction;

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
  const link = (page, words) => html("a", { href: `#/${page}` }, words);
  document
    .querySelector("header")
    .append(
      html("b", {}, "mota-core"),
      link("", "Overview"),
      link("episodes", "Episodes"),
      link("changes", `Changes (${overview.conclusions.length})`),
      link("problems", `Problems (${overview.tables.problems.total})`),
      link("help", "Help"),
    );
  return {
    ...overview,
    episodes,
    byId: new Map(episodes.map((episode) => [episode.episode, episode])),
    byHash: new Map(overview.floors.map((floor) => [floor.floor_hash, floor])),
  };
});

const pathOf = (hash) => hash.split("?")[0].split("/");

async function route() {
  const run = await theRun;
  const [, page, id, ...rest] = pathOf(location.hash).map(decodeURIComponent);
  if (page === "episode" && run.byId.has(id)) return openEpisode(run, run.byId.get(id), ...rest);
  actionForKey = noAction;
  if (page === "floor" && run.byHash.has(id)) showFloor(run, run.byHash.get(id));
  else if (page === "episodes") showEpisodeList(run, id);
  else if (page === "changes") showChanges(run);
  else if (page === "problems") showProblems(run);
  else if (page === "help") showHelp(id);
  else if (page) show(html("h1", {}, "Not in this run"), quiet(`There is no ${page} ${id ?? ""}.`));
  else showOverview(run);
}

async function navigate(isNewPage) {
  await route().catch((error) => show(html("h1", {}, "This page cannot be shown"), quiet(error.message)));
  const heading = document.querySelector("h1");
  if (!isNewPage || !heading) return;
  document.title = `${heading.textContent} · mota-core`;
  scrollTo(0, history.state?.scroll ?? 0);
  const left = history.state?.link && linksLike(history.state.link)[history.state.place];
  const wanted = left || document.querySelector(".wanted");
  // The link that was followed is gone, and the keyboard goes on from here.
  if (wanted || document.activeElement === document.body) {
    (left || fill(wanted ?? heading, { tabindex: -1 }, [])).focus({ preventScroll: true });
  }
  if (!left) return wanted?.scrollIntoView({ block: "center" });
  // The figures above the link have no height until they are loaded.
  const { top } = history.state;
  await Promise.allSettled([...document.images].map((image) => image.decode()));
  if (left.isConnected) scrollBy(0, left.getBoundingClientRect().top - top);
}

const linksLike = (href) => [...document.querySelectorAll("main a")].filter((link) => link.href === href);

// So that Back returns to the link that was followed.
function rememberLink(link) {
  const place = linksLike(link.href).indexOf(link);
  history.replaceState({ scroll: scrollY, link: link.href, place, top: link.getBoundingClientRect().top }, "");
}

const pageOf = (address) => pathOf(new URL(address).hash).slice(0, 3).join("/");
addEventListener("hashchange", ({ oldURL, newURL }) => navigate(pageOf(oldURL) !== pageOf(newURL)));
addEventListener("click", ({ target }) => target.closest("a") && rememberLink(target.closest("a")));
onKeys((key) => actionForKey(key));
navigate(true);
