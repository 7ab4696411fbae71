// Sorts and filters the report's tables. Without it they still show, in their own order.
"use strict";

function sortBy(header) {
  const table = header.closest("table");
  const flipped = { ascending: "descending", descending: "ascending" };
  const order = flipped[header.getAttribute("aria-sort")] ?? header.dataset.sort;
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", order);
  const names = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) => ("value" in a.dataset ? a.dataset.value - b.dataset.value : names.compare(a.textContent.trim(), b.textContent.trim()));
  const sign = order === "ascending" ? 1 : -1;
  const rows = [...table.tBodies[0].rows];
  table.tBodies[0].append(...rows.sort((a, b) => sign * compare(a.cells[header.cellIndex], b.cells[header.cellIndex])));
}

for (const header of document.querySelectorAll("th[data-sort]")) {
  const button = Object.assign(document.createElement("button"), { type: "button", onclick: () => sortBy(header) });
  button.append(...header.childNodes);
  header.append(button);
}

const plain = (text) => text.normalize("NFD").replace(/\p{Mark}/gu, "").toLowerCase();

for (const search of document.querySelectorAll("input[type=search]")) {
  search.hidden = false;
  search.oninput = () => {
    const words = plain(search.value).split(/\s+/);
    for (const row of document.querySelectorAll("table.searchable tbody tr")) {
      const text = plain([...row.querySelectorAll(".text")].map((cell) => cell.textContent).join(" "));
      row.hidden = !words.every((word) => text.includes(word));
    }
  };
}
