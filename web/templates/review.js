// The review page's search box and its print preparation. The filters need no script.

const normalizeText = (text) => text.normalize("NFKC").toLowerCase().trim();
const searchBox = document.getElementById("search");
const emptyMessage = document.querySelector(".nothing");
let searchIndex;

// Only the ids are indexed: searching the reports' text would lay out every collapsed report.
function buildSearchIndex() {
  return [...document.querySelectorAll("main > section")].map((section) => ({
    section,
    entries: [...section.querySelectorAll(".who")].map((cell) => ({
      report: cell.closest(".report"),
      ids: [...cell.querySelectorAll("b, details bdi")].map((id) => normalizeText(id.textContent)),
    })),
  }));
}

function applySearch() {
  const term = normalizeText(searchBox.value);
  searchIndex ??= buildSearchIndex();
  for (const { section, entries } of searchIndex) {
    for (const { report, ids } of entries) {
      report.toggleAttribute("hidden", !ids.some((id) => id.includes(term)));
    }
    section.toggleAttribute("hidden", entries.every(({ report }) => report.hidden));
  }
  const isEmpty = term !== "" && !searchIndex.some(({ entries }) => entries.some(({ report }) => isListed(report)));
  emptyMessage.classList.toggle("shown", isEmpty);
}

function isListed(report) {
  return !report.hidden && report.checkVisibility();
}

searchBox.hidden = false;
searchBox.addEventListener("input", applySearch);
document.addEventListener("change", () => searchBox.value && applySearch());

// The print styles hide the list if a report is expanded, even one that is filtered out.
addEventListener("beforeprint", () => {
  const unlistedReports = [...document.querySelectorAll(".report[open]")].filter((report) => !isListed(report));
  const setExpanded = (isExpanded) => unlistedReports.forEach((report) => { report.open = isExpanded; });
  setExpanded(false);
  addEventListener("afterprint", () => setExpanded(true), { once: true });
});
