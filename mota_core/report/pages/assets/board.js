// The maps of one turn: the level of the move, and any other level that holds the hero or the best move.

const HERO_LABELS = ["HP", "ATK", "DEF", "MDEF", "gold", "EXP", "yellow keys", "blue keys", "red keys", "green keys"];
const HERO_FIELDS = ["hp", "atk", "def", "mdef", "gold", "exp", "yellow", "blue", "red", "green"];
const markOf = (kind, ...drawings) => svg("g", { class: `mark-${kind}`, "pointer-events": "none" }, drawings);
const playedMark = (at) => markOf("played", drawFrame(at, "#e69f00", 2.5));
const heroMark = (at) => markOf("hero", drawShape(at, "hero"));

function bestMark(at, isProven = true) {
  const [fill, stroke] = isProven ? ["#00795a", "#fff"] : ["#fff", "#00795a"];
  const transform = `translate(${TILE * at.x - 5.5} ${TILE * at.y - 5.5}) scale(.6)`;
  const star = svg("use", { href: "#star", color: fill, stroke, "stroke-width": 1.6, transform });
  return markOf("best", drawFrame(at, "#00795a", 1.6, true), star);
}

const smallBestMark = (isProven) =>
  svg("g", { transform: "translate(3 4) scale(.85)" }, bestMark(LEGEND_TILE, isProven));

function valueMark(at, { value, value_max: most, hp_short: short }) {
  if (value) return markOf("value", drawLabel(at, value < most ? `≥${value}` : value, "#0072b2"));
  if (most) return markOf("value", drawLabel(at, "?", "#e4e7ec", "#1d2330"));
  return markOf("value", drawLabel(at, short ? `−${short}` : "lost", "#b84a00"));
}

// A tile with several options shows the value of the one that was played, or else of its best.
function turnMarks({ turn, options, best, isProven, position, killer }, level) {
  const played = options.filter((option) => sameAction(option, turn));
  const here = [...played, ...options].filter((option) => option.level === level && option.x != null);
  const shown = here.filter((option, index) => here.findIndex((other) => sameTile(other, option)) === index);
  return [
    position.hero.level === level && heroMark(position.hero),
    turn?.level === level && turn.x != null && playedMark(turn),
    killer?.level === level && markOf("killer", drawFrame(killer, "#b84a00", 2.5), drawLabel(killer, "killer", "#b84a00")),
    best?.level === level && bestMark(best, isProven),
    shown.map((option) => valueMark(option, option)),
  ];
}

// So that a tile's tooltip has the value of each of its options, where the map has room for only one.
function withOptionValue(node, options) {
  const option = options.find((one) => sameAction(one, node) && one.target === node.target);
  if (!option) return node;
  const value = html("span", {}, worth(option.value, option.value_max)).textContent;
  const words = `${value}${option.hp_short ? `, ${option.hp_short} HP short` : ""}`;
  return { ...node, details: `${node.details} → ${words}`.trim() };
}

function marksLegend({ options, best, isProven }) {
  const label = (words, fill, ink) =>
    svg("g", { transform: "translate(-9.6 -27) scale(1.8)" }, drawLabel(LEGEND_TILE, words, fill, ink));
  return [
    options.length > 0 && [playedMark(LEGEND_TILE), "played"],
    best && [smallBestMark(isProven), isProven ? "best move" : "best move known"],
    best && [label("n", "#0072b2"), "value after the move"],
    options.some((o) => o.hp_short) && [label("−n", "#b84a00"), "lost, n HP short"],
    options.some((o) => !o.value && o.value_max) && [label("?", "#e4e7ec", "#1d2330"), "unknown"],
  ].filter(Boolean);
}

function heroFacts(floor, turns, index) {
  const after = (count) => (count ? HERO_FIELDS.map((field) => turns[count - 1][`${field}_after`]) : floor.hero);
  const amounts = isFatal(turns[index - 1]) ? [0, ...after(index - 1).slice(1)] : after(index);
  const matters = (column) => column < 3 || floor.hero[column] || turns.some((t) => t[`${HERO_FIELDS[column]}_after`]);
  return facts(HERO_LABELS.map((name, column) => [name, amounts[column]]).filter((_, column) => matters(column)));
}

function boardPanel(floor, turns) {
  let now;
  const body = html("div");
  const levels = floor.levelNames.map((name, value) => html("option", { value }, name));
  const chooser = html("select", { "aria-label": "level", onchange: () => draw() }, levels);
  function draw() {
    const { hero } = now.position;
    const standing = now.position.standing.map((node) => withOptionValue(node, now.options));
    const shown = [...new Set([Number(chooser.value), now.turn?.level, now.best?.level, hero.level])].filter(
      (level) => floor.terrain[level],
    );
    const [main, ...others] = shown.map((level) => drawMap(floor, level, standing, { over: turnMarks(now, level) }));
    const visible = standing.filter((node) => shown.includes(node.level));
    body.replaceChildren(
      main,
      html("div", { class: "other-levels" }, others),
      heroFacts(floor, turns, now.index),
      mapLegend(floor, visible, marksLegend(now)),
    );
  }
  return {
    element: html("section", { class: "card", id: "board" }, levels.length > 1 && chooser, body),
    update(moment) {
      now = moment;
      chooser.value = (now.turn?.x == null ? (now.killer ?? now.position.hero) : now.turn).level;
      draw();
    },
  };
}
