// Elements and cells. Corpus text only ever enters the page as text nodes.

const index = JSON.parse(document.getElementById("index").textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const box = (className, ...children) => element("div", { className }, children);
const button = (text, onclick, more = {}) => element("button", { type: "button", onclick, ...more }, text);

// Without a route, as where a report left the view out, it is plain text.
function anchor(route, properties, ...children) {
  return element(route ? "a" : "span", route ? { ...properties, href: `#/${route}` } : properties, children);
}

// The one place where numbers are rounded: counts are whole, and the rest get three digits.
function number(value, kind) {
  if (kind === "share") return value.toLocaleString("en", { style: "percent", maximumFractionDigits: value < 0.01 ? 1 : 0 });
  if (kind === "chance") return value < 0.001 ? "< 0.001" : value.toFixed(3);
  if (kind === "index") return value.toFixed(2);
  if (kind !== "rate" || !value || value >= 100) return Math.round(value).toLocaleString("en");
  return value.toLocaleString("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
}

function sentence(pieces) {
  return element("span", { className: "sentence", lang: index.lang, dir: "auto" },
    pieces.map(([text, role]) => (role ? element("mark", { className: role }, text) : text)));
}

// A cell is text, a number, a list, a link, a `run` of cells, a value with its sentences, or a sentence.
function shown(cell, kind) {
  if (cell === null || cell === undefined) return "";
  if (typeof cell === "string") return cell;
  if (typeof cell === "number") return number(cell, kind);
  if (Array.isArray(cell)) return cell.map((each, at) => [at ? ", " : "", shown(each, kind)]);
  if (cell.run) return cell.run.map((each) => shown(each));
  if (cell.actions) return box("row", cell.actions.map(actionNode));
  if (cell.pieces) return sentence(cell.pieces);
  const text = cell.text ?? shown(cell.value, cell.kind ?? kind);
  return anchor(cell.link, { className: cell.role ?? "", ...(cell.title && { title: cell.title }) }, text);
}

function plain(cell) {
  if (Array.isArray(cell)) return cell.map(plain).join("; ");
  if (cell === null || typeof cell !== "object") return cell ?? "";
  if (cell.run) return cell.run.map(plain).join("");
  if (cell.pieces) return cell.pieces.map(([text, role]) => (role ? `**${text}**` : text)).join("");
  return cell.text ?? cell.value ?? "";
}

function save(name, type, content) {
  const url = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href: url, download: name.toLowerCase().replace(/[^\p{L}\p{N}.]+/gu, "-") }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

function csv(rows) {
  const field = (value) => {
    if (typeof value !== "string") return value;
    const guard = index.formulaStarts.includes(value[0]) ? "'" : "";
    return `"${guard}${value.replaceAll('"', '""')}"`;
  };
  return `\ufeff${rows.map((row) => row.map(plain).map(field).join(",")).join("\n")}\n`;
}
