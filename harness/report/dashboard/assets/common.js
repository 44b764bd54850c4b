// What the scripts share: making elements, wording figures, and loading a host's data.
const byId = (id) => document.getElementById(id);
const chart = byId("chart");
const rows = new Map([...chart.children].map((row) => [row.dataset.host, row]));

// Makes an element. Text only ever becomes text nodes, and children that are false, null or empty are left out.
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// Reads an attribute such as "title:3 yields:1".
const pairsIn = (text = "") => text.split(" ").filter(Boolean).map((pair) => pair.split(":"));

const shownScore = (score) => (score === null ? "–" : String(Math.floor(score + 1e-9)));
const counted = (n, noun = "page") => `${n} ${noun}${n === 1 ? "" : "s"}`;
const milliseconds = (seconds) => `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
const energy = (seconds) => `${(seconds * document.body.dataset.watts).toFixed(2)} J`;

// Gives the host that a person means by a name or a pasted address, or null if the text is neither.
function hostIn(text) {
  const address = text.trim().replace(/^[<"']+|[>"']+$/g, "").replace(/^(https?:)?(\/\/)?/i, "https://");
  const host = URL.canParse(address) ? new URL(address).hostname.replace(/^www\.|\.$/g, "") : "";
  return /^\w[\w.-]*\.[a-z][\w-]*$/.test(host) ? host : null;  // It may go into a command.
}

const loading = new Map();

// Each file in hosts/ calls this.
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
