// A report's views, which lie packed in the file itself.

function unpack(script) {
  const bytes = Uint8Array.from(atob(script.textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const shelves = [];
async function unshelved(key) {
  const at = Math.max(0, index.shelves.findLastIndex((first) => first <= key));
  shelves[at] ??= unpack(document.querySelectorAll(".shelf")[at]).then(JSON.parse);
  const shelf = await shelves[at];
  return Object.hasOwn(shelf, key) ? shelf[key] : null;
}

const collator = new Intl.Collator(index.lang, { sensitivity: "base" });
const beginning = (words, text) => words.filter((word) => !collator.compare(word.slice(0, text.length), text));

async function searched(text) {
  const routes = await unshelved("words");
  const [words, typed] = [Object.keys(routes), text.trim().toLowerCase().normalize()];
  const word = Object.hasOwn(routes, typed) ? typed : words.find((each) => !collator.compare(each, typed));
  if (word) return { redirect: routes[word] };
  const alike = [8, 6, 4, 3].map((letters) => beginning(words, typed.slice(0, letters))).find((found) => found.length);
  const near = (alike ?? []).slice(0, 8).map((each) => ({ text: each, link: routes[each] }));
  const lead = ["This report has no page for it. ", near.length ? { run: ["Did you mean ", near, "? "] } : "",
    "The command metaphor explore finds every word of the corpus."];
  return { kicker: "Search", title: text, lead: { run: lead }, sections: [] };
}

const backend = {
  chartCode: async () => ({ textContent: await unpack(document.getElementById("charts")) }),
  suggestions: async (text) => beginning(index.topics, text).slice(0, 8),
  async view(route) {
    if (route === "findings") return index.findings;
    const [kind, query] = route.split("?");
    if (kind === "search") return searched(new URLSearchParams(query).get("word") ?? "");
    const view = await unshelved(route);
    if (!view) {
      const lead = "It holds only the main views. The command metaphor explore computes any other.";
      return { title: "This report leaves that view out", lead, sections: [] };
    }
    if (!view.lines) return view;
    // Many concordances share a sentence, so each is packed once and named by its number.
    const lines = await Promise.all(view.lines.map((line) => unshelved(`line/${String(line).padStart(7, "0")}`)));
    return { ...index.concordance, ...view, sections: [{ ...index.concordance.sections[0], note: view.note, rows: lines }] };
  },
};
