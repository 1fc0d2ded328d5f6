// What the report's words mean.

const GLOSSARY = {
  Values: {
    value: "The highest final HP with which the game can still be won. It never rises. With no win left, it is lost.",
    optimum: "The value at the start of a floor.",
    regret: "The value that a turn gives up. An episode's regret is the optimum minus the value at its end.",
    shortfall:
      "The least extra HP with which a lost game could be won; HP short in tables. There is none if the hero is dead, " +
      "or lacks something that HP cannot replace, such as a key.",
    bracket:
      "Where the search budget runs out, a value is given as 40 to 68: a win with 40 HP was found, and none can " +
      `keep more than 68. If no win was found it is unknown, which does not mean lost. ${RAISE_BUDGET}`,
    "winning sets": "How many different sets of monsters and doors a player who takes every pickup can win with.",
  },
  Episodes: {
    lost: "It is proven that no win is left, whether the hero then died, got stuck or gave up.",
    "loss point": "The turn before which a win existed, and after which none does.",
    stuck: "The hero is alive, but has no action that it would survive.",
    unfinished: "The episode ended while the hero could still act. It may or may not have been lost by then.",
    "not won": "Every episode that counts as a failure: the lost ones, and those given up before a loss was proven.",
    interrupted: "The run was cut off from outside before the game had ended. Win rates leave it out.",
    diverged: "The log disagrees with today's rules. The episode counts as far as it replays.",
  },
  Turns: {
    critical: "Some actions keep a win, and some lose.",
    forced: "Exactly one of several actions keeps a win.",
    assist: "A move that the engine made for the agent, such as a pickup. It is never counted as the agent's error.",
    override: "The engine replaced the agent's choice with another.",
    mistake: "A turn with a regret above 0. It is an error if the agent chose it among several options.",
    trap: "A move that costs the least HP of its kind, and loses. Of the episodes that met it, those that took it fell.",
  },
  "Causes of a mistake": {
    lethal: "The move killed the hero.",
    "wrong purchase": "Another offer at the shop, or buying nothing yet, was better.",
    "too early": "Every best line takes the same target, but later.",
    needless: "Some best line does without this target.",
  },
  Severities: {
    blunder: "It loses the game.",
    mistake: "It costs a tenth of the value or more.",
    inaccuracy: "It costs less than that.",
  },
  "Principles, as numbered in the thesis's Table 4.2": {
    S3: "Take a stat item before the fights that it makes cheaper.",
    S5: "Pay for no fight that unlocks nothing needed.",
    S6: "A key spent is lost for every other door.",
    S9: "Buy the right thing, and skip no purchase.",
    "S10, S14": "Take a multiplier late: one of stats (S10), or of HP alone (S14).",
  },
  Comparisons: {
    difference: "The win rate of a minus that of b. It is given in percentage points, with its 95 % interval.",
    "p by floor": "The sign-flip test, in which each floor counts once. It is the one to quote over all floors.",
    "p by game": "The exact test in which each episode counts once. It says nothing about other floors.",
    "p by pair": "The exact sign test on the pairs in which only a or only b won, two-sided.",
    adjusted: "The same p value, with Holm's adjustment for the number of comparisons.",
  },
};

const CODE_MEANINGS = Object.fromEntries(
  Object.entries(GLOSSARY)
    .filter(([heading]) => /^(Causes|Principles)/.test(heading))
    .flatMap(([, words]) => Object.entries(words))
    .flatMap(([names, meaning]) => names.split(", ").map((name) => [name, meaning])),
);

function showHelp(term) {
  const entry = ([word, meaning]) => [html("dt", { class: word === term && "wanted" }, word), html("dd", {}, meaning)];
  const section = ([heading, words]) => card(heading, html("dl", { class: "glossary" }, Object.entries(words).map(entry)));
  show(html("h1", {}, "Help"), Object.entries(GLOSSARY).map(section));
}
