// The address's fragment holds all that is shown, so links and the Back button work. Everything goes through `go`.
const panel = byId("panel"), tabs = [...document.querySelectorAll("nav a")];
const CONTROLS = ["q", "show", "sort"];
const NOTHING_CHOSEN = { view: "", q: "", show: "", sort: "", host: "" };
let openHost = "", isGoingBack = false;

const choicesIn = (fragment) => Object.fromEntries(new URLSearchParams(fragment.slice(1)));
const chosen = () => ({ ...NOTHING_CHOSEN, ...choicesIn(location.hash) });
const fragmentOf = (choices) => `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;

// Shows other choices. `state` says how the entry of the history came about.
function go(changes, state = {}, replace = false) {
  const fragment = fragmentOf({ ...chosen(), ...changes });
  if (fragment === fragmentOf(chosen())) return;
  history[replace ? "replaceState" : "pushState"](state, "", fragment);
  draw();
}

function draw() {
  const choices = chosen(), focused = document.activeElement;
  // A filter that the menu does not offer joins it for as long as a link asks for it.
  for (const option of linkedFilters) {
    if (option.value === choices.show) byId("show").append(option);
    else option.remove();
  }
  for (const control of CONTROLS.map(byId)) {
    if (control.value !== choices[control.id]) control.value = choices[control.id];
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  const tab = tabs.find((each) => each.dataset.view === choices.view) ?? tabs[0];
  for (const each of tabs) each.ariaCurrent = each === tab ? "page" : null;
  document.body.dataset.view = tab.dataset.view;
  drawRows(Object.fromEntries(CONTROLS.map((id) => [id, byId(id).value])));
  drawPanel(hostIn(choices.host) ?? choices.host);
  // What had the focus may just have been hidden, as a link in Fields is by following it.
  if (focused !== document.body && !panel.contains(focused) && !focused.checkVisibility()) {
    (tabStop?.checkVisibility() ? tabStop : tab).focus({ preventScroll: true });
  }
}

async function drawPanel(host) {
  if (host === openHost) return;
  openHost = host;
  if (!host) return panel.close();
  const content = rows.has(host)
    ? await loadHost(host).then(hostPanel, () => el("p", {}, "The folder “hosts” must lie beside this page."))
    : el("p", {}, "This dashboard has no such host. ", hostIn(host) && whyNoRow(host));
  if (openHost !== host) return;
  byId("panel-title").textContent = host;
  byId("panel-body").replaceChildren(content);
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
  for (const matrix of panel.querySelectorAll(".matrix")) matrix.parentElement.scrollLeft = matrix.offsetWidth;
}

// Opens a host's panel. `hosts` counts the history's entries since the panel was last closed, which is how far closing
// it must go back. It stays 0 if the page was loaded with a panel open, since there is then nothing to go back to.
function showHost(host) {
  const hosts = history.state?.hosts ?? 0;
  go({ host }, { hosts: openHost && !hosts ? 0 : hosts + 1 });
}

// Closing goes back, so that hosts which were opened and closed leave nothing for the Back button to step through.
function closeHost() {
  if (isGoingBack || !openHost) return;
  isGoingBack = history.state?.hosts > 0;
  if (isGoingBack) history.go(-history.state.hosts);
  else go({ host: "" }, {}, true);
}

addEventListener("popstate", () => {
  isGoingBack = false;
  draw();
});

// A closed menu takes a new value with each arrow key, while that key's event is handled.
let isKeyInMenu = false;
byId("controls").addEventListener("keydown", ({ target }) => {
  isKeyInMenu = target.matches("select");
  setTimeout(() => { isKeyInMenu = false; });
});

// A search is one entry of the history, however many keys it took. Keys in a menu make none.
byId("controls").addEventListener("input", ({ target }) => {
  const isTyped = target.id === "q" && target.value !== "";
  go({ [target.id]: target.value }, { isTyped }, isKeyInMenu || (isTyped && history.state?.isTyped));
});
byId("controls").addEventListener("submit", (event) => {
  event.preventDefault();
  const [row, other] = shownRows();
  if (row && !other) showHost(row.dataset.host);
});

byId("close").addEventListener("click", closeHost);
panel.addEventListener("cancel", (event) => {
  event.preventDefault();
  closeHost();
});
panel.addEventListener("close", () => panel.open || closeHost());  // A browser need not let Escape be cancelled.

addEventListener("click", (event) => {
  if (event.target === panel && event.clientX < panel.getBoundingClientRect().left) closeHost();
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const choices = choicesIn(link.hash);
  if (choices.host) return showHost(choices.host);
  // A tab keeps the search and the filter. Any other link leads to just the hosts that it names.
  go("view" in choices ? choices : { ...NOTHING_CHOSEN, ...choices });
  scrollTo(0, 0);
});

addEventListener("keydown", (event) => {
  if (panel.open) return;
  if (event.key === "/" && event.target !== byId("q")) {
    event.preventDefault();
    go({ view: "" });
    byId("q").focus();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && (chart.contains(event.target) || event.target === byId("q"))) {
    const stops = [byId("q"), ...shownRows().map((row) => row.firstElementChild)];
    const next = stops[stops.indexOf(event.target) + step];
    event.preventDefault();
    next?.focus({ preventScroll: true });
    next?.parentElement.scrollIntoView({ block: "nearest" });
  }
});

draw();
