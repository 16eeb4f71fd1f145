// The sections of a view. Python makes their content; nothing is worked out here.

const FIRST_ROWS = 15;

let charts;
function chartLibrary() {
  charts ??= backend.chartCode().then((properties) => new Promise((resolve) => {
    document.head.append(element("script", { ...properties, onload: () => resolve(window.Plotly) }));
    if (window.Plotly) resolve(window.Plotly);
  }));
  return charts;
}

const specification = ({ data, layout }) => structuredClone({ data, layout: { ...layout, template: index.template } });

async function draw(node, figure) {
  const plotly = await chartLibrary();
  if (!node.isConnected) return;
  await plotly.newPlot(node, { ...specification(figure), config: { displayModeBar: false, responsive: true } });
  const routeOf = ({ points: [point] }) => figure.links?.[point.sourceLinks ? 1 : point.curveNumber]?.[point.pointNumber]?.link;
  node.on("plotly_click", (event) => routeOf(event) && go(routeOf(event)));
  node.on("plotly_hover", (event) => node.classList.toggle("leads", Boolean(routeOf(event))));
  node.on("plotly_unhover", () => node.classList.remove("leads"));
}

async function svg(figure) {
  const size = { format: "svg", width: 680, height: figure.layout.height, imageDataOnly: true };
  return (await chartLibrary()).toImage(specification(figure), size);
}

// A column with `bar` draws its values as bars, on one scale that fits the first rows.
function table(section) {
  const { columns, rows } = section;
  const barred = rows.slice(0, section.first ?? FIRST_ROWS).flatMap((row) => row.filter((_, at) => columns[at].bar).map((cell) => plain(cell) || 0));
  const longest = barred.reduce((a, b) => Math.max(a, b), 0) || 1;
  const kinds = columns.map((column) => [column.bar ? "barred" : column.kind && "number", column.minor && "minor"].filter(Boolean).join(" "));
  const content = (cell, column) => (!column.bar || plain(cell) === "" ? shown(cell, column.kind)
    : anchor(cell.link, { className: `bar ${column.bar}`, title: cell.title ?? "" },
      element("b", {}, number(plain(cell), column.kind)),
      element("span", {}, element("i", { style: `width: ${Math.min(100, (100 * plain(cell)) / longest)}%` }))));
  const make = (row) => element("tr", {}, row.map((cell, at) =>
    element(at ? "td" : "th", { className: kinds[at], ...(!at && { scope: "row" }) }, content(cell, columns[at]))));
  const heads = columns.map((column, at) =>
    element("th", { scope: "col", className: kinds[at] }, anchor(column.link, {}, column.name)));
  const body = element("tbody", {});
  return [box("scroll", element("table", {}, element("thead", {}, element("tr", {}, heads)), body)), body, make];
}

function status(verdict) {
  return verdict && element("span", { className: `status ${verdict}` }, verdict);
}

function lineItem([line, source, target, facts, verdict, score, comment]) {
  return element("li", {},
    box("", shown(line), element("small", {}, shown(facts)), comment && element("small", { className: "comment" }, comment)),
    box("side", box("", shown(source), target && [" → ", shown(target)]),
      element("small", {}, status(verdict), score !== null && `score ${number(score, "index")}`)));
}

function cardItem([title, hits, documents, line, facts, nouns, words, remark]) {
  return element("li", {},
    box("", element("h3", {}, shown(title)),
      element("small", {}, shown(hits), " hits in ", shown(documents), " documents", remark && ` · ${remark}`)),
    box("", shown(line), line && element("small", {}, shown(facts)),
      element("small", {}, shown(nouns), " — through ", shown(words))));
}

function textItem([numeral, line, route]) {
  const marks = line.pieces.map(([text, role, title]) => (role ? element("mark", { className: role, title: title ?? "" }, text) : text));
  return element("li", { value: numeral, className: line.here ? "here" : "" },
    anchor(route, { className: "numeral", title: "Code this sentence" }, String(numeral)),
    element("span", { className: "sentence", lang: index.lang, dir: "auto" }, marks));
}

const ITEMS = {
  lines: lineItem, cards: cardItem, text: textItem,
  chips: ([name, count]) => element("li", {}, anchor(name.link, {}, name.text), shown(count)),
  prose: ([text]) => element("li", {}, shown(text)),
};

function rowsOf(section, key) {
  const list = element("ol", {});
  const [node, body, make] = ITEMS[section.style] ? [list, list, ITEMS[section.style]] : table(section);
  const first = section.first ?? FIRST_ROWS;
  const whole = place.opened.has(`${key} all`) || section.rows.length <= first + 3;
  body.append(...section.rows.slice(0, whole ? Infinity : first).map(make));
  const more = !whole && button(`Show all ${number(section.rows.length)}`, () => {
    const rest = section.rows.slice(first).map(make);
    rest.forEach((row) => body.append(row));
    Object.assign(rest[0], { tabIndex: -1 }).focus({ preventScroll: true });
    place.open(`${key} all`, true);
    more.remove();
  }, { className: "more" });
  const terms = section.columns.filter((column) => column.help).map((column) =>
    element("span", { className: column.minor ? "minor" : "" }, element("b", {}, column.label ?? column.name), ` ${column.help} `));
  return [node, more, terms.length > 0 && element("p", { className: "terms" }, terms)];
}

// Other forms of the same view: by another field, say. Choosing one keeps the reader's place.
function choiceNode({ label, options }) {
  const open = options.filter((option) => option.link || option.chosen);
  const select = element("select", { onchange: () => go(open[select.selectedIndex].link, true) },
    open.map((option) => element("option", { selected: Boolean(option.chosen) }, option.text)));
  return open.length > 1 && element("label", { className: "choice" }, label, select);
}

function fieldNode({ name, label, value, options, hint }) {
  const input = options
    ? element("select", { name }, options.map(([each, text]) => element("option", { value: each, selected: each === value }, text)))
    : element("input", { name, value, placeholder: hint ?? "", autocomplete: "off", autocapitalize: "none", spellcheck: false });
  return element("label", {}, element("span", {}, label), input);
}

// A form leads to a route with its values, or hands them to an action.
function formNode({ fields, kind, kept, action }) {
  const form = element("form", { className: "fields" }, fields.map(fieldNode));
  const values = () => [...(kept ?? []), ...new FormData(form)].filter(([, value]) => value.trim());
  const route = () => `${kind}?${new URLSearchParams(values())}`;
  const submit = action ? actionButton(action, () => ({ route: route() })) : button("Apply", () => go(route(), true));
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.target === submit) return;
    event.preventDefault();
    submit.click();
  };
  if (!action) form.onchange = ({ target }) => target.tagName === "SELECT" && submit.click();
  form.append(submit);
  return form;
}

function actionNode(action) {
  if (action.download) return element("a", { className: "button", href: `${action.download}${action.download.includes("?") ? "&" : "?"}${new URLSearchParams({ coder: coder.name })}`, download: "" }, action.text);
  if (action.copy) return button(action.text, ({ target }) => navigator.clipboard.writeText(action.copy).then(() => { target.textContent = "Copied"; }));
  if (action.path || action.role !== undefined) return actionButton(action);
  return action.link && anchor(action.link, { className: `button ${action.primary ? "primary" : ""}` }, action.text);
}

function sectionNode(section, title) {
  const { figure, rows, title: key } = section;
  const saver = (kind, type, content) => button(kind, async () => save(`${title} ${key}.${kind}`, type, await content()),
    { ariaLabel: `Save ${key} as ${kind}`, className: "quiet" });
  const drawn = figure && section.style === "table"; // The others draw their own bars.
  const picture = drawn && element("div", {
    className: "figure", role: "img", ariaLabel: `A figure of the table: ${key}`, style: `height: ${figure.layout.height}px`,
  });
  // The text is painted first: the chart library takes a moment to start.
  if (drawn) requestAnimationFrame(() => setTimeout(draw, 0, picture, figure));
  const content = rows.length > 0 && rowsOf(section, key);
  const folded = content && section.folded && element("details", {
    open: place.opened.has(key), ontoggle: () => place.open(key, folded.open),
  }, element("summary", {}, section.folded), content);
  return element("section", { className: `${section.style} ${section.half ? "half" : ""}` },
    box("head", element("h2", {}, key), section.choices?.map(choiceNode),
      content && !section.unsaved && saver("CSV", "text/csv", () => csv([section.columns.map((column) => column.name), ...rows])),
      figure && saver("SVG", "image/svg+xml", () => svg(figure))),
    section.note && element("p", { className: "note" }, shown(section.note)),
    // A filter stands above its rows, and a form that adds a row below them.
    section.form && !section.form.action && formNode(section.form), picture, folded || content,
    section.form?.action && formNode(section.form),
    section.actions && box("row", section.actions.map(actionNode)));
}
