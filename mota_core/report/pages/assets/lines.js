// The two lines from the state before a mistake, on two maps that step together. Nobody played them, and they must not
// look as if somebody had.

const signedHp = (amount) => `${amount > 0 ? "+" : amount < 0 ? "−" : ""}${Math.abs(amount)} HP`;
const supposedMark = (at) => markOf("supposed", drawFrame(at, "#7b3fb5", 2, true));

function playedLineEnding(turn, steps) {
  if (turn.value_after) return `Step 1 is the agent's move. Perfect play would then end with ${steps.at(-1).hp_after} HP.`;
  if (steps.length < 2) return turn.hp_after > 0 ? "No win is left after this move." : "The hero dies.";
  const loan = `To show how close it comes, the hero borrows ${turn.hp_short_after} HP before step 2.`;
  return `Step 1 is the agent's move. No play after it can win. ${loan}`;
}

// `borrowed` is 0 for a line that really wins, and null for one that no HP would save.
function stepWords(floor, steps, at, target, borrowed) {
  const step = steps[at];
  if (!step) {
    const { hp_after: hp } = steps.at(-1);
    if (hp <= 0) return "The hero is dead.";
    if (borrowed !== 0 && steps.length < 2) return "The line stops here, without a win.";
    return borrowed ? `It would end with ${hp} HP, but only with the ${borrowed} borrowed HP.` : `It would end with ${hp} HP.`;
  }
  return [
    `${at + 1} of ${steps.length}: `,
    at === 1 && borrowed > 0 && [tag(`borrows ${borrowed} HP`, "borrowed"), " then "],
    html("b", {}, describeMove(floor, { ...step, target })),
    step.hp_change ? `, ${signedHp(step.hp_change)}` : "",
    `, leaving ${step.hp_after} HP`,
    at > 0 && borrowed > 0 && ` with the ${borrowed} borrowed`,
  ];
}

// Like the episode's own map, it shows the state before the step.
function drawLine(floor, earlier, steps, at, mark, borrowed) {
  const { standing, hero, targetOf } = positionAfter(floor, [...earlier, ...steps.slice(0, at)]);
  const step = steps[at];
  const levels = [...new Set([(step ?? hero).level, hero.level])];
  const [main, ...others] = levels.map((level) =>
    drawMap(floor, level, standing, {
      over: [hero.level === level && heroMark(hero), step?.level === level && mark(step)],
    }),
  );
  const words = stepWords(floor, steps, at, step && targetOf(step), borrowed);
  return [html("p", { class: "line-step" }, words), main, html("div", { class: "other-levels" }, others)];
}

function linesPanel(floor, turns) {
  let [now, at, last] = [null, 0, 0];
  const body = html("div", { class: "line-pair" });
  const legend = html("div");
  const slider = html("input", {
    type: "range",
    "aria-label": "step of the lines",
    oninput: () => goTo(Number(slider.value)),
  });
  const stepper = stepButtons(
    [
      ["‹ step", () => (at > 0 ? at - 1 : undefined)],
      ["step ›", () => (at < last ? at + 1 : undefined)],
    ],
    goTo,
  );
  const side = (id, heading, ending, steps, mark, borrowed) =>
    html(
      "div",
      { id },
      html("h3", {}, heading),
      html("p", { class: "quiet" }, ending),
      steps && drawLine(floor, turns.slice(0, now.index), steps, at, mark, borrowed),
    );
  function goTo(step) {
    const { best, played } = now.lines;
    slider.value = at = step;
    const ending = best ? `Perfect play would end with ${best.at(-1).hp_after} HP.` : "It was not found within the search budget.";
    body.replaceChildren(
      side("best-line", "Best possible play instead of this move", ending, best, bestMark, 0),
      side(
        "played-line",
        "Best possible play after this move",
        playedLineEnding(now.turn, played),
        played,
        at ? supposedMark : playedMark,
        now.turn.hp_short_after,
      ),
    );
    stepper.update();
  }
  const hint = html("span", { class: "quiet" }, html("kbd", {}, "← →"), " steps, ", html("kbd", {}, "Esc"), " back to the turns");
  const element = html(
    "section",
    { class: "card", id: "lines", tabindex: -1 },
    html("h2", {}, "What might have been ", tag("not played", "borrowed")),
    html("div", { class: "controls line-controls" }, stepper.buttons, slider, hint),
    body,
    legend,
  );
  return {
    element,
    actions: new Map([
      ["ArrowLeft", stepper.actions[0]],
      ["ArrowRight", stepper.actions[1]],
      ["Home", () => goTo(0)],
      ["End", () => goTo(last)],
    ]),
    enter() {
      element.scrollIntoView();
      stepper.buttons[1].focus({ preventScroll: true });
    },
    update(moment) {
      now = moment;
      element.hidden = !now.lines.played;
      if (element.hidden) return body.replaceChildren();
      slider.max = last = Math.max(now.lines.played.length, now.lines.best?.length ?? 0);
      const marks = [
        [smallBestMark(true), "next, instead of the move"],
        [playedMark(LEGEND_TILE), "the agent's move"],
        [supposedMark(LEGEND_TILE), "next, after the move; not played"],
      ];
      legend.replaceChildren(mapLegend(floor, now.position.standing, marks));
      goTo(0);
    },
  };
}
