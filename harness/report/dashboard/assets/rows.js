// Filtering and sorting the chart's rows.
// Each row's facts are read once, from the data attributes that rows.py wrote.
const facts = [...rows].map(([host, row]) => {
  const note = row.querySelector(".note");
  const [time, memory, pages] = (row.dataset.cost ?? "").split(" ").map(Number);
  const missed = new Map(pairsIn(row.dataset.missed).map(([field, count]) => [`missed-${field}`, count]));
  const [usable, lacking = ""] = (row.dataset.usable ?? "").split(" ");
  return {
    host, row, note, time, memory, pages, missed,
    words: note.textContent,
    text: `${host} ${note.textContent} ${row.dataset.failing ?? ""}`.toLowerCase(),
    flagged: new Set(row.dataset.flagged?.split(" ")),
    tags: new Set([...row.dataset.tags.split(" "), ...missed.keys()]),
    // From 1, if all pages are usable, to 2, if none is. A host without pages has 0, and so comes last.
    unusable: usable ? 2 - usable : 0,
    lacking,
    changed: Date.parse(row.dataset.changed),
  };
});

// Each sorts by one fact, the greatest first, and shows it in the place of the note.
const SORTINGS = {
  usable: { heading: "Lacking or wrong", fact: "unusable", words: (_, { lacking }) => lacking.replaceAll(",", ", ") },
  change: { heading: "Latest change", fact: "changed", words: (time) => new Date(time).toISOString().slice(0, 10) },
  cost: { heading: "CPU a page", fact: "time", words: milliseconds },
  memory: { heading: "Peak memory", fact: "memory", words: megabytes },
};
let sortedBy = "";

// Gives the heading of the last column, and a function that fills it.
function lastColumn(sorting, tag, field) {
  if (sorting) return [sorting.heading, (found) => (found[sorting.fact] ? sorting.words(found[sorting.fact], found) : "")];
  if (tag.startsWith("missed-")) return ["Stated and not given", ({ missed, pages }) => `on ${missed.get(tag)} of ${counted(pages)}`];
  return ["What is wrong", ({ words, flagged }) => (flagged.has(field) ? [words, `${field}, which costs no points`].filter(Boolean).join(" · ") : words)];
}

function drawRows({ q, show, sort }) {
  const { matches, field, withoutRow } = searchFor(q), sorting = SORTINGS[sort];
  const matching = new Set(facts.filter(matches));
  const [heading, noteOf] = lastColumn(sorting, show, field);
  for (const found of facts) {
    found.row.hidden = !matching.has(found) || (show !== "" && !found.tags.has(show));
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
  const filtered = q.trim() ? matching.size - shown : 0;
  Object.assign(byId("filtered"), {
    hidden: !filtered, href: fragmentOf({ q, sort }), textContent: `The filter hides ${filtered} more. Show all that match`,
  });
  byId("without-row").replaceChildren(...withoutRow.map((name) => el("p", {}, whyNoRow(name))));
  byId("none").hidden = shown + filtered + withoutRow.length > 0;
  const first = shownRows()[0]?.firstElementChild;
  if (first !== firstShown || tabStop?.parentElement.hidden) {
    firstShown = first;
    moveTabStop(first);
  }
}

// The chart is one stop for the Tab key, however many rows it has. The arrow keys move within it.
let tabStop, firstShown;
function moveTabStop(link) {
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = link;
  if (link) link.tabIndex = 0;
}
for (const row of rows.values()) row.firstElementChild.tabIndex = -1;
chart.addEventListener("focusin", ({ target }) => moveTabStop(target));

const shownRows = () => [...chart.children].filter((row) => !row.hidden);

const TICK_GAP = 4;

// Keeps the patterns square in bars that are stretched, and leaves out the dates that would overlap a later one.
new ResizeObserver(([{ target, contentRect }]) => {
  const stretch = chart.dataset.width / Math.max(1, contentRect.width);
  for (const pattern of document.querySelectorAll(".for-bar")) pattern.setAttribute("patternTransform", `scale(${stretch} 1)`);
  let room = Infinity;
  for (const tick of [...target.querySelectorAll("i")].reverse()) {
    const fits = tick.offsetLeft + tick.offsetWidth + TICK_GAP < room;
    tick.classList.toggle("crowded", !fits);
    if (fits) room = tick.offsetLeft;
  }
}).observe(document.querySelector(".ticks"));

byId("legend").open = matchMedia("(min-width: 701px) and (min-height: 601px)").matches;
