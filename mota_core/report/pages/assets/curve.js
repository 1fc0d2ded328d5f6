// An episode's value, turn by turn. Once it is lost, the curve goes on below zero by the shortfall.
// Stretches that are lost are solid, and unknown ones are hatched.

// The height is null where neither a win nor the shortfall is known.
function curveStates(turns) {
  const state = (value, most, short) => ({ value, most, height: value ?? (most === 0 && short ? -short : null) });
  return [
    state(turns[0].value_before, turns[0].value_before_max, turns[0].hp_short_before),
    ...turns.map((turn) => state(turn.value_after, turn.value_after_max, turn.hp_short_after)),
  ];
}

function drawCurve(turns, optimum, current, goTo, width) {
  const states = curveStates(turns);
  const heights = states.map(({ height }) => height ?? 0);
  const [highest, lowest] = [Math.max(optimum ?? 0, ...heights), Math.min(0, ...heights)];
  const [left, right, top, bottom] = [14 + 7 * String(Math.max(highest, -10 * lowest)).length, width - 6, 18, 132];
  const step = (right - left) / states.length;
  const across = (index) => left + step * index;
  // A large shortfall would flatten the values, so it gets a scale of its own once it needs half of the height.
  const zero = bottom - (bottom - top) * Math.min(-lowest / (highest - lowest || 1), highest ? 0.5 : 1);
  const up = (height) => zero - height * (height < 0 ? (zero - bottom) / lowest : (zero - top) / (highest || 1));
  const label = (x, y, words, anchor, kind) =>
    svg("text", { x, y, class: kind, "text-anchor": anchor, fill: "#667085" }, words);

  const band = (test, fill, words) => {
    const [first, last] = [states.findIndex(test), states.findLastIndex(test)];
    const [x, span] = [across(first), step * (last + 1 - first)];
    const box = svg("rect", { x, y: top, width: span, height: bottom - top, fill });
    return first >= 0 && svg("g", { class: words }, box, span > 50 && label(x + span / 2, top - 5, words, "middle"));
  };
  const line = (kind, stroke, test) => {
    const pieces = states.map(({ height }, index) => {
      const before = states[index - 1]?.height ?? height;
      if (!test(height, states[index].most, before)) return "";
      return `M${across(index)} ${up(before)}V${up(height ?? 0)}${height == null ? "" : `H${across(index + 1)}`}`;
    });
    return svg("path", {
      class: kind,
      d: pieces.join(""),
      fill: "none",
      stroke,
      "stroke-width": 2.5,
      "stroke-linecap": "square",
    });
  };
  const drop = (turn, index) =>
    isProvenDrop(turn) &&
    svg("circle", {
      cx: across(index + 1),
      cy: up(turn.value_before),
      r: 4.5,
      fill: turn.value_after_max ? "#e69f00" : "#b84a00",
      stroke: "#fff",
    });
  const onclick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    goTo(Math.round((((event.clientX - box.left) / box.width) * width - left) / step) - 1);
  };
  // Without any height there is no scale, and zero gives way to an end of the axis that is too close to it.
  const ends = [highest, lowest].filter(Boolean);
  const ticks = ends.length && ends.every((end) => Math.abs(up(end) - up(0)) > 11) ? [...ends, 0] : ends;
  const stripe = svg("path", { d: "M0 0V7", stroke: "#c9ced8", "stroke-width": 2.5 });
  const cursor = across(current + 1);
  return svg(
    "svg",
    { class: "curve", viewBox: `0 0 ${width} 152`, onclick, role: "img", "aria-label": "value by turn" },
    svg(
      "pattern",
      { id: "hatch", width: 7, height: 7, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
      stripe,
    ),
    band(({ most }) => most === 0, "#fbe3d2", "lost"),
    band(({ value, most }) => !value && most > 0, "url(#hatch)", "unknown"),
    svg("path", { d: `M${left} ${up(0)}H${right}`, stroke: "#8b93a5" }),
    optimum && svg("path", { d: `M${left} ${up(optimum)}H${right}`, stroke: "#1d2330", "stroke-dasharray": "5 4" }),
    line("value", "#0072b2", (height) => height > 0),
    line("shortfall", "#b84a00", (height, most, before) => height < 0 || (most === 0 && before > 0)),
    svg("path", { d: `M${cursor} ${top}V${bottom + 4}`, stroke: "#1d2330" }),
    turns.map(drop),
    ticks.map((tick) => label(left - 6, up(tick) + 4, String(tick).replace("-", "−"), "end", "tick")),
    label(
      cursor,
      bottom + 16,
      turns[current] ? `turn ${turns[current].turn}` : "end",
      cursor > right - 30 ? "end" : "middle",
    ),
  );
}
