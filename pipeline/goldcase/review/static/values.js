// Draw a case's text and JSON. All of it becomes text nodes, so none of it can be markup.

import { say } from "./words.js";

const LINK = /(https?:\/\/[!#-;=?-~]*[\w\/#=])/;
const HEADING_KEYS = ["name", "title", "company"];

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

const isObject = (given) => given !== null && typeof given === "object" && !Array.isArray(given);

export function text(given) {
  const pieces = String(given).split(LINK);
  const link = (href) => element("a", { href, target: "_blank", rel: "noopener noreferrer" }, href);
  return element("span", { class: "text", dir: "auto" }, pieces.map((piece, place) => (place % 2 ? link(piece) : piece)));
}

export function value(given) {
  if (Array.isArray(given) && given.length) {
    if (given.every((item) => typeof item?.role === "string")) return element("div", { class: "chat" }, given.map(message));
    return element("ul", {}, given.map((item) => element("li", {}, value(item))));
  }
  if (!isObject(given) || !Object.keys(given).length) {
    return text(typeof given === "object" ? JSON.stringify(given) : given);
  }
  if (isObject(given.function) || (typeof given.name === "string" && "arguments" in given)) return call(given);
  const { messages, tools, ...rest } = given;
  if (!Array.isArray(messages)) return members(given);
  const offered = tools && element("details", {}, element("summary", {}, say("tools")), value(tools));
  return element("div", {}, value(messages), offered, members(rest));
}

export function members(given, draw = (_, inner) => value(inner)) {
  const rows = Object.entries(given).map(([key, inner]) => [element("dt", {}, key), element("dd", {}, draw(key, inner))]);
  return rows.length ? element("dl", {}, rows) : null;
}

function message({ role, content, tool_calls: calls, ...rest }) {
  const isText = (part) => part?.type === "text" && typeof part.text === "string";
  const parts = Array.isArray(content) ? content.map((part) => (isText(part) ? part.text : part)) : [content];
  const side = role === "user" ? "message own" : "message";
  const speaker = element("b", {}, say(`speaker.${role}`) ?? role);
  return element("div", { class: side }, speaker, [...parts, calls].flat().filter((part) => part != null).map(value), members(rest));
}

function call(given) {
  let { name, arguments: args, ...rest } = isObject(given.function) ? given.function : given;
  try {
    // Whole numbers this long would be rounded, so they stay as they were written.
    if (typeof args === "string" && !/\d{16}/.test(args)) args = JSON.parse(args);
  } catch {}
  return element("div", { class: "call" }, element("code", {}, String(name)), args != null && value(args), members(rest));
}

function cardTitle({ ref, fields }) {
  const parts = HEADING_KEYS.map((key) => fields[key]).filter((part) => typeof part === "string");
  return parts.join(" · ") || ref;
}

export function card(candidate) {
  const isInTitle = ([key, inner]) => HEADING_KEYS.includes(key) && typeof inner === "string";
  const rest = Object.fromEntries(Object.entries(candidate.fields).filter((pair) => !isInTitle(pair)));
  return element("div", { class: "card" }, element("b", { dir: "auto" }, cardTitle(candidate)), members(rest));
}
