"use strict";
// Sorts, searches and pages each table from its rows' text. Cells are only ever written as textContent.
const collator = new Intl.Collator("en", { numeric: true });

function numberIn(text) {
  return text === "infinite" ? Number.MAX_VALUE : parseFloat(text.replaceAll(",", ""));
}

function sorted(rows, column, isText, sign) {
  const keyed = rows.map((row) => [isText ? row.cells[column] : numberIn(row.cells[column]), row]);
  const compare = isText ? collator.compare : (a, b) => a - b;
  // A cell with no number comes last, whichever way the column runs.
  keyed.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || sign * compare(a, b) || 0);
  return keyed.map(([, row]) => row);
}

function enliven(box) {
  const headings = [...box.querySelectorAll("thead th")];
  const isText = headings.map((heading) => heading.classList.contains("text"));
  const [search, pager] = [box.querySelector("input"), box.querySelector(".pager")];
  const size = Number(box.dataset.rows);
  const original = JSON.parse(box.querySelector("script").textContent).map(([cells, best]) => ({ cells, best }));
  let [rows, found, first] = [original, original, 0];

  function line({ cells, best }) {
    const row = document.createElement("tr");
    cells.forEach((text, column) => {
      const cell = row.insertCell();
      cell.textContent = text;
      if (isText[column]) cell.className = "text";
      if (best.includes(column)) cell.className = "best";
    });
    return row;
  }

  function show(start) {
    first = start;
    const shown = found.slice(first, first + size);
    box.querySelector("tbody").replaceChildren(...shown.map(line));
    box.querySelector(".table").scrollTop = 0;
    if (!pager) return;
    const [from, to, all] = [first + 1, first + shown.length, found.length].map((n) => n.toLocaleString("en"));
    pager.querySelector("output").textContent = shown.length ? `Rows ${from} to ${to} of ${all}` : "No rows";
    pager.querySelector(".previous").disabled = first === 0;
    pager.querySelector(".next").disabled = first + size >= found.length;
  }

  function find() {
    const words = search ? search.value.toLowerCase().split(" ").filter(Boolean) : [];
    const has = (row, word) => row.cells.some((text) => text.toLowerCase().includes(word));
    found = rows.filter((row) => words.every((word) => has(row, word)));
    show(0);
  }

  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    rows = sorted(original, column, isText[column], sign);
    find();
  }));
  if (pager) {
    search.addEventListener("input", find);
    pager.querySelector(".previous").addEventListener("click", () => show(first - size));
    pager.querySelector(".next").addEventListener("click", () => show(first + size));
  }
}

document.querySelectorAll(".sortable").forEach(enliven);
