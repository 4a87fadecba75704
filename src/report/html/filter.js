// Narrows the page to the actions, properties and loops whose names have every word typed.
"use strict";

const input = /** @type {HTMLInputElement} */ (document.getElementById("filter"));

/** @type {(names: string, words: string[]) => boolean} */
const matches = (names, words) => words.every((word) => names.toLowerCase().includes(word));

/**
 * Keeps the rows and columns that have a matching check, and counts those checks.
 * @type {(table: HTMLTableElement, words: string[]) => number}
 */
function filterMatrix(table, words) {
  const [head, ...rows] = table.rows;
  const kept = new Set([0]);
  let count = 0;
  for (const row of rows) {
    const before = count;
    [...row.cells].forEach((cell, column) => {
      if (column === 0 || !cell.firstChild) return;
      if (matches(`${row.cells[0].title} ${head.cells[column].title}`, words)) {
        kept.add(column);
        count += 1;
      }
    });
    row.hidden = count === before;
  }
  for (const row of [head, ...rows]) {
    if (row.hidden) continue;
    [...row.cells].forEach((cell, column) => cell.toggleAttribute("hidden", !kept.has(column)));
  }
  return count;
}

function filter() {
  const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
  let count = 0;
  for (const group of document.querySelectorAll(".group")) {
    const table = group.querySelector(".matrix table");
    let shown = table ? filterMatrix(table, words) : 0;
    for (const item of group.querySelectorAll("[data-names]")) {
      item.hidden = !matches(item.dataset.names, words);
      if (!item.hidden) shown += 1;
    }
    group.hidden = shown === 0;
    count += shown;
  }
  const nothing = words.length > 0 && count === 0;
  document.getElementById("matches").textContent = nothing ? "Nothing matches." : "";
}

/** Unfolds the finding that a link leads to. @type {(fragment: string) => void} */
function reveal(fragment) {
  const card = document.getElementById(fragment.slice(1));
  if (!(card instanceof HTMLDetailsElement)) return;
  card.hidden = card.parentElement.hidden = false;
  card.open = true;
}

input.addEventListener("input", filter);
document.addEventListener("click", ({ target }) => reveal(target.closest("a")?.hash ?? ""));
document.getElementById("search").hidden = false;
reveal(location.hash);
input.value = new URLSearchParams(location.search).get("filter") ?? "";
if (input.value) filter();
