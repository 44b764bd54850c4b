// What the words in the search box mean: sites, fields, states, or parts of a row's text.
const FIELDS = new Set([...document.querySelectorAll("[data-field]")].map((line) => line.dataset.field));
const SUPPORTED_WITHOUT_ROW = new Set(chart.dataset.withoutRow.split(" "));
const linkedFilters = [...byId("linked-filters").content.children];
const STATES = [...byId("show").querySelectorAll("[data-words]"), ...linkedFilters].filter(({ value }) => !value.startsWith("missed-"));

const fieldIn = (text) => [text, `${text}s`].map((name) => name.replace(/[\s-]+/g, "_")).find((name) => FIELDS.has(name));

// Commas part the words, but not within an address. Punctuation that was pasted along is dropped.
const wordsIn = (text) => text.toLowerCase().split(/\s+/)
  .flatMap((word) => (word.includes("/") ? word : word.split(/[,;]/)))
  .map((word) => word.replace(/^[(<["']+|[,;)>\]"']+$/g, "")).filter(Boolean);

// Gives the tags of the state that has just these words, or else of those that have them among others.
function statesIn(phrase) {
  const exact = STATES.filter(({ dataset }) => dataset.words === phrase);
  const partly = STATES.filter(({ dataset }) => ` ${dataset.words.replace(/[,:]/g, "")} `.includes(` ${phrase} `));
  return (exact.length ? exact : partly).map(({ value }) => value);
}

// Gives the supported host that a name belongs to: itself, or allrecipes.com for m.allrecipes.com.
function supportedHost(name) {
  const domains = name.split(".").map((_, n, labels) => labels.slice(n).join("."));
  return domains.find((domain) => rows.has(domain) || SUPPORTED_WITHOUT_ROW.has(domain));
}

// Says why a site has no row, and what would give it one.
function whyNoRow(name) {
  const host = supportedHost(name), library = `recipe-scrapers ${document.body.dataset.release}`;
  if (!host) return [`${name} is not supported by ${library}. To write a scraper for it: `, el("code", {}, `tardir add ${name}`)];
  return [
    host !== name && `${name} belongs to ${host}, but is not itself supported. `,
    !rows.has(host) && [`${host} is supported, but was not checked here. To check it: `, el("code", {}, `tardir healthcheck --host ${host}`)],
  ];
}

// Gives a test of a row's facts, the field that was asked for, and the sites that were named and have no row.
function searchFor(text) {
  const words = wordsIn(text), phrase = words.join(" "), field = fieldIn(phrase), states = statesIn(phrase);
  const sites = words.filter(hostIn), rest = field ? [field] : words.filter((word) => !hostIn(word));
  // A host's whole name finds that host alone, so food.com does not find bbcgoodfood.com.
  const siteTests = sites.map(hostIn).map((name) => {
    const host = supportedHost(name);
    return (found) => (host ? found.host === host : found.text.includes(name));
  });
  // A fault that costs nothing is found only by its field's whole name, or "cook" would find every cook_time.
  const wordTests = rest.map((word) => {
    const part = word.replace(/^(https?:\/\/)?(www\.)?/, ""), named = fieldIn(word);
    return (found) => found.text.includes(part) || found.flagged.has(named);
  });
  const isHalfTyped = (word) => !word.includes("/") && [...rows.keys()].some((host) => host.startsWith(hostIn(word)));
  return {
    field,
    withoutRow: [...new Set(sites.filter((word) => !isHalfTyped(word)).map(hostIn))].filter((name) => !rows.has(name)),
    matches: (found) => states.some((tag) => found.tags.has(tag))
      || ((sites.length === 0 || siteTests.some((test) => test(found))) && wordTests.every((test) => test(found))),
  };
}
