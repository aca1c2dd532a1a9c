// This file is yours to edit; another export keeps it. Its check is rough: for the lane's own
// metrics and a paired test, name promptfoo's output as `predictions` in goldcase.toml.

module.exports = (output, context) => {
  const gold = JSON.parse(context.test.metadata.gold);
  try {
    const said = typeof output === "string" ? parsed(output, Object.keys(gold)[0]) : output;
    return Object.entries(gold).every(([key, wanted]) => agrees(key, said[key], wanted));
  } catch {
    return false;
  }
};

function parsed(output, key) {
  const text = output.trim().replace(/^```\w*|```$/g, "").trim();
  if (text.startsWith("{")) return JSON.parse(text);
  return { [key]: text.startsWith("[") ? JSON.parse(text) : key === "ranking" ? [text] : text };
}

// A ranking needs the gold first or, where there is none, no strong first place.
function agrees(key, said, wanted) {
  if (key === "ranking" && !wanted.length) return said[0]?.match_level !== "strong";
  if (key === "ranking") return nameOf(said[0]) === nameOf(wanted[0]);
  const names = (items) => JSON.stringify([...new Set(items.map(nameOf))].sort());
  return Array.isArray(wanted) ? names(said) === names(wanted) : nameOf(said) === nameOf(wanted);
}

function nameOf(item) {
  const named = item?.candidate_ref ?? item?.id ?? item;
  return named && typeof named === "object" ? JSON.stringify(Object.entries(named).sort()) : String(named);
}
