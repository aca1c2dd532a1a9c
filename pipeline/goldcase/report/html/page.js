"use strict";

const PAGE = 25;
const folded = (words) => words.normalize("NFKC").toLowerCase();

// With spaces between the cells, so that the end of one and the start of the next are no word.
function wordsOf(row) {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const words = [];
  while (walker.nextNode()) words.push(walker.currentNode.data);
  return folded(words.join(" "));
}

for (const finder of document.querySelectorAll(".finder")) {
  const form = finder.querySelector("form");
  const more = finder.querySelector("button");
  const cases = [...finder.querySelectorAll(".case")].map((row) => ({
    row,
    kinds: JSON.parse(row.dataset.kinds),
  }));
  let limit = PAGE;

  const show = () => {
    const terms = folded(form.querySelector("input").value).split(/\s+/).filter(Boolean);
    const filters = [...form.querySelectorAll("select")].filter((filter) => filter.value);
    let found = 0;
    for (const entry of cases) {
      const matches =
        entry.kinds.some((kind) => filters.every((filter) => kind[filter.name] === filter.value)) &&
        terms.every((term) => (entry.words ??= wordsOf(entry.row)).includes(term));
      found += matches;
      entry.row.hidden = !matches || found > limit;
    }
    const first = found > limit ? `The first ${limit} of ` : "";
    form.querySelector("output").value =
      `${first}${found.toLocaleString("en")} ${found === 1 ? "case" : "cases"}`;
    more.hidden = found <= limit;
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
