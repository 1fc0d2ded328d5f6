// The two lines from the state before a mistake, on two maps that step together.

const signedHp = (amount) => `${amount > 0 ? "+" : amount < 0 ? "−" : ""}${Math.abs(amount)} HP`;

function playedLineEnding(turn, steps) {
  if (turn.value_after) return `It ends with ${steps.at(-1).hp_after} HP at best.`;
  if (steps.length > 1) return `It wins only with ${turn.hp_short_after} borrowed HP, counted from step 2.`;
  return turn.hp_after > 0 ? "No win is left after this move." : "The hero dies.";
}

// Like the episode's own map, it shows the state before the step.
function drawLine(floor, earlier, steps, at, mark) {
  const { standing, hero, targetOf } = positionAfter(floor, [...earlier, ...steps.slice(0, at)]);
  const step = steps[at];
  const levels = [...new Set([(step ?? hero).level, hero.level])];
  const [main, ...others] = levels.map((level) =>
    drawMap(floor, level, standing, {
      over: [hero.level === level && heroMark(hero), step?.level === level && mark(step)],
    }),
  );
  const words = step
    ? [
        `${at + 1} of ${steps.length}: `,
        html("b", {}, describeMove(floor, { ...step, target: targetOf(step) })),
        step.hp_change ? `, ${signedHp(step.hp_change)}` : "",
        `, leaving ${step.hp_after} HP`,
      ]
    : `The end, with ${steps.at(-1).hp_after} HP`;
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
  const side = (id, heading, ending, steps, mark) =>
    html(
      "div",
      { id },
      html("h3", {}, heading),
      html("p", { class: "quiet" }, ending),
      steps && drawLine(floor, turns.slice(0, now.index), steps, at, mark),
    );
  function goTo(step) {
    const { best, played } = now.lines;
    slider.value = at = step;
    const ending = best ? `It ends with ${best.at(-1).hp_after} HP.` : "It was not found within the search budget.";
    body.replaceChildren(
      side("best-line", "The better line", ending, best, bestMark),
      side("played-line", "The line that was left", playedLineEnding(now.turn, played), played, playedMark),
    );
    stepper.update();
  }
  const element = html(
    "section",
    { class: "card", id: "lines" },
    html("div", { class: "controls line-controls" }, stepper.buttons, slider),
    body,
    legend,
  );
  return {
    element,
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
        [smallBestMark(true), "next on the better line"],
        [playedMark(LEGEND_TILE), "next on the line that was left"],
      ];
      legend.replaceChildren(mapLegend(floor, now.position.standing, marks));
      goTo(0);
    },
  };
}
