// The panel of one host.
const BANDS = document.body.dataset.bands.split(" ").map(Number);
const CAUSES_SHOWN = 4, PAGES_SHOWN = 2, ROWS_SHOWN = 3;

const muted = (...text) => el("span", { className: "muted" }, text);
const remark = (...text) => el("p", { className: "muted" }, text);
const box = (...content) => el("div", { className: "box" }, content);
const labelled = (label, ...text) => el("p", {}, el("b", {}, `${label}: `), text);
const folded = (summary, ...content) => el("details", {}, el("summary", {}, summary), content);
const section = (title, ...content) => el("section", {}, el("h3", {}, title), content);
const line = (...cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell)));
const bandOf = (score) => `s${BANDS.filter((lowest) => score >= lowest).length - 1}`;
const pageLink = (url) => (/^https?:\/\//i.test(url) ? el("a", { href: url, rel: "noreferrer", textContent: url }) : url);
const stack = (...parts) => el("span", { className: "stack" }, parts.map(([className, width]) => el("i", { className, style: `width: ${width}` })));

function table(headings, lines, className = "") {
  const head = el("thead", {}, el("tr", {}, headings.map((heading) => el("th", {}, heading))));
  return el("div", { className: "scroll", tabIndex: 0 }, el("table", { className }, head, el("tbody", {}, lines)));
}

function copyable(text) {
  const copy = el("button", { type: "button" }, "Copy");
  copy.onclick = () => navigator.clipboard.writeText(text).then(() => { copy.textContent = "Copied"; }, () => {});
  return el("div", { className: "copyable" }, el("pre", {}, text), navigator.clipboard && copy);
}

// The score, and all that limits what it says.
function status(latest) {
  const { parse, counts, last_seen: seen } = latest, heading = document.body.dataset.release;
  const chip = el("span", { className: `chip ${parse?.comparable ? bandOf(parse.score) : "no-data"}` }, latest.state);
  const age = latest.age === null ? "" : ` The newest page is ${counted(latest.age, "day")} old.`;
  return [
    el("p", {}, chip, parse && `on ${counted(parse.pages)} (${parse.verdicts}) with release ${parse.version}, `, `as of ${latest.day}`),
    parse && remark("The score is 0 to 100: how much of what a page states the scraper gives."),
    counts && remark(
      `Sample from ${latest.source}${latest.crawl ? ` ${latest.crawl}` : ""}: ${counts}.${age}`,
      !latest.complete && " The sample is not complete."),
    !latest.is_current && labelled("Not checked", "the last run did not get to this host, so this is an earlier result."),
    parse && parse.version !== heading && labelled("Another release", `this rests on ${parse.version}, not on ${heading}.`),
    parse?.unchecked > 0 && labelled("Not judged yet", `${counted(parse.unchecked)} had been pruned, or lay beyond the budget, so today's rules have not seen them.${parse.comparable ? "" : " The score is compared with no other until they are: by tardir report, or by a check for that date, which fetches pruned pages."}`),
    seen && labelled("Last seen", `${seen.state} on ${seen.day}`, seen.failing && `, failing at ${seen.failing}`, "."),
    rows.has(latest.moved_to) && el("p", {}, "Its history goes on at ", el("a", { href: `#host=${latest.moved_to}` }, latest.moved_to)),
  ];
}

// A command that takes long is offered further down, after the quick ones.
function blameBox({ headline, reason, since, command, command_costs: costs }) {
  return box(labelled(headline, reason), since && labelled("Since when", since), command && !costs && copyable(command));
}

function knownIssueBox([field, reason, expires, link]) {
  return box(labelled(`Known issue${field ? ` (${field})` : ""} until ${expires}`, reason, link && [" ", pageLink(link)]));
}

function acceptedBox([field, kind, reason, link, pages]) {
  return box(labelled(`Accepted (${field}: ${kind})`, reason, link && [" ", pageLink(link)], " ",
    muted(pages ? `On ${counted(pages)}.` : "It matches no present failure.")));
}

function usableLine([pages, of, lacking]) {
  const fields = Object.entries(lacking).map(([field, count]) => `${field} on ${count}`).join(", ");
  return labelled("Pages with every field that you require", `${pages} of ${counted(of)}.`, fields && ` Lacking or wrong: ${fields}.`);
}

// Every second part of a text is marked. Where the fault is a missing space, the marked spaces get a sign.
function markedText(parts, showsSpaces) {
  if (!parts.join("")) return null;
  return parts.map((part, at) => (at % 2 && part ? el("mark", {}, showsSpaces ? part.replaceAll(" ", "␣\u200b") : part) : part));
}

// The page's lines beside the scraper's. tardir's remarks, and markup that is like neither, stand beneath their row.
function sideTable({ title, also, doubtful, spacing, rows, more, note }) {
  const blank = (text) => el("i", { className: "muted" }, text);
  const beneath = (...content) => el("tr", { className: "beneath" }, el("td", { colSpan: 2 }, content));
  const lines = rows.map(([page, scraper, markup, said]) => [
    line(markedText(page, spacing) || blank("–"), markedText(scraper) || blank("nothing")),
    said && beneath(`↳ ${said}`),
    markup.length > 0 && beneath("↳ the site's markup has ", markedText(markup))]);
  const headings = ["The page says", "The scraper gives"], rest = lines.splice(ROWS_SHOWN);
  const evidence = [
    lines.length > 0 && table(headings, lines, "sides"),
    rest.length > 0 && folded(counted(rest.length + more, "more line"), table(headings, rest, "sides"),
      more > 0 && remark(`tardir debug with --url shows the last ${more}.`)),
    el("p", { className: "where" }, note && `${note} `, !also && muted(title)),
  ];
  return also ? folded(`Also on this page${doubtful ? " (may be no fault)" : ""}: ${also}`, evidence) : evidence;
}

function entryFold(summary, [covers, text]) {
  return folded(summary, remark(`Add this to known-issues.toml, with your own reason. ${covers}`), copyable(text));
}

function causeBox({ sentence, gravity, cost, title, message, call, sides, evidence, urls, accept, issue }) {
  const items = urls.map((url, at) => el("li", {}, muted(at ? "Also: " : "Example: "), pageLink(url))), rest = items.splice(PAGES_SHOWN);
  return box(
    el("h4", {}, sentence),
    el("p", {}, el("b", { className: "gravity" }, gravity), " ", cost),
    sides.map(sideTable),
    evidence.length > 0 && el("pre", {}, evidence.join("\n")),
    el("p", { className: "where" }, muted("Where to mend it: "), title),
    message && el("p", { className: "where" }, el("code", {}, message)),
    call && el("p", { className: "where" }, muted("In shared code: "), el("code", {}, call)),
    el("ul", { className: "where" }, items),
    rest.length > 0 && folded(counted(rest.length, "more page"), el("ul", { className: "where" }, rest)),
    accept && entryFold("Not a fault?", accept),
    issue && entryFold("A fault, but it must wait?", issue));
}

// Causes that cost nothing are folded away, unless there is no score for them to lower.
function causesSection({ causes, latest }) {
  const seen = latest.last_seen?.debug && latest.last_seen;
  const free = latest.parse || seen ? causes.filter((cause) => !cause.costs) : [];
  const slips = causes.filter((cause) => cause.slip && !cause.doubtful);
  const doubts = causes.filter((cause) => cause.doubtful && !free.includes(cause));
  const costly = causes.filter((cause) => !free.includes(cause) && !cause.slip && !cause.doubtful), rest = costly.splice(CAUSES_SHOWN);
  return section(seen ? `Faults on ${seen.day}, by cause` : "Faults, by cause",
    remark("Markup is the recipe data that the site publishes for search engines (schema.org markup)."),
    costly.map(causeBox),
    rest.length > 0 && folded(counted(rest.length, "more cause"), rest.map(causeBox)),
    doubts.length > 0 && [el("h3", {}, "Worth a look: may be no fault"),
      remark("tardir may have misread the page here, so each of these costs no more than a minor fault."), doubts.map(causeBox)],
    slips.length > 0 && el("details", { open: costly.length === 0 },
      el("summary", {}, `${counted(slips.length, "small fault")}, under two points each`), slips.map(causeBox)),
    free.length > 0 && folded(`${counted(free.length, "cause")} at no cost to the score`, free.map(causeBox)));
}

function siteSection({ site_side: sentences, letter, letter_file: file, letter_notes: notes }) {
  return section("On the site's side",
    [...sentences, ...notes].map((sentence) => el("p", {}, sentence)),
    file && el("p", {}, "A letter is ready to send: ", el("a", { href: encodeURI(file) }, file)),
    letter && folded("A letter to the site's owner", copyable(letter)));
}

// Neighbouring releases with the same results share a line, so that the changes stand out.
function matrixSection({ versions, matrix }) {
  const groups = [];
  for (const version of versions) {
    const cells = matrix.map(([, results]) => results[version]);
    const last = groups.at(-1);
    if (last && JSON.stringify(last.cells) === JSON.stringify(cells)) last.lowest = version;
    else groups.push({ highest: version, cells });
  }
  const cell = (result) => result
    ? el("td", { className: result[0] === null ? "" : bandOf(result[0]) }, el("b", {}, shownScore(result[0])), " ", el("small", {}, `(${result[1]})`))
    : el("td", {});
  const lines = groups.map(({ lowest, highest, cells }) => el("tr", {}, el("th", {}, lowest ? `${lowest} – ${highest}` : highest), cells.map(cell)));
  return section("Releases by dates",
    remark("The score, and in brackets the number of pages. Each column is one set of pages, under the first date that sampled it."),
    table(["Release", ...matrix.map(([day]) => day)], lines, "matrix"));
}

function coverageSection({ coverage, latest: { parse: { pages } } }) {
  const share = (count) => `${100 * count / pages}%`;
  const fieldLine = ([field, group, given, stated, missed, crashes]) => line(
    el("span", { className: group }, field), given, stated, stack(["s4", share(given)], ["s1", share(missed)]),
    [missed && `${missed} missed`, crashes && `${crashes} crashed`].filter(Boolean).join(", "));
  const isAbsent = ([, group, given, stated]) => group === "optional" && !given && !stated;
  const absent = coverage.filter(isAbsent).map(([field]) => field);
  return section("Coverage of fields",
    table([`Of ${counted(pages)}`, "Given", "Stated", "", ""], coverage.filter((field) => !isAbsent(field)).map(fieldLine), "coverage"),
    absent.length > 0 && remark(`Neither given nor stated: ${absent.join(", ")}.`));
}

function costsSection({ steps, latest: { parse } }) {
  const stepLine = ([name, time, share, isPaidFor, isSum]) => line(isSum ? el("b", {}, name) : name, time, share, stack([isPaidFor ? "s1" : "size", share]));
  return section("Costs",
    el("p", {}, `${milliseconds(parse.time)} of CPU a page, about ${energy(parse.time)} (an estimate); ${megabytes(parse.memory)} at the peak.`,
      parse.measured_with && ` Measured under ${parse.measured_with}, with the same code.`),
    steps.length > 0 && table(["Step", "CPU a page", "Share", ""], steps.map(stepLine), "steps"));
}

function datesSection({ dates }) {
  const dateLine = ([day, pages, words, age, score, version, time, memory]) => line(
    day, version && shownScore(score), pages || "", version, age !== null && counted(age, "day"),
    version && milliseconds(time), version && megabytes(memory), words);
  return section("Each date", table(["Date", "Score", "Pages", "Release", "Age", "CPU a page", "Memory", "What"], dates.map(dateLine).reverse(), "dates"));
}

function hostPanel(data) {
  const otherPage = ([url, what, target]) => el("li", {}, muted(`${what} `), pageLink(url), target && [" → ", pageLink(target)]);
  const debug = data.latest.last_seen?.debug || data.debug;
  return el("div", {},
    status(data.latest),
    data.usable && usableLine(data.usable),
    data.blame && blameBox(data.blame),
    data.known_issues.map(knownIssueBox),
    data.accepted.map(acceptedBox),
    data.lapsed.map((why) => remark(`It is on the to-do list again: ${why}.`)),
    data.causes.length > 0 && causesSection(data),
    debug && section("Reproduce it", copyable(debug)),
    data.fix && section("Try a patch", copyable(data.fix)),
    data.blame?.command_costs && section("Find when it began", remark(data.blame.command_costs), copyable(data.blame.command)),
    (data.site_side.length > 0 || data.letter_file || data.letter_notes.length > 0) && siteSection(data),
    data.matrix.length > 0 && matrixSection(data),
    data.latest.parse && [coverageSection(data), costsSection(data)],
    data.other_pages.length > 0 && section("Pages that were not parsed", el("ul", {}, data.other_pages.map(otherPage))),
    data.dates.length > 0 && datesSection(data));
}
