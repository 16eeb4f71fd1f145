// Shows the views that Python made. Corpus text only ever enters the page as text nodes.
"use strict";

const index = JSON.parse(document.getElementById("index").textContent);
const main = document.querySelector("main");
const search = document.querySelector("input");
const FIRST_ROWS = 20;
const TABS = { metaphor: "findings", mapping: "flow", source: "flow", concept: "concepts" };

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child !== null && child !== ""));
  return node;
}

// Packed data

function unpack(script) {
  const letters = atob(script.textContent);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const shelves = [];
async function findView(route) {
  if (route === "findings") return index.findings;
  const number = Math.max(0, index.shelves.findLastIndex((first) => first <= route));
  shelves[number] ??= unpack(document.querySelectorAll(".shelf")[number]).then(JSON.parse);
  const shelf = await shelves[number];
  return Object.hasOwn(shelf, route) ? shelf[route] : null;
}

let charts;
function chartLibrary() {
  charts ??= unpack(document.getElementById("charts")).then((code) => {
    document.head.append(element("script", { textContent: code }));
    return window.Plotly;
  });
  return charts;
}

// Cells

function shown(cell) {
  if (cell === null) return "";
  if (typeof cell === "string") return cell;
  if (typeof cell === "number") {
    if (cell && Math.abs(cell) < 0.001) return cell.toExponential(0);
    return cell.toLocaleString("en", Number.isInteger(cell) ? {} : { maximumSignificantDigits: 3 });
  }
  if (Array.isArray(cell)) return cell.flatMap((each, at) => [at ? ", " : "", shown(each)].flat());
  if (cell.run) return cell.run.flatMap(shown);
  if (cell.link) return element("a", { href: `#/${cell.link}` }, cell.text);
  const pieces = cell.pieces.map((piece, at) =>
    at % 2 ? element("mark", { className: at === cell.noun ? "target" : "source" }, piece) : piece);
  return element("span", { className: "sentence", lang: index.lang }, pieces);
}

function plain(cell) {
  if (Array.isArray(cell)) return cell.map(plain).join("; ");
  if (cell?.pieces) return cell.pieces.join("**");
  return cell?.text ?? cell ?? "";
}

// Downloads

function save(name, type, content) {
  const url = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href: url, download: name.toLowerCase().replace(/[^\p{L}\p{N}.]+/gu, "-") }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

function csv(section) {
  const field = (value) => {
    if (typeof value !== "string") return value;
    const guard = index.formulaStarts.includes(value[0]) ? "'" : "";
    return `"${guard}${value.replaceAll('"', '""')}"`;
  };
  const rows = [section.columns, ...section.rows].map((row) => row.map(plain).map(field).join(","));
  return `\ufeff${rows.join("\n")}\n`;
}

function specification(figure) {
  return structuredClone({ data: figure.data, layout: { ...figure.layout, template: index.template } });
}

async function svg(figure) {
  const size = { format: "svg", width: 720, height: figure.layout.height, imageDataOnly: true };
  return (await chartLibrary()).toImage(specification(figure), size);
}

// Sections

function tableRow(row) {
  return element("tr", {}, row.map((cell) =>
    element("td", { className: typeof cell === "number" ? "number" : "" }, shown(cell))));
}

function lineRow([line, name, number]) {
  return element("li", {}, shown(line), element("small", {}, `${name}, sentence ${number}`));
}

function cardRow([title, line, name, nouns, predicates, facts]) {
  const words = [shown(nouns), " — through ", shown(predicates)].flat();
  return element("li", {},
    element("div", {}, element("h3", {}, shown(title)), element("small", {}, facts)),
    element("div", {}, shown(line), element("small", {}, shown(name)), element("small", {}, words)));
}

function rowsOf(section) {
  const make = { lines: lineRow, cards: cardRow }[section.style] ?? tableRow;
  const first = section.rows.length <= FIRST_ROWS + 15 ? Infinity : FIRST_ROWS;
  const body = element(make === tableRow ? "tbody" : "ol", {}, section.rows.slice(0, first).map(make));
  const heads = section.columns.map((name, at) => element("th", {
    scope: "col", className: section.rows.some((row) => typeof row[at] === "number") ? "number" : "",
  }, name));
  const list = make !== tableRow ? body : element("div", { className: "scroll" },
    element("table", {}, element("thead", {}, element("tr", {}, heads)), body));
  if (section.rows.length <= first) return [list];
  const more = element("button", { className: "more" }, `Show all ${shown(section.rows.length)}`);
  more.onclick = () => {
    const rest = section.rows.slice(first).map(make);
    body.append(...rest);
    Object.assign(rest[0], { tabIndex: -1 }).focus();
    more.remove();
  };
  return [list, more];
}

async function draw(node, figure) {
  const plotly = await chartLibrary();
  if (!node.isConnected) return;
  await plotly.newPlot(node, { ...specification(figure), config: { displayModeBar: false, responsive: true } });
  node.on("plotly_click", ({ points: [point] }) => {
    if (figure.links && point.source) location.hash = `#/${figure.links[point.pointNumber]}`;
  });
}

function sectionNode(section, title) {
  const { figure } = section;
  const button = (kind, type, content) => element("button", {
    ariaLabel: `Save ${section.title} as ${kind}`,
    onclick: async () => save(`${title} ${section.title}.${kind}`, type, await content()),
  }, kind);
  const picture = figure && element("div", {
    className: "figure", role: "img", ariaLabel: `A figure of the table: ${section.title}`,
    style: `height: ${figure.layout.height}px`,
  });
  // The text is painted first: the chart library takes a moment to start.
  if (figure) requestAnimationFrame(() => setTimeout(draw, 0, picture, figure));
  // Rows that are links are the way onward, so only a table of bare numbers starts folded.
  const folded = figure && (section.style === "half" || section.style === "folded");
  return element("section", { className: section.style },
    element("div", { className: "head" }, element("h2", {}, section.title),
      button("CSV", "text/csv", () => csv(section)),
      figure ? button("SVG", "image/svg+xml", () => svg(figure)) : null),
    section.note ? element("p", { className: "note" }, shown(section.note)) : null,
    picture ?? null,
    folded ? element("details", {}, element("summary", {}, "As a table"), rowsOf(section)) : rowsOf(section));
}

// Finding one's way

const collator = new Intl.Collator(index.lang, { sensitivity: "base" });
const beginning = (text) => index.words.filter((word) => !collator.compare(word.slice(0, text.length), text));
const wordRoute = (word) => `word/${encodeURIComponent(word)}`;

function notFound(steps) {
  if (steps[0] !== "word") return { title: "No such view", lead: "This link is not for this report.", sections: [] };
  const text = steps.slice(1).join("/");
  const alike = [8, 6, 4, 3, 2].map((letters) => beginning(text.slice(0, letters))).find((found) => found.length);
  const near = (alike ?? []).slice(0, 8).map((word) => ({ text: word, link: wordRoute(word) }));
  const lead = ["The report has the corpus's commoner nouns and their predicates, and as a rule no names. ",
    "Give a dictionary form", near.length ? ", such as " : "", near, "."];
  return { title: text, lead: { run: lead }, sections: [] };
}

function currentSteps() {
  try {
    return (location.hash.replace(/^#\/?/, "") || "findings").split("/").map(decodeURIComponent);
  } catch {
    return [""];
  }
}

async function show(event) {
  const [hash, steps] = [location.hash, currentSteps()];
  const view = (await findView(steps.map(encodeURIComponent).join("/"))) ?? notFound(steps);
  if (hash !== location.hash) return;
  for (const old of main.querySelectorAll(".js-plotly-plot")) window.Plotly.purge(old);
  const heading = element("h1", { tabIndex: -1 }, view.title);
  main.replaceChildren(
    element("div", {}, heading, element("p", { className: "lead" }, shown(view.lead))),
    ...view.sections.map((section) => sectionNode(section, view.title)));
  main.dataset.route = hash;
  document.title = `${view.title} · Metaphors in ${index.name}`;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#/${TABS[steps[0]] ?? steps[0]}` ? "page" : null;
  }
  if (event) {
    scrollTo(0, 0);
    heading.focus({ preventScroll: true });
  }
}

function lookUp() {
  const text = search.value.trim().toLowerCase().normalize();
  const word = index.words.includes(text) ? text : index.words.find((w) => !collator.compare(w, text));
  if (text) location.hash = `#/${wordRoute(word ?? text)}`;
}

search.form.onsubmit = (event) => {
  event.preventDefault();
  lookUp();
};
search.oninput = (event) => {
  if (!event.inputType || event.inputType === "insertReplacementText") return lookUp(); // a suggestion
  const words = beginning(search.value.trim()).slice(0, 8);
  search.list.replaceChildren(...words.map((value) => element("option", { value })));
};
addEventListener("hashchange", show);
show();
