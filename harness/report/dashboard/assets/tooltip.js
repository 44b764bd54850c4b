// The tooltip over a bar, and over a note that has no room.
const tip = byId("tip");
const dateEdges = pairsIn(chart.dataset.dates);
let pointer = null;

function hideTip() {
  pointer = null;
  tip.hidden = true;
}

// Gives the lines about the result that holds at one place of a bar. It may be of the host that the site moved from.
async function resultLines(row, share) {
  const [day] = dateEdges.findLast(([, x]) => x <= share * chart.dataset.width) ?? dateEdges[0];
  const [began, host] = pairsIn(row.dataset.spans).findLast(([since]) => since <= day) ?? [day, row.dataset.host];
  const data = await loadHost(host).catch(() => null);
  const result = data?.dates.findLast(([since]) => since <= began);
  if (!result) return [];
  const [since, pages, words, , score, version] = result;
  const scored = version && score !== null && `Score ${shownScore(score)} on ${counted(pages)}, with release ${version}`;
  return [`${host}, ${since}`, scored, words];
}

async function linesAt({ target, clientX }) {
  const bar = target.closest("svg"), box = bar?.getBoundingClientRect();
  if (bar) return resultLines(bar.closest("li"), (clientX - box.left) / box.width);
  const isCut = target.matches(".note, .name") && (target.scrollHeight > target.clientHeight || target.scrollWidth > target.clientWidth);
  return isCut ? [target.textContent] : [];
}

chart.addEventListener("pointermove", async (event) => {
  hideTip();
  if (event.pointerType !== "mouse") return;
  pointer = event;
  const lines = (await linesAt(event)).filter(Boolean);
  if (pointer !== event || lines.length === 0) return;
  tip.textContent = lines.join("\n");
  tip.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = event.clientY + 14 + tip.offsetHeight < clientHeight;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${fitsBelow ? event.clientY + 14 : event.clientY - 8 - tip.offsetHeight}px`;
});
chart.addEventListener("pointerleave", hideTip);
for (const name of ["scroll", "keydown", "click"]) addEventListener(name, hideTip);
