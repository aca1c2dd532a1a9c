// This file is yours to edit; another export keeps it. Its check is rough: for the lane's own
// metrics and a paired test, name promptfoo's output as `predictions` in goldcase.toml.

module.exports = (output, context) => {
  const gold = JSON.parse(context.test.metadata.gold);
  try {
    const said = typeof output === "string" ? parsed(output, Object.keys(gold)[0]) : Array.isArray(output) ? { [Object.keys(gold)[0]]: output } : output;
    return Object.entries(gold).every(([key, wanted]) => agrees(key, said[key], wanted));
  } catch {
    return false;
  }
};

function parsed(output, key) {
  const text = afterReasoning(output.trim()).trim().replace(/^```\w*|```$/g, "").trim();
  if (text.startsWith("{")) return JSON.parse(text);
  return { [key]: text.startsWith("[") ? JSON.parse(text) : key === "ranking" ? [text] : text };
}

// By default, promptfoo puts a model's reasoning before its answer.
function afterReasoning(text) {
  if (text.includes("</think>")) return text.split("</think>").pop();
  return text.replace(/^Reasoning: \[\]|^(Thinking|Reasoning):.*\n\n/s, "");
}

// A ranking needs the gold first or, where there is none, no strong first place.
function agrees(key, said, wanted) {
  if (key === "ranking" && !wanted.length) return said[0]?.match_level !== "strong";
  if (key === "ranking") return nameOf(said[0]) === nameOf(wanted[0]);
  if (key === "answer") return wanted.some((answer) => words(answer) === words(said));
  if (key === "calls") return toolsOf(said) === toolsOf(wanted); // by their names alone
  const name = key === "labels" || key === "class" ? labelOf : nameOf;
  const names = (items) => JSON.stringify([...new Set(items.map(name))].sort());
  return Array.isArray(wanted) ? names(said) === names(wanted) : name(said) === name(wanted);
}

function words(text) {
  return String(text).toLowerCase().replace(/[.,!?]+(\s|$)/g, " ").split(/\s+/).join(" ").trim();
}

function toolsOf(calls) {
  return JSON.stringify(calls.map((call) => (call.function ?? call).name).sort());
}

// 1 and 1.0 are one label, and so are True and true.
function labelOf(item) {
  const name = nameOf(item).replace(/^(0|-?[1-9]\d*)\.0+$/, "$1");
  return /^(true|false)$/i.test(name) ? name.toLowerCase() : name;
}

function nameOf(item) {
  const named = item?.candidate_ref ?? item?.id ?? item;
  return named && typeof named === "object" ? JSON.stringify(Object.entries(named).sort()) : String(named);
}
