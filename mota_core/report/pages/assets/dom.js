// Elements are built from text nodes, so nothing in a log is ever read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const card = (heading, ...children) => html("section", { class: "card" }, heading && html("h2", {}, heading), children);
const quiet = (...children) => html("p", { class: "quiet" }, children);
const tag = (words, kind = words) => html("span", { class: `tag ${kind}` }, words);
const button = (words, onclick, disabled = false) => html("button", { onclick, disabled }, words);
const facts = (pairs) =>
  html(
    "div",
    { class: "facts" },
    pairs.map(([name, value]) => html("div", {}, html("b", {}, value), html("span", {}, name))),
  );

function table(header, numeric, rows, rowClass = () => null) {
  const cells = (name, row) => row.map((cell, column) => html(name, { class: numeric[column] && "number" }, cell));
  const body = rows.map((row, index) => html("tr", { class: rowClass(index) }, cells("td", row)));
  return html("table", {}, html("thead", {}, html("tr", {}, cells("th", header))), html("tbody", {}, body));
}

function show(...children) {
  document.querySelector("main").replaceChildren(html("div", {}, children));
}

// The page's keys work whichever control has the focus. Only typing and the browser's own shortcuts are left alone.
function onKeys(actionFor) {
  addEventListener("keydown", (event) => {
    const action = actionFor(event.key);
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.type === "search") return;
    event.preventDefault();
    action();
  });
}
