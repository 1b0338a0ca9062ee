// Filters, sorts and pages the review page's rows, which arrive as finished HTML, worst first.
"use strict";

const byId = (id) => document.getElementById(id);
const form = byId("filters");
const list = byId("rows");
// Only so many rows are laid out at a time, however long the job is.
const PAGE_SIZE = 100;
const TYPING_PAUSE_MS = 150;
const number = new Intl.NumberFormat("en").format;

// Each row is in a noscript element, whose content the browser has kept as a string.
const rows = Array.from(list.querySelectorAll("noscript"), (holder) => ({
  html: holder.textContent,
  position: Number(holder.getAttribute("data-position")),
  file: holder.getAttribute("data-file"),
  decision: holder.getAttribute("data-decision"),
  warnings: holder.getAttribute("data-warnings")?.split(" ") ?? [],
  searchText: null,
}));

// Sorting is stable, so rows that tie stay worst first.
const isLocked = (row) => row.decision === "locked";
const ORDERS = {
  worst: (found) => found,
  warned: (found) => found.sort((a, b) => !a.warnings.length - !b.warnings.length),
  best: (found) => found.reverse().sort((a, b) => isLocked(a) - isLocked(b)),
  document: (found) => found.sort((a, b) => a.position - b.position),
};

// Accents, and the vowel points of Hebrew and Arabic. Other scripts' marks change the letter.
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]/g;
const SEARCHED = /<(p|h3) translate="no"[^>]*>(.*?)<\/\1>/gs;
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'" };

let matches = rows;
let page = 0;
let typingTimer;

/** The text without its differences of case, accent, width and spacing. */
function folded(text) {
  const plain = text.normalize("NFKD").replace(OPTIONAL_MARKS, "").normalize("NFC");
  return plain.toUpperCase().replace(/\s{2,}|[^\S ]/g, " ");
}

/** A row's id, source and translation, folded. Building each row's elements would be too slow. */
function searchText(row) {
  row.searchText ??= Array.from(row.html.matchAll(SEARCHED), ([, , html]) =>
    folded(html.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, (entity) => ENTITIES[entity])),
  ).join("\n");
  return row.searchText;
}

function hasWarning(row, wanted) {
  if (wanted === "any") return row.warnings.length > 0;
  if (wanted === "none") return row.warnings.length === 0;
  return row.warnings.includes(wanted);
}

function filter() {
  clearTimeout(typingTimer);
  const { decision, warning, file, search, order } = Object.fromEntries(new FormData(form));
  const phrase = folded(search ?? "").trim();
  matches = ORDERS[order](
    rows.filter(
      (row) =>
        (!decision || row.decision === decision) &&
        (!file || row.file === file) &&
        (!warning || hasWarning(row, warning)) &&
        (!phrase || searchText(row).includes(phrase)),
    ),
  );
  byId("print").textContent = matches.length > 1 ? `Print all ${number(matches.length)}` : "Print";
  showPage(0);
  if (list.getBoundingClientRect().top < 0) byId("segments").scrollIntoView();
}

function show(start, end) {
  const shown = matches.slice(start, end);
  list.innerHTML = shown.map((row) => row.html).join("");
  const range = `${number(start + 1)} to ${number(start + shown.length)} of `;
  const count = `${number(matches.length)} ${matches.length === 1 ? "segment" : "segments"}`;
  const total = matches.length < rows.length ? `, out of ${number(rows.length)}` : "";
  byId("status").textContent = matches.length
    ? `${shown.length < matches.length ? range : ""}${count}${total}`
    : "No segment matches";
}

function showPage(wanted) {
  const pages = Math.max(1, Math.ceil(matches.length / PAGE_SIZE));
  page = Math.min(Math.max(wanted, 0), pages - 1);
  show(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  byId("pager").hidden = pages === 1;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === pages - 1;
  Object.assign(byId("page"), { value: page + 1, max: pages });
  byId("pages").textContent = number(pages);
}

function turnTo(wanted) {
  showPage(wanted);
  list.focus({ preventScroll: true });
  byId("segments").scrollIntoView();
}

/** What the controls are set to, for paper, where they are not shown. */
function settingsInWords() {
  return Array.from(form.querySelectorAll("input, select"))
    .filter((control) => control.value)
    .map((control) => {
      const value = control.selectedOptions?.[0].text ?? `“${control.value}”`;
      return `${control.labels[0].textContent}: ${value}`;
    })
    .join(" · ");
}

form.addEventListener("input", (event) => {
  clearTimeout(typingTimer);
  if (event.target.name === "search") typingTimer = setTimeout(filter, TYPING_PAUSE_MS);
  else filter();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  filter();
});
byId("clear").addEventListener("click", () => {
  form.reset();
  filter();
});
byId("print").addEventListener("click", () => window.print());
byId("previous").addEventListener("click", () => turnTo(page - 1));
byId("next").addEventListener("click", () => turnTo(page + 1));
byId("pager").addEventListener("submit", (event) => {
  event.preventDefault();
  turnTo(Number(byId("page").value) - 1);
});

// A warning's or a file's link in the summary shows just its segments.
for (const link of document.querySelectorAll("a[data-filter]")) {
  link.addEventListener("click", () => {
    form.reset();
    form.elements[link.dataset.filter].value = link.dataset.value;
    filter();
  });
}

window.addEventListener("beforeprint", () => {
  byId("settings").textContent = settingsInWords();
  show(0, matches.length);
});
window.addEventListener("afterprint", () => showPage(page));

byId("controls").hidden = false;
filter();
