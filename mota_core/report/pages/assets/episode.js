// One episode. Position `index` shows the state before that turn; the last position is the end of the game.
// The page is built once, and each of its panels is then updated in place.

const MISTAKE_FIELDS = ["turn", "severity", "cause", "explanation"];
const STEP_FIELDS = ["level", "x", "y", "hp_change", "hp_after", "choice"];
let shownEpisode;

function readPlay(run, [, turnRows, optionRows, mistakeRows, lineRows]) {
  const mistakes = new Map(records(MISTAKE_FIELDS, mistakeRows).map((mistake) => [mistake.turn, mistake]));
  const steps = (rows) => records(STEP_FIELDS, rows).map((step) => ({ ...step, choice: step.choice ?? null }));
  return {
    turns: records(run.turnColumns, turnRows).map((turn) => ({ ...turn, ...mistakes.get(turn.turn) })),
    options: records(["turn", ...run.optionColumns], optionRows),
    linesAt: (turn) =>
      Object.fromEntries(lineRows.filter(([at]) => at === turn).map(([, name, rows]) => [name, steps(rows)])),
  };
}

// All that the panels show of one position.
function momentAt(floor, play, index) {
  const turn = play.turns[index];
  const position = positionAfter(floor, play.turns.slice(0, index));
  const lines = play.linesAt(turn?.turn);
  const options = play.options
    .filter((option) => option.turn === turn?.turn)
    .map((option) => ({ ...option, target: position.targetOf(option) }));
  const hp = play.turns[index - 1]?.hp_after ?? floor.hero[0];
  const killer = !turn && isFatal(play.turns.at(-1)) ? play.turns.at(-1) : null;
  return { index, turn, position, lines, hp, killer, ...rankOptions(options, lines.best?.[0] ?? turn) };
}

// A card whose content is drawn anew for each position. It is hidden while `draw` gives nothing.
function redrawnPanel(id, heading, draw, ...lasting) {
  const [title, body] = [html("h2"), html("div")];
  const element = html("section", { class: "card", id }, title, body, lasting);
  const update = (now) => {
    element.hidden = false;
    const content = draw(now, body);
    element.hidden = !content;
    title.textContent = content ? heading(now) : "";
    body.replaceChildren(content || "");
  };
  return { element, update };
}

function episodePanels(episode, optimum, floor, turns, goTo) {
  const lines = linesPanel(floor, turns);
  const toLines = html("button", { onclick: lines.enter }, "Step through the better line");
  const ending = html(
    "p",
    {},
    outcomeOf(episode),
    isFatal(turns.at(-1)) ? ` at the ${describeMove(floor, turns.at(-1))}` : ` with ${episode.final_hp} HP`,
    episode.hp_short_at_end > 0 && [", ", shortTag(episode.hp_short_at_end)],
  );
  const verdict = (now) => {
    toLines.hidden = !now.lines.best;
    return now.turn ? turnVerdict(floor, now) : ending;
  };
  const curve = (now, body) => turns.length > 0 && drawCurve(turns, optimum, now.index, goTo, body.clientWidth);
  const isBracketed = turns.some((turn) => turn.value_after && turn.value_after < turn.value_after_max);
  const board = boardPanel(floor, turns);
  const showMistake = (index) => {
    goTo(index);
    board.element.querySelector("svg.map").scrollIntoView({ block: "nearest" });
  };
  return {
    lines,
    board,
    mistakes: mistakesPanel(floor, turns, showMistake),
    verdict: redrawnPanel(
      "turn",
      ({ turn }) => (turn ? `Turn ${turn.turn} of ${turns.at(-1).turn}` : "The end"),
      verdict,
      toLines,
    ),
    curve: redrawnPanel(
      "curve",
      () => "What could still be won, or how much HP is missing",
      curve,
      isBracketed && quiet("The line is the best route known, so a step in it need not be a mistake."),
    ),
    options: redrawnPanel(
      "options",
      () => "Options",
      (now) => now.options.length > 0 && optionTable(floor, now),
    ),
    reasoning: redrawnPanel(
      "reasoning",
      () => "The agent's reasoning",
      ({ turn }) => turn?.reasoning && html("blockquote", {}, turn.reasoning),
    ),
  };
}

function buildEpisodePage(run, episode, floor, play) {
  const { turns } = play;
  let index;
  const panels = episodePanels(episode, run.byHash.get(episode.floor_hash).optimum, floor, turns, goTo);
  const stepper = stepButtons(
    [
      ["« mistake", () => panels.mistakes.indices.findLast((other) => other < index)],
      ["‹ turn", () => (index > 0 ? index - 1 : undefined)],
      ["turn ›", () => (index < turns.length ? index + 1 : undefined)],
      ["mistake »", () => panels.mistakes.indices.find((other) => other > index)],
    ],
    goTo,
  );
  const link = html("a", {}, "link to this turn");
  const notice = html("p", { id: "notice", role: "alert" });

  function update(to, complaint = "") {
    notice.textContent = complaint;
    if (to === index) return;
    const [now, focused] = [momentAt(floor, play, (index = to)), document.activeElement];
    link.href = turnUrl(episode, now.turn?.turn ?? "end");
    for (const panel of [stepper, ...Object.values(panels)]) panel.update(now);
    if (focused.closest("[hidden]")) stepper.buttons[2].focus({ preventScroll: true });
  }
  function goTo(to) {
    update(Math.max(0, Math.min(to, turns.length)));
    location.replace(link.href);
  }

  const column = (...names) =>
    html(
      "div",
      {},
      names.map((name) => panels[name].element),
    );
  const hint = html(
    "span",
    { class: "quiet" },
    html("kbd", {}, "← →"),
    " turns, ",
    html("kbd", {}, "p n"),
    " mistakes",
  );
  const element = html(
    "div",
    { class: "episode" },
    episodeHeading(episode, turns),
    versionNotice(run, episode.floor_hash),
    html("div", { class: "controls turn-controls" }, stepper.buttons, hint, link),
    notice,
    html(
      "div",
      { class: "review" },
      column("board"),
      column("verdict", "curve", "mistakes", "options", "reasoning"),
      panels.lines.element,
    ),
    termLinks(),
  );
  const actions = new Map(["p", "ArrowLeft", "ArrowRight", "n"].map((key, n) => [key, stepper.actions[n]]));
  actions.set("Home", () => goTo(0)).set("End", () => goTo(turns.length));
  const leaveLines = () => {
    element.scrollIntoView();
    stepper.buttons[2].focus({ preventScroll: true });
  };
  const inLines = new Map([...actions, ...panels.lines.actions, ["Escape", leaveLines]]);
  const actionFor = (key) => (panels.lines.element.contains(document.activeElement) ? inLines : actions).get(key);
  return { episode, turns, element, update, actionFor };
}

// The position that an address names, and a complaint if there is none such. Without a turn, it is the loss.
function positionNamed({ episode, turns }, wanted) {
  if (wanted === "end") return [turns.length];
  const named = turns.findIndex(({ turn }) => String(turn) === wanted);
  if (named >= 0) return [named];
  const loss = Math.max(
    0,
    turns.findIndex(({ turn }) => turn === episode.first_lost_turn),
  );
  const range = turns.length ? `Its turns run from ${turns[0].turn} to ${turns.at(-1).turn}.` : "It has no turns.";
  return [loss, wanted ? `This episode has no turn ${wanted}. ${range}` : ""];
}

async function openEpisode(run, episode, wanted) {
  const address = location.hash;
  const [floor, file] = await Promise.all([load(`floor-${episode.floor_hash}`), load(`episodes-${episode.file}`)]);
  if (address !== location.hash) return;
  if (shownEpisode?.episode !== episode || !shownEpisode.element.isConnected) {
    const play = readPlay(
      run,
      file.find(([id]) => id === episode.episode),
    );
    shownEpisode = buildEpisodePage(run, episode, floor, play);
    show(shownEpisode.element);
  }
  shownEpisode.update(...positionNamed(shownEpisode, wanted));
  actionForKey = shownEpisode.actionFor;
}
