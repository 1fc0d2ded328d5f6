// A turn in words: who moved, what it cost, and the options. Nothing is called best or a mistake without proof.

const ACTORS = {
  agent: "The agent chose",
  assist: "The engine played",
  override: "The engine overrode the agent with",
  fallback: "The fallback chose",
  plan: "The agent's plan chose",
  resumed: "The resumed run had played",
};
const isProvenDrop = (turn) => turn.value_before != null && turn.value_after_max < turn.value_before;
const isOpenValue = (value, most) => most > (value ?? 0);
const describeMove = (floor, move) => `${move.target}${move.choice ? `: ${move.choice}` : ""} ${place(move, floor)}`;
const valueChange = (turn) => [
  worth(turn.value_before, turn.value_before_max),
  " → ",
  worth(turn.value_after, turn.value_after_max),
];

// The options from best to worst, and the best one if any is known to win. `first` leads among equals.
function rankOptions(options, first) {
  const short = (option) => option.hp_short ?? Number.MAX_SAFE_INTEGER;
  const leads = (option) => Number(Boolean(first) && sameAction(option, first));
  const ranked = options.toSorted(
    (one, other) =>
      (other.value ?? 0) - (one.value ?? 0) ||
      other.value_max - one.value_max ||
      short(one) - short(other) ||
      leads(other) - leads(one) ||
      one.cost - other.cost,
  );
  const best = ranked[0]?.value ? ranked[0] : null;
  return {
    options: ranked,
    best,
    isProven: Boolean(best) && ranked.every((o) => o === best || o.value_max <= best.value),
  };
}

function optionWorth(option, hp) {
  if (option.cost >= hp) return tag("lethal", "lost");
  return [worth(option.value, option.value_max), option.hp_short > 0 && [" ", shortTag(option.hp_short)]];
}

const shortTag = (amount) => html("span", { class: "short" }, `${amount} HP short`);

function optionTable(floor, { turn, options, best, isProven, hp }) {
  const isBest = (option) => option === best || (best && option.value === best.value && best.value_max === best.value);
  const rows = options.map((option) => [
    [
      describeMove(floor, option),
      sameAction(option, turn) && [" ", tag("played")],
      isBest(option) && [" ", tag(isProven ? "★ best" : "☆ best known", "best")],
    ],
    option.cost,
    optionWorth(option, hp),
  ]);
  const marked = (index) => sameAction(options[index], turn) && "chosen";
  return table(["option", "HP cost", "value after"], [false, true, true], rows, marked);
}

function shortfallWords({ hp_short_before: before, hp_short_after: after, short_of: lacking }) {
  if (after > 0 && before > 0 && after !== before) return ` The shortfall goes from ${before} to ${after} HP.`;
  if (after > 0) return ` The hero is ${after} HP short.`;
  return lacking && lacking !== "hp" ? " No amount of HP would win it now." : "";
}

function deathWords(floor, turn, hp) {
  const cause = turn.explanation ?? `The ${describeMove(floor, turn)} takes all the ${hp} HP that were left.`;
  return [html("b", {}, "The hero dies here. "), cause, turn.value_before_max === 0 && " The game was already lost."];
}

function effectWords(turn) {
  if (turn.value_before_max === 0) return ["The game was already lost.", shortfallWords(turn)];
  if (turn.explanation) return turn.explanation;
  if (isProvenDrop(turn)) return ["That lowers the value: ", valueChange(turn), ".", shortfallWords(turn)];
  if (turn.value_after === turn.value_before_max) return `The value stays at ${turn.value_after}.`;
  const fall = turn.value_after ? turn.value_before - turn.value_after : 0;
  const estimate = fall > 0 && ` The best route known is ${fall} HP worse after it, which is an estimate and no proof.`;
  return [valueChange(turn), ". Whether this turn gave anything up is unknown.", estimate, shortfallWords(turn)];
}

function ownChoiceWords(floor, turn) {
  const own = { target: turn.own_target, level: turn.own_level, x: turn.own_x, y: turn.own_y };
  const value = turn.own_value_max == null ? "not legal" : worth(turn.own_value, turn.own_value_max);
  return [`The agent wanted ${describeMove(floor, own)}: `, value];
}

const dropKind = (turn) => (isFatal(turn) ? "fatal" : !isProvenDrop(turn) ? "" : turn.value_after_max ? "costly" : "fatal");
const severityTag = (turn) =>
  tag(turn.severity ?? (turn.value_after_max ? "drop" : "blunder"), turn.value_after_max ? "played" : "lost");

function turnVerdict(floor, { turn, best, isProven, hp }) {
  const isDrop = isProvenDrop(turn);
  const stakes = turn.forced ? "Only one option still won." : turn.critical && "Some options won and some lost.";
  const better = isDrop &&
    best && [
      isProven ? "★ Best was " : "☆ Better was ",
      html("b", {}, describeMove(floor, best)),
      ", worth ",
      worth(best.value, best.value_max),
      ". ",
    ];
  const paragraphs = [
    [isDrop && [severityTag(turn), " "], `${ACTORS[turn.actor]} `, html("b", {}, describeMove(floor, turn)), "."],
    isFatal(turn) ? deathWords(floor, turn, hp) : effectWords(turn),
    (better || stakes) && [better, stakes],
    turn.own_target && ownChoiceWords(floor, turn),
  ];
  return html(
    "div",
    { class: `verdict ${dropKind(turn)}` },
    paragraphs.filter(Boolean).map((words) => html("p", {}, words)),
  );
}
