// The parts of the page that only show something: the case, the owner's tables and the keys.

import { optionWords } from "./questions.js";
import { card, element, members, text, value } from "./values.js";
import { say } from "./words.js";

const part = (title, ...content) => element("section", {}, element("h2", {}, say(title)), content);

export function casePanel(screen, hasCardsInForm) {
  const lanes = screen.lanes.map((lane) => lane.name).join(", ");
  const guided = screen.lanes.filter((lane) => lane.guidelines);
  const cards = new Map(screen.cards.map((candidate) => [candidate.ref, candidate]));
  const answers = (given) =>
    members(given, (name, inner) => {
      if (name === "gold_target" && cards.has(inner)) return card(cards.get(inner));
      return typeof inner === "string" ? text(optionWords(name, inner)) : value(inner);
    });
  const showsGuidelines = { class: "guidelines", open: localStorage.guidelines !== "closed" };
  showsGuidelines.toggle = (event) => (localStorage.guidelines = event.target.open ? "open" : "closed");
  return element(
    "article",
    { "aria-labelledby": "case" },
    element("h1", { id: "case" }, `${say("case")} `, element("bdi", {}, screen.case_id), element("small", {}, lanes)),
    guided.length > 0 &&
      element("details", showsGuidelines, element("summary", {}, say("guidelines")), guided.map((lane) => element("p", {}, text(lane.guidelines)))),
    [screen.input_text, screen.input].filter((given) => given != null).map((given) =>
      element("div", { class: typeof given === "string" ? "asked" : "given" }, value(given))),
    Object.keys(screen.input_clues ?? {}).length > 0 && part("input_clues", value(screen.input_clues)),
    "output" in screen && part("output", element("div", { class: "output" }, value(screen.output))),
    screen.gold && part("gold", element("div", { class: "output" }, answers(screen.gold))),
    screen.rivals &&
      part("rivals", element("div", { class: "rivals" }, screen.rivals.map((one) => element("div", { class: "output" }, answers(one))))),
    cards.size > 0 && !hasCardsInForm && part("cards", screen.cards.map(card)),
  );
}

export function overviewPanel(overview, open) {
  const cell = (name, given) => {
    if (typeof given !== "number") return given ?? "";
    if (name === "percent") return `${(100 * given).toFixed(0)}%`;
    return ["kappa", "alpha"].includes(name) ? given.toFixed(2) : given.toLocaleString();
  };
  const tables = Object.entries(overview).filter(([, rows]) => rows.length).map(([title, rows]) => {
    const names = Object.keys(rows[0]);
    const table = element(
      "table",
      {},
      element("caption", {}, say(`table.${title}`)),
      element("tr", {}, names.map((name) => element("th", { scope: "col" }, say(`column.${name}`) ?? name))),
      rows.map((row) => element("tr", {}, names.map((name) => element("td", {}, cell(name, row[name]))))),
    );
    return element("div", { class: "scroll" }, table);
  });
  return element("details", { class: "overview", open }, element("summary", {}, say("overview")), element("div", {}, tables));
}

export function keysPanel() {
  const keys = [
    ["1 … 9", "help.digits"], ["Enter", "help.enter"], ["Shift+Enter", "help.line"], ["Tab", "help.tab"],
    ["Esc", "help.escape"], ["b", "back"], ["s", "skip"], ["n", "note"], ["g", "guidelines"], ["?", "keys"],
  ];
  const rows = keys.map(([key, meaning]) => [element("dt", {}, element("kbd", {}, key)), element("dd", {}, say(meaning))]);
  return [element("h2", { id: "dialog" }, say("keys")), element("dl", {}, rows)];
}
