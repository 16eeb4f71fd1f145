// How the desk looks.

function keyButton(at, key, text, action, className = "") {
  return button([element("kbd", {}, key), text], () => at.press(action), { className });
}

function deskSentence(at) {
  const { item, word: chosen } = at;
  const words = item.words.map((word, place) => {
    if (word.start === undefined) return word.text;
    const isTarget = chosen.source && chosen.target && word.start >= chosen.target.start && word.end <= chosen.target.end;
    const state = word.verdict ?? (word.tagged ? "tagged" : word.likely && "likely");
    const className = ["word", state, isTarget && word !== chosen && "target", word === chosen && "chosen"].filter(Boolean).join(" ");
    return element("span", { className, onclick: () => at.press(() => at.pick(place)) }, word.text);
  });
  const around = (text) => text && element("p", { className: "around" }, text);
  return element("div", { className: "passage", lang: index.lang, dir: "auto" },
    around(item.before), element("p", { className: "sentence" }, words), around(item.after));
}

// A list that narrows as one types. Enter takes the marked option.
function picker(label, options, choose, invent) {
  let [found, marked] = [options, 0];
  const list = element("ul", { role: "listbox", id: "options" });
  const paint = () => {
    list.replaceChildren(...found.map((option, n) => element("li", {
      role: "option", id: `option-${n}`, ariaSelected: String(n === marked), onclick: () => choose(option),
    }, element("b", {}, option.name), option.about)));
    input.setAttribute("aria-activedescendant", `option-${marked}`);
    if (list.isConnected) list.children[marked]?.scrollIntoView({ block: "nearest" });
  };
  const oninput = () => {
    const text = input.value.trim().toLowerCase();
    const named = options.filter((option) => option.name.toLowerCase().startsWith(text));
    const described = options.filter((option) => !named.includes(option) && option.about?.includes(text));
    const isNew = invent && text && !options.some((option) => option.name === text);
    [found, marked] = [[...named, ...described, ...(isNew ? [{ name: text, about: invent }] : [])], 0];
    paint();
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && found[marked]) choose(found[marked]);
    if (!["ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    marked = (marked + (event.key === "ArrowUp" ? found.length - 1 : 1)) % found.length;
    paint();
  };
  const input = element("input", { role: "combobox", ariaLabel: label, placeholder: label, autocomplete: "off", autocapitalize: "none", maxLength: 60, oninput, onkeydown });
  paint();
  return box("picker", input, list);
}

function question(at) {
  const { word } = at;
  if (at.asking === "source") {
    const likely = (option) => [word.source, ...(word.domains ?? [])].includes(option.name);
    const options = [...at.sources.filter(likely), ...at.sources.filter((option) => !likely(option))];
    return picker(`The source domain of “${word.text}”`, options, ({ name }) => at.press(() => {
      if (!at.sources.some((option) => option.name === name)) at.sources.push({ name, about: "what you choose" });
      at.amend({ source: name, target: word.target ?? (word.source ? null : at.likelyTarget()) });
    }), "a new domain of your own");
  }
  if (at.asking === "target") {
    const words = at.item.words.filter((each) => each.start !== undefined && each !== word);
    const options = [{ name: "no target", about: "the sentence names none" }, ...words.map((each) => ({ name: each.text, word: each }))];
    return picker("Type or click the word that is spoken of", options, (option) => at.press(() => at.retarget(option.word ?? null)));
  }
  const input = element("input", { value: word.comment ?? "", ariaLabel: "Comment", placeholder: "A comment; Enter saves it", maxLength: 2000 });
  input.onkeydown = ({ key }) => {
    if (key === "Enter") at.press(() => at.amend({ comment: input.value.trim() }));
  };
  return box("picker", input);
}

function reading(at) {
  const { word } = at;
  const covers = at.sources.find((each) => each.name === word.source)?.about;
  const part = (label, key, asking, text, className) =>
    button([element("small", {}, label, element("kbd", {}, key)), element("b", { className }, text)], () => at.press(() => at.open(asking)));
  return box("reading",
    box("", element("small", {}, "Word"), element("b", {}, word.text, " ", status(word.verdict))),
    part("Source", "S", "source", word.source?.toUpperCase() ?? "not marked", word.source ? "source" : "none"),
    part("Target", "T", "target", (word.source && word.target?.noun) || "none", word.source && word.target ? "target" : "none"),
    part("Comment", "C", "comment", word.comment || "none", word.comment ? "remark" : "none"),
    element("small", { className: "covers" }, covers ? `${word.source.toUpperCase()} covers ${covers}.` : "\u00a0"));
}

function opinions({ word }) {
  return word.opinions && element("ul", { className: "opinions" }, word.opinions.map(([name, verdict, mapping, comment]) =>
    element("li", {}, element("b", {}, name), status(verdict), element("span", {}, mapping), element("i", {}, comment))));
}

function deskNodes(at) {
  const [done, size] = [at.before + at.done.filter(Boolean).length, at.total];
  const progress = box("progress", element("progress", { value: done, max: size || 1, ariaLabel: "Progress" }),
    element("span", {}, `${number(done)} of ${number(size)} ${at.settles ? "settled" : at.reading ? "read" : "coded"}`),
    element("span", { className: "said", role: "status" }, at.said));
  const undo = keyButton(at, "U", "Undo", () => at.undo(), "quiet");
  if (!at.item) {
    const left = at.done.includes(false) || done < size;
    return [progress, box("finished", element("h2", {}, left ? "The end of this stretch" : size ? "All done" : "Nothing to code here"),
      box("row", left && button("Go on with the rest", () => show(), { className: "primary" }),
        anchor("coding", { className: `button ${left ? "" : "primary"}` }, "See precision and agreement"),
        size > 0 && keyButton(at, "↑", "Look back", () => at.move(at.at - 1)), undo))];
  }
  const verdicts = [["A", "Accept", "accepted"], ["R", "Reject", "rejected"], ["B", "Borderline", "borderline"]];
  const { word } = at;
  return [progress, deskSentence(at), element("small", { className: "facts" }, shown(at.item.facts)), opinions(at), reading(at),
    at.asking ? question(at) : box("verdicts",
      verdicts.map(([key, text, verdict]) => keyButton(at, key, text, () => at.decide(verdict), verdict)),
      keyButton(at, "↵", at.reading ? "Read in full" : "Next", () => at.onward(), at.reading ? "primary" : "")),
    box("row keys", undo,
      keyButton(at, "↑", "Back", () => at.move(at.at - 1), "quiet"), keyButton(at, "↓", "Skip", () => at.move(at.at + 1), "quiet"),
      keyButton(at, "← →", "Another word", () => at.step(1), "quiet"),
      word.pair && !at.settles && box("row pair", element("span", {}, `Every hit of “${word.pair}”:`),
        verdicts.slice(0, 2).map(([key, text, verdict]) => keyButton(at, `⇧${key}`, text, () => at.decide(verdict, true), "quiet")))),
  ].filter(Boolean);
}
