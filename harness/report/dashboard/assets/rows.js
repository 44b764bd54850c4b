// Searching, filtering and sorting the chart's rows.
const facts = [...rows].map(([host, row]) => {
  const note = row.querySelector(".note");
  const [time, memory, pages] = (row.dataset.cost ?? "").split(" ").map(Number);
  const missed = new Map(pairsIn(row.dataset.missed).map(([field, count]) => [`missed-${field}`, count]));
  return {
    host, row, note, time, memory, pages, missed,
    words: note.textContent,
    text: `${host} ${note.textContent} ${row.dataset.failing ?? ""}`.toLowerCase(),
    tags: new Set([...row.dataset.tags.split(" "), ...missed.keys()]),
    changed: Date.parse(row.dataset.changed),
  };
});

// Each sorts by one fact, the greatest first, and shows it in the place of the note.
const SORTINGS = {
  change: { heading: "Latest change", fact: "changed", words: (time) => new Date(time).toISOString().slice(0, 10) },
  cost: { heading: "CPU a page", fact: "time", words: milliseconds },
  memory: { heading: "Peak memory", fact: "memory", words: megabytes },
  energy: { heading: "Energy a page (estimate)", fact: "time", words: energy },
};
let sortedBy = "";

// A host's whole name or address finds that host alone, so food.com does not find bbcgoodfood.com.
function matcher(word) {
  const host = hostIn(word);
  if (rows.has(host)) return (found) => found.host === host;
  const part = host && word.includes("/") ? host : word.replace(/^(https?:\/\/)?(www\.)?/, "");
  return (found) => found.text.includes(part);
}

// Gives the heading of the last column, and a function that fills it.
function lastColumn(sorting, tag) {
  if (sorting) return [sorting.heading, (found) => (found[sorting.fact] ? sorting.words(found[sorting.fact]) : "")];
  if (tag.startsWith("missed-")) return ["Stated and not given", ({ missed, pages }) => `on ${missed.get(tag)} of ${counted(pages)}`];
  return ["What fails", (found) => found.words];
}

function drawRows({ q, show, sort }) {
  const matchers = q.toLowerCase().split(/\s+/).map(matcher), sorting = SORTINGS[sort];
  const [heading, noteOf] = lastColumn(sorting, show);
  for (const found of facts) {
    found.row.hidden = !matchers.every((matches) => matches(found)) || (show !== "" && !found.tags.has(show));
    if (!found.row.hidden && found.note.textContent !== noteOf(found)) found.note.textContent = noteOf(found);
  }
  if (sortedBy !== sort) {
    sortedBy = sort;
    const value = (found) => (sorting && found[sorting.fact]) || 0;
    chart.append(...facts.toSorted((one, other) => value(other) - value(one)).map((found) => found.row));
  }
  const shown = shownRows().length;
  byId("note-heading").textContent = heading;
  byId("shown").value = shown === rows.size ? "" : `${shown} of ${counted(rows.size, "host")}`;
  byId("none").hidden = shown > 0;
}

const shownRows = () => [...chart.children].filter((row) => !row.hidden);

// Keeps the patterns square in bars that are stretched, and leaves out the dates that would overlap.
new ResizeObserver(([{ target, contentRect }]) => {
  const stretch = chart.dataset.width / Math.max(1, contentRect.width);
  for (const pattern of document.querySelectorAll(".for-bar")) pattern.setAttribute("patternTransform", `scale(${stretch} 1)`);
  let room = contentRect.width + 4;
  for (const tick of [...target.children].reverse()) {
    const fits = tick.offsetLeft + tick.offsetWidth < room;
    tick.classList.toggle("crowded", !fits);
    if (fits) room = tick.offsetLeft;
  }
}).observe(document.querySelector(".ticks"));

byId("legend").open = matchMedia("(min-width: 701px) and (min-height: 601px)").matches;
