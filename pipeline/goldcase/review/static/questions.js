// One question of the form: its inputs, its keys, and the text of its answer, as a sheet has it.

import { card, element } from "./values.js";
import { say } from "./words.js";

const KEYS = [..."1234567890qwertyiop"];
const FIXED_KEYS = new Map([["target_absent", "x"], ["unresolved", "u"], ["(none)", "x"]]);
const NONE = "(none)";
// Other options are the users' own words, which stay as they are.
const OUR_QUESTIONS = ["gold_target", "expected_action", "approval", "rating"];

export function optionWords(name, option) {
  const isOurs = OUR_QUESTIONS.includes(name) || [NONE, "true", "false"].includes(option);
  return (isOurs && say(`option.${option}`)) || option;
}

export class Question {
  constructor(asked, place, screen) {
    Object.assign(this, asked);
    this.cards = new Map(screen.cards.map((candidate) => [candidate.ref, candidate]));
    const title = say(`ask.${this.name}`) ?? this.title ?? this.hint;
    // Where the options are numbers, a digit must never choose another number than itself.
    const isNumbered = this.options.every((option) => /^-?\d+$/.test(option));
    const free = KEYS.slice(isNumbered ? 10 : 0).values();
    const keyOf = (option) => (isNumbered && option.length === 1 ? option : (FIXED_KEYS.get(option) ?? free.next().value));
    const offered = this.kind === "text" ? [] : this.options;
    this.inputs = offered.map((option) => {
      const type = this.kind === "many" ? "checkbox" : "radio";
      const about = { type, name: `q${place}`, value: option, "aria-keyshortcuts": keyOf(option) };
      return element("input", { ...about, change: (event) => this.exclude(event.target) });
    });
    if (this.kind === "text" || this.open) {
      const label = offered.length ? say("other") : title;
      const about = { rows: offered.length ? 1 : 3, "aria-label": label, placeholder: offered.length > 0 && label, dir: "auto" };
      this.field = element("textarea", { ...about, input: (event) => this.exclude(event.target) });
    }
    this.node = element(
      "fieldset",
      { tabindex: -1 },
      element("legend", {}, title),
      this.ref !== undefined && card(this.cards.get(this.ref)),
      element("div", { class: this.showsCards ? "options cards" : "options" }, this.inputs.map((input) => this.option(input))),
      this.field,
      this.kind === "text" && title !== this.hint && element("p", { class: "hint" }, this.hint),
      this.name === "expected.calls" && this.toolButtons(screen.input?.tools),
    );
  }

  get showsCards() {
    return this.ref === undefined && this.inputs.some((input) => this.cards.has(input.value)) && !/action|approval|rating/.test(this.name);
  }

  option(input) {
    const key = input.getAttribute("aria-keyshortcuts");
    const candidate = this.showsCards && this.cards.get(input.value);
    const content = candidate ? card(candidate) : element("span", {}, optionWords(this.name, input.value));
    const isOwnKey = key === input.value;
    return element("label", {}, input, key && !isOwnKey && element("kbd", { "aria-hidden": "true" }, key), content);
  }

  toolButtons(tools) {
    const add = ({ name, parameters }) => {
      let calls = [];
      try {
        calls = [...JSON.parse(this.field.value || "[]")];
      } catch {
        return; // what is typed there is not ours to replace
      }
      const blanks = Object.fromEntries((parameters?.required ?? []).map((key) => [key, ""]));
      this.field.value = JSON.stringify([...calls, { name, arguments: blanks }]);
      this.field.focus();
    };
    const named = (Array.isArray(tools) ? tools : []).map((tool) => tool?.function ?? tool).filter((tool) => tool?.name);
    return named.map((tool) => element("button", { type: "button", click: () => add(tool) }, say("add_call", tool)));
  }

  /** Clear whatever cannot stand beside the input that was just changed. */
  exclude(changed) {
    for (const input of this.inputs.filter((other) => other !== changed)) {
      if (this.kind === "one" || input.value === NONE || changed.value === NONE) input.checked = false;
    }
    if (this.field && changed !== this.field && (this.kind === "one" || changed.value === NONE)) this.field.value = "";
  }

  /** Choose or tick the option that has this key, and return whether one has. */
  press(key) {
    const input = this.inputs.find((option) => option.getAttribute("aria-keyshortcuts") === key);
    input?.click();
    input?.focus();
    return Boolean(input);
  }

  focus() {
    (this.inputs.length ? this.node : this.field).focus({ preventScroll: true });
  }

  get answer() {
    const chosen = this.inputs.filter((input) => input.checked).map((input) => input.value);
    const typed = this.field?.value.trim() ?? "";
    if (this.kind !== "many" || chosen.includes(NONE)) return chosen[0] ?? typed;
    const all = [...chosen, ...typed.split(/[,，、\n]/).map((word) => word.trim()).filter(Boolean)];
    return all.length ? JSON.stringify(all) : "";
  }

  /** Fill in the answer that `cellsOf` gave earlier. */
  restore(cell) {
    if (!cell) return;
    const isList = this.kind === "many" && cell !== NONE;
    const given = this.ref !== undefined ? [String(JSON.parse(cell)[this.ref])] : isList ? JSON.parse(cell) : [cell];
    for (const input of this.inputs) input.checked = given.includes(input.value);
    if (this.field) this.field.value = given.filter((word) => !this.inputs.some((input) => input.value === word)).join(", ");
  }
}

/** Return the answers by question. Those about single candidates make up one object. */
export function cellsOf(questions) {
  const cells = questions.map(({ name, ref, answer }) => {
    if (ref === undefined) return [name, answer];
    const parts = questions.filter((part) => part.name === name && part.answer);
    return [name, JSON.stringify(Object.fromEntries(parts.map((part) => [part.ref, Number(part.answer)])))];
  });
  return Object.fromEntries(cells);
}
