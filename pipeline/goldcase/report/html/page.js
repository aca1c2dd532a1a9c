"use strict";

const PAGE = 25;
const LONGEST_WORD = 32;
const folded = (words) => words.normalize("NFKC").toLowerCase();

// Children that are strings become text nodes, so a case's text is never taken for markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter(Boolean));
  return node;
}

function tableRow(tag, cells) {
  return element("tr", "", cells.map((cell) => element(tag, cell.length > LONGEST_WORD && "prose", cell)));
}

function candidateItem({ place, ref, level, isGold, note }) {
  const item = element(
    "li",
    "",
    element("b", "", ref),
    level && ` ${level}`,
    isGold && element("span", "badge good", "★ gold"),
    note && element("small", "", note),
  );
  item.value = place;
  return item;
}

// One function for each type of block that case_list.py embeds.
const DRAW = {
  badge({ tone, sign, text }) {
    const icon = element("i", "", sign);
    icon.ariaHidden = "true";
    return element("span", `badge ${tone}`, icon, " ", text);
  },
  heading: ({ text, badge }) => element("h3", "", text, badge && [" ", draw(badge)]),
  paragraph: ({ text, label }) => element("p", "", label && [element("b", "", label), " "], text),
  marked: ({ pieces }) => element("p", "", pieces.map((piece, index) => (index % 2 && piece ? element("mark", "", piece) : piece))),
  note: ({ text }) => element("p", "note", text),
  small: ({ text }) => element("small", "", text),
  list: ({ items }) => element("ul", "", items.map((item) => element("li", "", item))),
  table({ header, rows }) {
    const head = element("thead", "", tableRow("th", header));
    const body = element("tbody", "", rows.map((row) => tableRow("td", row)));
    return element("div", "scroll", element("table", "", head, body));
  },
  ranking: ({ candidates }) => element("ol", "ranking", candidates.map(candidateItem)),
  pair: ({ sides }) => element("div", "pair", sides.map((side) => element("div", "", side.map(draw)))),
};

function draw(block) {
  return DRAW[block.type](block);
}

function caseRow({ id, about, marks, story }) {
  const summary = element(
    "summary",
    "",
    element("b", "", id),
    element("span", "about", about),
    element("span", "marks", marks.map(draw)),
  );
  const row = element("details", "case", summary);
  row.addEventListener("toggle", () => row.append(element("div", "story", story.map(draw))), { once: true });
  return row;
}

// The texts that a case shows, without the names of block types and colours.
function wordsOf(value) {
  if (typeof value === "string") return [value];
  const shown = Object.entries(value ?? {}).filter(([key]) => !["type", "tone", "kinds"].includes(key));
  return shown.flatMap(([, inner]) => wordsOf(inner));
}

for (const finder of document.querySelectorAll(".finder")) {
  const form = finder.querySelector("form");
  const more = finder.querySelector("button");
  const cases = JSON.parse(finder.querySelector("script").textContent).map((data) => ({ data }));
  let limit = PAGE;

  const show = () => {
    const terms = folded(form.querySelector("input").value).split(/\s+/).filter(Boolean);
    const filters = [...form.querySelectorAll("select")].filter((filter) => filter.value);
    const found = cases.filter(
      (entry) =>
        entry.data.kinds.some((kind) => filters.every((filter) => kind[filter.name] === filter.value)) &&
        terms.every((term) => (entry.words ??= folded(wordsOf(entry.data).join(" "))).includes(term)),
    );
    const rows = found.slice(0, limit).map((entry) => (entry.row ??= caseRow(entry.data)));
    finder.querySelector(".cases").replaceChildren(...rows);
    const first = found.length > limit ? `The first ${limit} of ` : "";
    form.querySelector("output").value =
      `${first}${found.length.toLocaleString("en")} ${found.length === 1 ? "case" : "cases"}`;
    more.hidden = found.length <= limit;
  };

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    limit = PAGE;
    show();
  });
  more.addEventListener("click", () => {
    limit += 4 * PAGE;
    show();
  });
  form.hidden = false;
  show();
}

// Paper cannot be clicked.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll(".fold:not([open])");
  for (const fold of closed) fold.open = true;
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
});
