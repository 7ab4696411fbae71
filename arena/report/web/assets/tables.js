// Sorts and filters the report's tables. Without it they still show, in their own order.
"use strict";

// The history keeps the filter and the order, so that Back returns to the same rows.
const remember = (change) => history.replaceState({ ...history.state, ...change }, "");

function sortBy(header, order) {
  const table = header.closest("table");
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", order);
  const names = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) => ("value" in a.dataset ? a.dataset.value - b.dataset.value : names.compare(a.textContent.trim(), b.textContent.trim()));
  const sign = order === "ascending" ? 1 : -1;
  const rows = [...table.tBodies[0].rows];
  table.tBodies[0].append(...rows.sort((a, b) => sign * compare(a.cells[header.cellIndex], b.cells[header.cellIndex])));
}

function makeSortable(table, number) {
  const flipped = { ascending: "descending", descending: "ascending" };
  for (const header of table.querySelectorAll("th[data-sort]:not(:has(button))")) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.onclick = () => {
      const order = flipped[header.getAttribute("aria-sort")] ?? header.dataset.sort;
      sortBy(header, order);
      remember({ [number]: { column: header.cellIndex, order } });
    };
    button.append(...header.childNodes);
    header.append(button);
    if (history.state?.[number]?.column === header.cellIndex) sortBy(header, history.state[number].order);
  }
}

const plain = (text) => text.normalize("NFD").replace(/\p{Mark}/gu, "").toLowerCase();

function filter(query) {
  const words = plain(query).split(/\s+/);
  for (const row of document.querySelectorAll("table.searchable tbody tr")) {
    const text = plain([...row.querySelectorAll(".text")].map((cell) => cell.textContent).join(" "));
    row.hidden = !words.every((word) => text.includes(word));
  }
}

function makeSearchable(search) {
  Object.assign(search, { hidden: false, value: history.state?.query ?? "" });
  if (search.value) filter(search.value);
  search.oninput = () => {
    filter(search.value);
    remember({ query: search.value });
  };
}

function setUpTables() {
  document.querySelectorAll("table").forEach(makeSortable);
  document.querySelectorAll("input[type=search]").forEach(makeSearchable);
}

setUpTables();
addEventListener("refreshed", setUpTables); // by a live site
