// An episode's value, turn by turn. Stretches that are lost are solid, and unknown ones are hatched.

function drawCurve(turns, optimum, current, goTo) {
  const [left, right, top, bottom] = [50, 630, 16, 122];
  const states = [
    [turns[0].value_before, turns[0].value_before_max],
    ...turns.map((t) => [t.value_after, t.value_after_max]),
  ];
  const highest = Math.max(1, optimum ?? 0, ...states.map(([value]) => value ?? 0));
  const step = (right - left) / states.length;
  const across = (index) => left + step * index;
  const up = (value) => bottom - ((bottom - top) * value) / highest;

  const band = (test, fill, words) => {
    const [first, last] = [states.findIndex(test), states.findLastIndex(test)];
    const [x, width] = [across(first), step * (last + 1 - first)];
    const label =
      width > 50 && svg("text", { x: x + width / 2, y: 76, "text-anchor": "middle", fill: "#667085" }, words);
    return (
      first >= 0 && svg("g", { class: words }, svg("rect", { x, y: top, width, height: bottom - top, fill }), label)
    );
  };
  const known = states.filter(([value]) => value);
  const path = known.map(([value], index) => `${index ? "V" : `M${left} `}${up(value)}H${across(index + 1)}`).join("");
  const drops = turns.map(
    (turn, index) =>
      isCostly(turn) &&
      svg("circle", {
        cx: across(index + 1),
        cy: up(turn.value_before),
        r: 4,
        fill: turn.value_after_max ? "#e69f00" : "#b84a00",
        stroke: "#fff",
      }),
  );
  const label = (x, y, words, anchor) => svg("text", { x, y, "text-anchor": anchor, fill: "#667085" }, words);
  const onclick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    goTo(Math.round((((event.clientX - box.left) / box.width) * 640 - left) / step) - 1);
  };
  const stripe = svg("path", { d: "M0 0V7", stroke: "#c9ced8", "stroke-width": 2.5 });
  return svg(
    "svg",
    { class: "curve", viewBox: "0 0 640 142", onclick, role: "img", "aria-label": "value by turn" },
    svg(
      "pattern",
      { id: "hatch", width: 7, height: 7, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
      stripe,
    ),
    band(([, most]) => most === 0, "#fbe3d2", "lost"),
    band(([value, most]) => !value && most > 0, "url(#hatch)", "unknown"),
    svg("path", { d: `M${left} ${bottom}H${right}`, stroke: "#c9ced8" }),
    optimum && svg("path", { d: `M${left} ${up(optimum)}H${right}`, stroke: "#1d2330", "stroke-dasharray": "5 4" }),
    svg("path", {
      d: path + (known.length && states[known.length]?.[1] === 0 ? `V${bottom}` : ""),
      fill: "none",
      stroke: "#0072b2",
      "stroke-width": 2.5,
    }),
    svg("path", { d: `M${across(current + 1)} ${top - 8}V${bottom + 4}`, stroke: "#1d2330" }),
    drops,
    label(left - 6, top + 4, highest, "end"),
    label(left - 6, bottom + 4, 0, "end"),
    label(
      across(current + 1),
      bottom + 16,
      turns[current] ? `turn ${turns[current].turn}` : "end",
      current > turns.length * 0.9 ? "end" : "middle",
    ),
  );
}
