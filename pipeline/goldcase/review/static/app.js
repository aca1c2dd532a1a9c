// The page's state, its requests and its keys.

import { casePanel, keysPanel, overviewPanel } from "./panels.js";
import { Question, cellsOf } from "./questions.js";
import { element } from "./values.js";
import { isChinese, say, switchLanguage } from "./words.js";

const [header, main, status, dialog] = ["header", "main", "#status", "dialog"].map((selector) => document.querySelector(selector));
let state, overview, questions = [], active, note, isWaiting = false;

function tell(words, isFault = false) {
  status.textContent = words;
  status.className = isFault ? "fault" : "";
}

/** Return the server's reply, or say why there is none and keep what was typed. */
async function request(action, body = {}) {
  if (isWaiting) return null;
  isWaiting = true;
  tell("");
  let reply = { error: "other" };
  try {
    const headers = { Authorization: `Bearer ${location.hash.slice(1)}` };
    reply = await (await fetch(`api/${action}`, { method: "POST", headers, body: JSON.stringify(body) })).json();
  } catch {}
  isWaiting = false;
  if (!reply.error) return reply;
  tell(say(`error.${reply.error}`, reply) ?? say("error.other"), true);
  if (reply.question === "note") note.focus();
  else activate(questions.find((question) => question.name === reply.question));
  return null;
}

function show(reply, words = "") {
  if (!reply) return;
  [state, overview] = [reply, reply.overview ?? overview];
  draw(reply.screen?.own ?? {});
  scrollTo(0, 0);
  tell(words, words === say("stale"));
}

const typed = () => (state.screen ? { ...cellsOf(questions), note: note.value } : {});
const button = (key, name, click, type = "button") =>
  element("button", { type, click, "aria-keyshortcuts": key }, key && element("kbd", { "aria-hidden": "true" }, key), say(name));
// Such a form is answered by digits alone, so Enter would be one key too many.
const savesAtOnce = () => state.role === "labeller" && questions.length > 1 && questions.every((one) => one.kind === "one" && !one.open);

function draw(cells) {
  const { screen, done, left } = state;
  document.documentElement.lang = isChinese ? "zh-CN" : "en";
  header.replaceChildren(
    element("p", {}, element("b", {}, "goldcase "), element("bdi", {}, state.person), ` · ${say(`role.${state.role}`)}`),
    element("label", { class: "progress" }, element("progress", { value: done, max: done + left || 1 }), say("progress", state)),
    element("nav", {}, button("?", "keys", showKeys), button(null, "language", changeLanguage), button(null, "theme", changeTheme)),
  );
  questions = screen?.questions.map((asked, place) => new Question(asked, place, screen)) ?? [];
  const top = overview ? [overviewPanel(overview, "overview" in state || !screen)] : [];
  if (!screen) {
    const ending = element("h1", { tabindex: -1 }, say("finished"));
    main.replaceChildren(...top, element("div", { class: "finished" }, ending, done > 0 && button("b", "back", goBack)));
    active = undefined;
    return ending.focus({ preventScroll: true });
  }
  for (const question of questions) {
    question.restore(cells[question.name]);
    question.node.addEventListener("focusin", () => mark(question));
  }
  note = element("textarea", { id: "note", rows: 1, dir: "auto" }, cells.note);
  const form = element(
    "form",
    { submit: (event) => (event.preventDefault(), save()) },
    questions.map((question) => question.node),
    savesAtOnce() && element("p", { class: "hint by-keys" }, say("saves_at_once")),
    element("label", { for: "note" }, element("kbd", { "aria-hidden": "true" }, "n"), say(state.role === "adjudicator" ? "ruling" : "note")),
    note,
    element("div", { class: "actions" }, button("Enter", "save", null, "submit"), button("b", "back", goBack), button("s", "skip", askWhy)),
  );
  const hasCardsInForm = questions.some((question) => question.showsCards || question.ref !== undefined);
  main.replaceChildren(...top, casePanel(screen, hasCardsInForm), form);
  questions[0].node.setAttribute("aria-describedby", "case");
  questions[0].focus();
}

function mark(question) {
  active = question;
  for (const other of questions) other.node.classList.toggle("active", other === question);
}

function activate(question) {
  question?.focus();
  question?.node.scrollIntoView({ block: "nearest" });
}

async function save() {
  const open = questions.find((question) => !question.answer);
  if (open) {
    tell(open === active ? say("unanswered") : "", true);
    return activate(open);
  }
  const reply = await request("save", { token: state.screen.token, cells: typed() });
  show(reply, reply && say(reply.stale ? "stale" : "saved"));
}

async function goBack() {
  const reply = await request("back", { token: state.screen?.token });
  if (reply && !reply.screen) tell(say("first"));
  else show(reply);
}

function choose(key) {
  const question = active;
  if (!question?.press(key)) return false;
  const next = questions[questions.indexOf(question) + 1];
  if (question.kind !== "one") return true;
  if (next) activate(next);
  else if (state.role === "adjudicator") note.focus();
  else if (savesAtOnce()) save();
  return true;
}

function openDialog(content, submit) {
  const closer = element("button", { type: "button", click: () => dialog.close() }, say("close"));
  const actions = element("div", { class: "actions" }, submit && button("Enter", "skip", null, "submit"), closer);
  dialog.setAttribute("aria-labelledby", "dialog");
  dialog.replaceChildren(element("form", { method: "dialog", submit }, content, actions));
  dialog.showModal();
}

function showKeys() {
  openDialog(keysPanel());
}

function askWhy() {
  if (!state.screen) return;
  const reason = element("input", { id: "reason", required: true, autocomplete: "off" });
  const skip = async () => show(await request("skip", { token: state.screen.token, reason: reason.value }), say("skipped"));
  openDialog([element("label", { id: "dialog", for: "reason" }, say("reason")), reason], skip);
}

function changeLanguage() {
  switchLanguage();
  draw(typed());
}

function changeTheme() {
  const theme = localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  document.documentElement.style.colorScheme = localStorage.theme = theme === "dark" ? "light" : "dark";
}

const COMMANDS = {
  b: goBack,
  s: askWhy,
  n: () => note?.focus(),
  g: () => document.querySelector(".guidelines > summary")?.click(),
  "?": showKeys,
};

/** Act on a key, and return whether it was ours. */
function onKey({ key, target, shiftKey, repeat }) {
  const isTyping = target.matches("textarea");
  if (key === "Escape" && isTyping) return active.node.focus(), true;
  const isEnter = key === "Enter" && !shiftKey && !target.matches("button, a, summary");
  if (!isEnter && (isTyping || key.length > 1 || key === " ")) return false;
  // A key that is held down, or pressed before the next case is there, must not answer that case.
  if (repeat || isWaiting) return true;
  if (isEnter) return state.screen && save(), true;
  if (Object.hasOwn(COMMANDS, key)) return COMMANDS[key](), true;
  return choose(key);
}

document.addEventListener("keydown", (event) => {
  const isOthers = event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.keyCode === 229;
  if (state && !dialog.open && !isOthers && onKey(event)) event.preventDefault();
});
addEventListener("hashchange", () => location.reload());
document.documentElement.style.colorScheme = localStorage.theme ?? "";
show(await request("state"));
