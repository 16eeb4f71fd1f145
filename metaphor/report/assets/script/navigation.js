// Finding one's way: the address names the view, and the history keeps the reader's place in it.

const main = document.querySelector("main");
const search = document.querySelector("header input");
const currentRoute = () => location.hash.replace(/^#\/?/, "") || "findings";

const place = {
  opened: new Set(),
  keep(more = {}) {
    if (main.dataset.route !== currentRoute()) return;
    history.replaceState({ ...history.state, top: scrollY, opened: [...this.opened], ...more }, "");
  },
  open(key, open) {
    this.opened[open ? "add" : "delete"](key);
    this.keep();
  },
};

// `staying` is for another form of the same view.
function go(route, staying = false) {
  place.keep();
  history.pushState(staying ? { top: scrollY, opened: [...place.opened] } : null, "", `#/${route}`);
  show(true);
}

function headingNode(view) {
  const figures = view.figures?.map(([label, cell]) => box("", element("dd", {}, shown(cell)), element("dt", {}, label)));
  return box("heading",
    view.kicker && element("p", { className: "kicker" }, view.kicker),
    element("h1", { tabIndex: -1 }, view.title),
    view.lead && element("p", { className: "lead" }, shown(view.lead)),
    (figures || view.actions) && box("summary", figures && element("dl", {}, figures), box("row", view.actions?.map(actionNode))),
    view.notes?.map((note) => element("p", { className: "notice" }, note)));
}

let asked = 0;
async function show(moved) {
  const [route, turn] = [currentRoute(), ++asked];
  document.body.classList.add("busy");
  delete main.dataset.route;
  const view = await backend.view(route);
  if (turn !== asked) return;
  if (view.redirect) {
    history.replaceState(null, "", `#/${view.redirect}`);
    return show(moved);
  }
  for (const old of main.querySelectorAll(".js-plotly-plot")) window.Plotly.purge(old);
  place.opened = new Set(history.state?.opened);
  main.className = view.desk ? "coding" : "";
  main.replaceChildren(headingNode(view), ...view.sections.map((section) => sectionNode(section, view.title)));
  document.title = `${view.title} · Metaphors in ${index.name}`;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#/${view.tab}` ? "page" : null;
  const here = history.state?.top === undefined && main.querySelector(".here");
  here ? here.scrollIntoView({ block: "center" }) : scrollTo(0, history.state?.top ?? 0);
  if (moved) main.querySelector("h1").focus({ preventScroll: true });
  if (view.left_out) main.append(element("p", { className: "note" }, view.left_out));
  if (view.later && !(await showTheRest(view, route, turn))) return;
  document.body.classList.remove("busy");
  main.dataset.route = route;
  if (view.desk) await openDesk(view.desk);
}

// Sections that take a while follow the first ones.
async function showTheRest(view, route, turn) {
  const [top, before] = [history.state?.top, scrollY];
  const waiting = element("p", { className: "note waiting" }, "Working out the rest …");
  main.append(waiting);
  const { sections } = await backend.later(route);
  if (turn !== asked) return false;
  const unmoved = scrollY === before;
  waiting.replaceWith(...sections.map((section) => sectionNode(section, view.title)));
  if (top && unmoved) scrollTo(0, top);
  return true;
}

function lookUp() {
  const word = search.value.trim();
  search.value = "";
  if (word) go(`search?${new URLSearchParams({ word })}`);
}

search.form.onsubmit = (event) => {
  event.preventDefault();
  lookUp();
};
search.oninput = async (event) => {
  if (!event.inputType || event.inputType === "insertReplacementText") return lookUp(); // a suggestion
  const words = await backend.suggestions(search.value.trim());
  search.list.replaceChildren(...words.map((value) => element("option", { value })));
};

let scrolled;
history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  clearTimeout(scrolled);
  scrolled = setTimeout(() => place.keep(), 150);
});
addEventListener("click", () => place.keep(), true);
addEventListener("hashchange", () => show(true));
show();
