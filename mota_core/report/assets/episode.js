// One episode. Position `index` shows the state before that turn; the last position is the end of the game.

const HERO_LABELS = ["HP", "ATK", "DEF", "MDEF", "gold", "EXP", "yellow keys", "blue keys", "red keys", "green keys"];
const HERO_FIELDS = ["hp", "atk", "def", "mdef", "gold", "exp", "yellow", "blue", "red", "green"];
const ACTORS = {
  agent: "The agent chose",
  assist: "The engine played",
  override: "The engine overrode the agent with",
  fallback: "The fallback chose",
  plan: "The agent's plan chose",
  resumed: "The resumed run had played",
};
const isCostly = (turn) =>
  turn.value_before != null && (turn.value_after_max < turn.value_before || turn.value_after == null);
const sameAction = (one, other) => sameTile(one, other) && one.choice === other.choice;
const describe = (action) => `${action.target}${action.choice ? `: ${action.choice}` : ""} ${place(action)}`;

function standingAfter(floor, turns) {
  const done = new Set();
  for (const turn of turns) {
    done.add(
      floor.nodes.findIndex((node, index) => node.kind !== "shop" && !done.has(index) && sameAction(node, turn)),
    );
  }
  const isOpen = (node) => node.kind === "passage" && node.needs.every((other) => done.has(other));
  const gone = floor.nodes.filter((node, index) => node.leaves && (done.has(index) || isOpen(node)));
  const replaced = (node) => gone.some((other) => sameTile(node, other));
  return floor.nodes.filter((node) => !replaced(node));
}

function optionTable(turn, options, hp) {
  const best = Math.max(0, ...options.map((option) => option.value ?? 0));
  const isProven = options.every((option) => option.value_max <= best);
  const rows = options.map((option) => [
    describe(option),
    option.cost >= hp ? `${option.cost}, lethal` : option.cost,
    [turn.value_before === turn.value_before_max && `${turn.value_before} → `, worth(option.value, option.value_max)],
    option.value && html("span", { class: "bar", style: `width:${(70 * option.value) / best}px` }),
    [
      sameAction(option, turn) && [tag("played"), " "],
      option.value === best && tag(isProven ? "this was best" : "best known", "best"),
    ],
  ]);
  const marked = (index) => sameAction(options[index], turn) && "chosen";
  return html(
    "div",
    { class: "scroll", id: "options" },
    table(["option", "HP cost", "value", "", ""], [0, 1, 1].map(Boolean), rows, marked),
  );
}

function verdict(turn, options) {
  const kind = !isCostly(turn) ? "" : turn.value_after_max ? "costly" : "fatal";
  const change = [
    worth(turn.value_before, turn.value_before_max),
    " → ",
    worth(turn.value_after, turn.value_after_max),
  ];
  const stakes = turn.forced ? " Only one option still won." : turn.critical ? " Some options won and some lost." : "";
  const effect = !turn.value_before_max
    ? "The game was already lost."
    : kind
      ? [change, ". ", options[0]?.value && ["Best was ", html("b", {}, describe(options[0])), "."]]
      : turn.value_before === turn.value_before_max && turn.value_after === turn.value_before
        ? `The value stays at ${turn.value_after}.`
        : change;
  const own =
    turn.own_target &&
    html(
      "p",
      {},
      `The agent wanted ${turn.own_target} (${turn.own_x},${turn.own_y}): `,
      turn.own_value_max == null ? "not legal" : worth(turn.own_value, turn.own_value_max),
    );
  return html(
    "div",
    { class: `verdict ${kind}` },
    html("p", {}, `${ACTORS[turn.actor]} `, html("b", {}, describe(turn)), "."),
    html("p", {}, effect, stakes),
    own,
  );
}

function mapMarks(turn, options, level) {
  const here = options.filter(
    (option, index) => option.level === level && options.findIndex((o) => sameTile(o, option)) === index,
  );
  const label = (o) =>
    o.value
      ? drawLabel(o, o.value, "#0072b2")
      : o.value_max
        ? drawLabel(o, "?", "#e4e7ec", "#1d2330")
        : drawLabel(o, "lost", "#b84a00");
  return [
    turn?.level === level && turn.x != null && drawFrame(turn, "#e69f00", 2.5),
    turn?.value_before_max > 0 && here.map(label),
  ];
}

function mapCard(floor, turns, index, options, standing) {
  const [turn, before] = [turns[index], turns[index - 1]];
  const [level, x, y] = floor.start;
  const hero = turns.slice(0, index).findLast((t) => t.x != null && !standing.some((node) => sameTile(node, t))) ?? {
    level,
    x,
    y,
  };
  const holder = html("div");
  const draw = (shown) => {
    const over = [hero.level === shown && drawShape(hero, "hero"), mapMarks(turn, options, shown)];
    const levels = floor.terrain.map((_, n) =>
      html("option", { value: n, selected: n === shown }, floor.levelNames[n]),
    );
    const chooser = html(
      "select",
      { "aria-label": "level", onchange: (event) => draw(Number(event.target.value)) },
      levels,
    );
    holder.replaceChildren(
      html(
        "div",
        {},
        levels.length > 1 && html("div", { class: "controls" }, chooser),
        drawMap(floor, shown, standing, { over }),
      ),
    );
  };
  draw((turn ?? hero).level);
  const amounts = before ? HERO_FIELDS.map((field) => before[`${field}_after`]) : floor.hero;
  const matters = (column) => column < 3 || floor.hero[column] || turns.some((t) => t[`${HERO_FIELDS[column]}_after`]);
  return card(
    null,
    holder,
    facts(HERO_LABELS.map((name, column) => [name, amounts[column]]).filter((_, column) => matters(column))),
  );
}

// Returns what each key does.
function showEpisode(episode, optimum, floor, { turns, options: allOptions }, index) {
  const turn = turns[index];
  const goTo = (to) => location.replace(episodeUrl(episode.episode, turns[Math.max(0, to)]?.turn ?? "end"));
  const mistakes = [...turns.keys()].filter((other) => isCostly(turns[other]));
  const moves = [
    ["p", "« mistake", mistakes.findLast((other) => other < index)],
    ["ArrowLeft", "‹ turn", index > 0 ? index - 1 : undefined],
    ["ArrowRight", "turn ›", turn ? index + 1 : undefined],
    ["n", "mistake »", mistakes.find((other) => other > index)],
  ];
  const standing = standingAfter(floor, turns.slice(0, index));
  const options = allOptions
    .filter((option) => option.turn === turn?.turn)
    .map((option) => ({ ...option, target: floor.nodes.find((node) => sameAction(node, option)).target }))
    .sort(
      (one, other) => (other.value ?? 0) - (one.value ?? 0) || other.value_max - one.value_max || one.cost - other.cost,
    );
  const controls = html(
    "div",
    { class: "controls" },
    moves.map(([, words, to]) => button(words, () => goTo(to), to === undefined)),
    html(
      "span",
      { class: "quiet" },
      html("kbd", {}, "←"),
      " ",
      html("kbd", {}, "→"),
      " turns, ",
      html("kbd", {}, "p"),
      " ",
      html("kbd", {}, "n"),
      " mistakes",
    ),
    episodeLink(episode.episode, turn?.turn ?? "end", "link to this turn"),
  );
  const about = [
    episode.agent,
    episode.condition,
    episode.rules && `rules: ${episode.rules}`,
    episode.highest_floor && `reached ${episode.highest_floor}`,
    `${episode.final_hp} HP at the end`,
  ]
    .filter(Boolean)
    .join(" · ");
  const isBracketed = turns.some((t) => t.value_after && t.value_after < t.value_after_max);
  const hp = turns[index - 1]?.hp_after ?? floor.hero[0];
  show(
    html("h1", {}, episode.episode),
    quiet(
      outcomeOf(episode),
      " ",
      floorLink(episode.floor_hash, episode.floor),
      ` · ${about}`,
      episode.first_lost_turn != null && [" · lost: ", lossOf(episode)],
      episode.loss_reason && ` (${episode.loss_reason})`,
      episode.diverged_turn && [
        " · ",
        html("a", { href: "#/problems" }, tag(`diverged at turn ${episode.diverged_turn}`, "diverged")),
      ],
    ),
    html(
      "div",
      { class: "split" },
      mapCard(floor, turns, index, options, standing),
      html(
        "div",
        {},
        card(
          "What could still be won",
          turns.length > 0 && drawCurve(turns, optimum, index, goTo),
          isBracketed && quiet("The line is the best route known, so a step in it need not be a mistake."),
          controls,
        ),
        turn
          ? card(`Turn ${turn.turn} of ${turns.at(-1).turn}`, verdict(turn, options), optionTable(turn, options, hp))
          : card("The end", html("p", {}, outcomeOf(episode), ` with ${episode.final_hp} HP`)),
        turn?.reasoning && card("The agent's reasoning", html("blockquote", {}, turn.reasoning)),
      ),
    ),
  );
  const keys = new Map(moves.map(([key, , to]) => [key, () => to === undefined || goTo(to)]));
  return keys.set("Home", () => goTo(0)).set("End", () => goTo(turns.length));
}

async function openEpisode(run, episode, wanted) {
  const address = location.hash;
  const [floor, file] = await Promise.all([load(`floor-${episode.floor_hash}`), load(`episodes-${episode.file}`)]);
  if (address !== location.hash) return;
  const [, turnRows, optionRows] = file.find(([id]) => id === episode.episode);
  const play = {
    turns: records(run.turnColumns, turnRows),
    options: records(["turn", ...run.optionColumns], optionRows),
  };
  const index =
    wanted === "end"
      ? play.turns.length
      : Math.max(
          0,
          play.turns.findIndex(({ turn }) => turn === Number(wanted)),
        );
  keys = showEpisode(episode, run.floors.find((f) => f.floor_hash === episode.floor_hash).optimum, floor, play, index);
}
