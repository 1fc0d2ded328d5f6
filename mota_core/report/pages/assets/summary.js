// What holds for a whole episode: how it ended and why, its mistakes, and what the budget left open.

const turnUrl = (episode, turn) => `${episodeUrl(episode.episode)}/${turn}`;

function lossWords({ loss_turn: turn, first_lost_turn: first, loss_reason: reason }) {
  const when = turn != null ? `at turn ${turn}` : first === 0 ? "from the start" : `by turn ${first}`;
  const blameless = first === 0 && " No agent could have won this floor, so no move is to blame.";
  return [html("b", {}, `Lost ${when}`), reason ? `: ${reason}.` : ".", blameless];
}

function stopWords({ ended_by: stop, failure, last_reply: reply }, last) {
  const how = {
    illegal_answer: `gave an illegal answer at turn ${last + 1}`,
    turn_limit: `reached the turn limit after turn ${last}`,
    gave_up: last ? `gave up after turn ${last}` : "gave up at the start",
  }[stop];
  const sentence = how && (failure === stop ? [html("b", {}, "Failed"), `: the agent ${how}.`] : `The agent ${how}.`);
  return [how && html("p", { id: "stop" }, sentence), reply && html("blockquote", {}, `Its last reply: ${reply}`)];
}

function episodeHeading(episode, turns) {
  const about = [
    episode.agent,
    episode.condition,
    episode.rules && `rules: ${episode.rules}`,
    episode.highest_floor && `reached ${episode.highest_floor}`,
    episode.final_hp > 0 && `${episode.final_hp} HP at the end`,
  ];
  const diverged = episode.diverged_turn != null && tag(`diverged at turn ${episode.diverged_turn}`, "diverged");
  return [
    html("h1", {}, episode.episode),
    quiet(
      outcomeOf(episode),
      " ",
      floorLink(episode.floor_hash, episode.floor),
      about.filter(Boolean).map((words) => ` · ${words}`),
      diverged && [" · ", html("a", { href: "#/problems" }, diverged)],
    ),
    episode.first_lost_turn != null && html("p", { id: "loss" }, lossWords(episode)),
    isFatal(turns.at(-1)) &&
      html("p", { id: "death" }, "The hero died at ", episodeLink(episode.episode, turns.at(-1).turn, `turn ${turns.at(-1).turn}`), "."),
    stopWords(episode, turns.at(-1)?.turn ?? 0),
    turns.some(hasOpenValue) &&
      html(
        "p",
        { id: "budget", class: "quiet" },
        "The search budget ran out, so some values are only bounded, and mistakes may be missing. To settle them, run again with a larger ",
        html("code", {}, "--max-states"),
        ".",
      ),
  ];
}

const hasOpenValue = (turn) =>
  isOpenValue(turn.value_before, turn.value_before_max) || isOpenValue(turn.value_after, turn.value_after_max);

function mistakesPanel(floor, turns, goTo) {
  const indices = [...turns.keys()].filter((index) => isProvenDrop(turns[index]));
  const buttons = indices.map((index) => {
    const turn = turns[index];
    const cause = turn.cause && ` · ${turn.cause.replace("_", " ")}`;
    const move = html("span", {}, html("b", {}, `Turn ${turn.turn}`), ` ${describeMove(floor, turn)}`, cause);
    return html("button", { onclick: () => goTo(index) }, severityTag(turn), move, html("span", {}, valueChange(turn)));
  });
  const list = html("div", {}, buttons);
  const none = quiet(turns.some(hasOpenValue) ? "None is proven within the budget." : "No turn lowered the value.");
  return {
    indices,
    element: html(
      "section",
      { class: "card", id: "mistakes" },
      html("h2", {}, "Mistakes"),
      buttons.length ? list : none,
    ),
    update(now) {
      buttons.forEach((one, n) => one.setAttribute("aria-current", indices[n] === now.index));
      const current = buttons[indices.indexOf(now.index)];
      // Only the list scrolls. scrollIntoView would move the whole page.
      const lowest = current && current.offsetTop + current.offsetHeight - list.clientHeight;
      if (current) list.scrollTop = Math.min(current.offsetTop, Math.max(list.scrollTop, lowest));
    },
  };
}

function termLinks() {
  const terms = ["value", "shortfall", "regret", "critical", "forced", "assist", "stuck"];
  return quiet(
    "Terms: ",
    terms.map((term, n) => [n > 0 && ", ", html("a", { href: `#/help/${term}` }, term)]),
  );
}
