// The panel of one host. Text from pages only ever becomes text nodes.
"use strict";

const BANDS = document.body.dataset.bands.split(" ").map(Number);
const STATE_STYLES = { value: "s4", "n/a": "no-data", empty: "s2", missing: "s1", crash: "s0" };
const loading = new Map();

function tardirHost(data) {
  loading.get(data.host).resolve(data);
}

function loadHost(host) {
  if (!loading.has(host)) {
    const entry = {};
    entry.promise = new Promise((resolve, reject) => {
      entry.resolve = resolve;
      document.head.append(el("script", { src: `hosts/${encodeURIComponent(host)}.js`, onerror: reject }));
    });
    loading.set(host, entry);
  }
  return loading.get(host).promise;
}

function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(3).filter((child) => child || child === 0));
  return element;
}

const muted = (...text) => el("span", { className: "muted" }, text);
const bandOf = (score) => `s${BANDS.filter((lowest) => score >= lowest).length - 1}`;
const shownScore = (score) => String(Math.floor(score + 1e-9));
const counted = (n, noun = "page") => `${n} ${noun}${n === 1 ? "" : "s"}`;
const milliseconds = (seconds) => `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
const tally = (counts) => Object.entries(counts).filter(([name, n]) => n && name !== "size").map(([name, n]) => `${n} ${name}`).join(", ");
const pageLink = (url) => (/^https?:\/\//i.test(url) ? el("a", { href: url, rel: "noreferrer", textContent: url }) : url);
const section = (title, ...content) => [el("h3", {}, title), ...content];

function table(headings, rows, className = "") {
  const head = el("thead", {}, el("tr", {}, headings.map((heading) => el("th", {}, heading))));
  return el("div", { className: "scroll", tabIndex: 0 }, el("table", { className }, head, el("tbody", {}, rows)));
}

function verdict({ latest, blame, known_issues }) {
  const { parse, counts } = latest;
  const chip = el("span", { className: `chip ${parse ? bandOf(parse.score) : "no-data"}` }, latest.state);
  const age = latest.age === null ? "" : `The newest page is ${counted(latest.age, "day")} old.`;
  return [
    el("p", {}, chip, parse ? `${tally(parse.outcomes)} with ${parse.version}, ` : "", `as of ${latest.day}`),
    counts && el("p", {}, muted(
      `Sample from ${latest.source}${latest.crawl ? ` ${latest.crawl}` : ""}: ${tally(counts) || "no captures"}. ${age}`,
      latest.complete ? "" : " The sample is not complete.")),
    parse && el("p", {}, muted(`${parse.time} of CPU a page, about ${parse.energy} (an estimate); ${parse.memory} at the peak.`)),
    blame && el("p", { className: "box" }, el("b", {}, `${blame[0]}: `), blame[1],
      blame[2] && [el("br", {}), el("b", {}, "Since when: "), blame[2]], blame[3] && [el("br", {}), el("code", {}, blame[3])]),
    known_issues.map(([field, reason, expires, link]) => el("p", { className: "box" },
      el("b", {}, `Known issue${field ? ` (${field})` : ""} until ${expires}: `), reason, link && [" ", pageLink(link)])),
    rows.has(latest.moved_to) && el("p", {}, "Its history goes on at ", el("a", { href: `#host=${latest.moved_to}` }, latest.moved_to)),
  ];
}

function causeBox({ title, message, evidence, costs, urls }) {
  const items = urls.map((url) => el("li", {}, pageLink(url)));
  return el("div", { className: "box" },
    el("p", {}, el("b", {}, title), " ", muted(`on ${counted(urls.length)}`)),
    message && el("p", {}, el("code", {}, message)),
    evidence.length > 0 && el("pre", {}, evidence.join("\n")),
    !costs && el("p", {}, muted("This does not lower the score.")),
    el("ul", {}, items.slice(0, 2)),
    items.length > 2 && el("details", {}, el("summary", {}, `${items.length - 2} more`), el("ul", {}, items.slice(2))));
}

function commandBox(command) {
  const copy = el("button", { type: "button" }, "Copy");
  copy.onclick = () => navigator.clipboard.writeText(command).then(() => { copy.textContent = "Copied"; }, () => {});
  return el("div", { className: "command" }, el("pre", {}, command), navigator.clipboard && copy);
}

// Neighbouring releases with the same results share a line, so that the changes stand out.
function matrixTable({ versions, matrix }) {
  const lines = [];
  for (const version of versions) {
    const cells = matrix.map(([, results]) => results[version]);
    const last = lines.at(-1);
    if (last && JSON.stringify(last.cells) === JSON.stringify(cells)) last.lowest = version;
    else lines.push({ highest: version, cells });
  }
  const cell = (result) => result
    ? el("td", { className: bandOf(result[0]) }, el("b", {}, shownScore(result[0])), " ", el("small", {}, `(${result[1]})`))
    : el("td", {});
  const line = ({ lowest, highest, cells }) => el("tr", {}, el("th", {}, lowest ? `${lowest} – ${highest}` : highest), cells.map(cell));
  return table(["Release", ...matrix.map(([day]) => day)], lines.map(line), "matrix");
}

function coverageLine([field, group, states]) {
  const parts = Object.keys(STATE_STYLES).filter((state) => states[state]).map((state) => {
    const part = el("span", { className: STATE_STYLES[state] });
    part.style.flex = states[state];
    return part;
  });
  const { value = 0, ...others } = states;
  const text = Object.keys(others).length ? tally(others) : `all ${value}`;
  return el("li", { className: group }, el("span", {}, field), el("span", { className: "stack" }, parts), muted(text));
}

function dateLine([day, score, pages, version, words, age, time, memory]) {
  const hasScore = score !== null;
  const cells = [day, hasScore ? shownScore(score) : "", pages || "", version, age === null ? "" : counted(age, "day"),
    hasScore && milliseconds(time), hasScore && `${(memory / 1e6).toFixed(1)} MB`, words];
  return el("tr", {}, cells.map((cell) => el("td", {}, cell)));
}

function hostPanel(data) {
  const otherPage = ([url, what, target]) => el("li", {}, muted(`${what} `), pageLink(url), target && [" → ", pageLink(target)]);
  return el("div", {},
    verdict(data),
    data.causes.length > 0 && section("Failing pages, by cause", data.causes.map(causeBox)),
    data.command && section("Reproduce it", commandBox(data.command)),
    data.matrix.length > 0 && section("Releases by dates", el("p", {}, muted("Score (pages). Each column is one set of pages, under the first date that sampled it.")), matrixTable(data)),
    data.coverage.length > 0 && section("Coverage of fields", el("ul", { className: "coverage" }, data.coverage.map(coverageLine))),
    data.other_pages.length > 0 && section("Pages that were not parsed", el("ul", {}, data.other_pages.map(otherPage))),
    section("Each date", table(["Date", "Score", "Pages", "Release", "Age", "CPU a page", "Memory", "What"], data.dates.map(dateLine).reverse())),
    data.owner_note && section("A note for the site's owner", el("details", {}, el("summary", {}, "Show the draft"), el("pre", {}, data.owner_note))));
}
