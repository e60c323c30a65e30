"use strict";
// Filter, sort and Escape. The page is whole without them.

const FEWEST_ROWS_TO_FILTER = 8;
const natural = new Intl.Collator("en", { numeric: true });

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function searchable(node) {
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  const words = [];
  while (walker.nextNode()) words.push(walker.currentNode.data);
  return words.join(" ").toLowerCase();
}

// In a folded row, show the members that the filter names.
function narrowMembers(row, words) {
  const members = [...row.querySelectorAll(".members li")];
  if (!members.length) return;
  const names = members.map((member) => member.textContent.toLowerCase());
  const naming = words.filter((word) => names.some((name) => name.includes(word)));
  members.forEach((member, index) => {
    member.hidden = !naming.every((word) => names[index].includes(word));
  });
  row.querySelector("details").open = naming.length > 0;
}

function addFilter(frame, rows) {
  const name = frame.getAttribute("aria-label").toLowerCase();
  const input = element("input", { type: "search", placeholder: `Filter ${name}` });
  input.setAttribute("aria-label", input.placeholder);
  const count = element("output", { className: "aside" });
  let texts;
  input.addEventListener("input", () => {
    texts ??= rows.map(searchable);
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    rows.forEach((row, index) => {
      row.hidden = !words.every((word) => texts[index].includes(word));
      narrowMembers(row, row.hidden ? [] : words);
    });
    const shown = rows.filter((row) => !row.hidden).length;
    count.value = words.length ? `${shown} of ${rows.length} rows` : "";
  });
  const tools = element("div", { className: "tools" });
  tools.append(input, count);
  frame.before(tools);
}

// Ascending, descending, then back to the report's own order.
function sortBy(header, body, rows) {
  const now = header.getAttribute("aria-sort");
  const next = { ascending: "descending", descending: null }[now];
  const order = now ? next : "ascending";
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  if (!order) return body.append(...rows);
  header.setAttribute("aria-sort", order);
  const sign = order === "ascending" ? 1 : -1;
  const keyed = rows.map((row) => [row.cells[header.cellIndex].textContent.trim(), row]);
  keyed.sort(([one], [other]) => sign * natural.compare(one, other));
  body.append(...keyed.map(([, row]) => row));
}

for (const frame of document.querySelectorAll(".scroll")) {
  const body = frame.querySelector("tbody");
  const rows = [...body.rows];
  if (rows.length >= FEWEST_ROWS_TO_FILTER || frame.closest("#versions")) addFilter(frame, rows);
  for (const header of frame.querySelectorAll("th")) {
    const button = element("button", { type: "button", textContent: header.textContent });
    button.addEventListener("click", () => sortBy(header, body, rows));
    header.replaceChildren(button);
  }
}

let opener;

function closeProof() {
  if (!document.querySelector(".proof :target")) return;
  location.replace("#closed");
  opener?.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  if (event.target.matches(".proof, .close")) {
    event.preventDefault();
    closeProof();
  } else if (!event.target.closest(".proof")) {
    opener = event.target.closest("a");
  }
});
document.addEventListener("keydown", (event) => event.key === "Escape" && closeProof());
