// The desk, where a coder goes through a queue of sentences. A key changes the page at once, and
// the outbox takes the decision to the store.

const BATCH = 25;
let desk = null;

const asTarget = (word) => (word ? { noun: word.lemma, start: word.start, end: word.end } : null);

class Desk {
  // `queue` has a key for each item, and `done` says which the coder has finished.
  constructor(setup) {
    Object.assign(this, setup, { items: new Map(), batches: new Map(), history: [], asking: null, said: "" });
    this.node = element("section", { className: "desk", tabIndex: -1, ariaLabel: "Coding" });
    this.keys = Promise.resolve();
  }

  get item() { return this.items.get(this.at); }
  get word() { return this.item?.words[this.focus]; }

  load(at) {
    const first = at - (at % BATCH);
    if (first >= this.queue.length) return null;
    if (!this.batches.has(first)) {
      const keys = this.queue.slice(first, first + BATCH);
      const request = outbox.send().then(() => ask("items", { keys, result: this.result, settles: this.settles, blind: this.blind }));
      this.batches.set(first, request.then(
        ({ items }) => items.forEach((item, offset) => this.items.set(first + offset, this.shared(item))),
        (error) => { this.batches.delete(first); throw error; }));
    }
    return this.batches.get(first);
  }

  // Two hits of one sentence are two items, which must show the same decisions.
  shared(item) {
    const twin = [...this.items.values()].find((each) => each.key === item.key);
    return twin ? { ...item, words: twin.words } : item;
  }

  async move(at) {
    at = Math.max(0, Math.min(at, this.queue.length));
    await this.load(at);
    Object.assign(this, { at, asking: null });
    this.focus = this.item?.focus;
    this.load(at + 10)?.catch(() => {});
    place.keep({ item: this.queue[at]?.join() });
    this.paint();
  }

  next() {
    const later = this.done.indexOf(false, this.at + 1);
    const at = this.reviewing ? this.at + 1 : later >= 0 ? later : this.done.indexOf(false);
    return this.move(at < 0 ? this.queue.length : at);
  }

  step(by) {
    const { words } = this.item;
    for (let at = this.focus + by; words[at]; at += by) {
      if (words[at].start !== undefined) return this.pick(at);
    }
  }

  pick(at) {
    if (this.asking === "target") return this.retarget(this.item.words[at]);
    Object.assign(this, { focus: at, asking: null });
    this.paint();
  }

  // Sends the decisions on some words, and remembers how to take them back.
  send(words, change, more = {}) {
    const { item, at, focus } = this;
    const others = more.pair ? this.ofPair(words[0]) : [];
    const before = [[...words, ...others].map((word) => [word, { ...word }]), [...this.done]];
    for (const word of words) Object.assign(word, change, { byPair: false });
    for (const word of others) Object.assign(word, change, { source: words[0].source, byPair: true });
    const decisions = words.map(({ start, end, verdict, source, target, comment }) => ({ start, end, verdict, source, target, comment }));
    const id = outbox.add("decide", { ...item.place, decisions, settles: this.settles, ...more });
    this.history.push({ id, at, focus, before, pair: more.pair });
    if (more.read) this.done[at] = true;
    if (!this.reading) this.items.forEach((each, n) => { this.done[n] ||= Boolean(each.words[each.focus].verdict); });
    if (more.pair) this.pairs.forEach((pair, n) => { this.done[n] ||= pair === words[0].pair; });
  }

  // The other hits of its pair, but for those that were decided by themselves.
  ofPair(word) {
    const all = new Set([...this.items.values()].flatMap((item) => item.words));
    return [...all].filter((each) => each !== word && each.pair === word.pair && (!each.verdict || each.byPair));
  }

  decide(verdict, pair = false) {
    const { word } = this;
    if (pair && !word.pair) return this.say("This word is no hit with a target, so it has no pair.");
    if (!word.source && verdict === "rejected") return this.say("This word is not marked.");
    if (!word.source) return this.open("source", verdict);
    const [own, wasDone] = [this.focus === this.item.focus && !this.reading, this.done[this.at]];
    this.send([word], { verdict }, { pair });
    this.reviewing = wasDone && this.done[this.at + 1];
    this.said = `${verdict[0].toUpperCase()}${verdict.slice(1)}: ${pair ? `every hit of ${word.pair}` : word.text}`;
    return own ? this.next() : this.paint();
  }

  // Changing a hit accepts it, unless it has a verdict; the desk stays for more changes.
  amend(change) {
    const { word } = this;
    this.send([word], { ...change, verdict: this.pending ?? word.verdict ?? "accepted" });
    Object.assign(this, { asking: null, pending: null });
    this.say(`Saved as ${word.verdict}: ${word.text}`);
  }

  retarget(word) {
    this.amend({ target: asTarget(word) });
  }

  onward() {
    this.reviewing = false;
    if (this.reading) {
      this.send(this.item.words.filter((word) => word.tagged && !word.verdict), { verdict: "accepted" }, { read: this.reading });
      this.said = "Read in full";
    }
    return this.next();
  }

  async undo() {
    const last = this.history.pop();
    if (!last) return this.say("Nothing to undo.");
    outbox.add("undo", { undoes: last.id });
    const [words, done] = last.before;
    // Sentences that were fetched after a decision on a pair show it too.
    for (const word of last.pair ? this.ofPair(words[0][0]) : []) word.verdict = undefined;
    for (const [word, was] of words) {
      Object.keys(word).forEach((key) => delete word[key]);
      Object.assign(word, was);
    }
    Object.assign(this, { done, said: "Undone" });
    await this.move(last.at);
    this.pick(last.focus);
  }

  // For a newly marked word: the nearest word of the topic that is being read.
  likelyTarget() {
    const distance = (word) => Math.abs(word.start - this.word.start);
    const [word] = this.item.words.filter((each) => each !== this.word && this.nouns.includes(each.lemma))
      .sort((a, b) => distance(a) - distance(b));
    return asTarget(word);
  }

  open(asking, pending = null) {
    if (asking !== "source" && !this.word.source) return this.say("Mark the word first: A accepts it.");
    Object.assign(this, { asking, pending });
    this.paint();
  }

  say(said) {
    this.said = said;
    this.paint();
  }

  // Keys that are pressed while a sentence loads take their turn.
  press(action) {
    this.keys = this.keys.then(action).catch((error) => warn(explained(error)));
  }

  action({ key, code, shiftKey }) {
    // By its place on the keyboard where a key has no Latin letter, as in a Russian layout.
    const letter = /^\p{L}$/u.test(key) && !/[a-z]/i.test(key) ? code.slice(3).toLowerCase() : key.toLowerCase();
    const anywhere = { u: () => this.undo(), arrowup: () => this.move(this.at - 1), k: () => this.move(this.at - 1) };
    const onItem = {
      a: () => this.decide("accepted", shiftKey), r: () => this.decide("rejected", shiftKey), b: () => this.decide("borderline", shiftKey),
      s: () => this.open("source"), t: () => this.open("target"), c: () => this.open("comment"), enter: () => this.onward(),
      arrowleft: () => this.step(-1), arrowright: () => this.step(1), arrowdown: () => this.move(this.at + 1), j: () => this.move(this.at + 1),
    };
    return anywhere[letter] ?? (onItem[letter] && (() => this.item && onItem[letter]()));
  }

  paint() {
    this.node.replaceChildren(...deskNodes(this));
    const input = this.node.querySelector("input");
    (input ?? this.node).focus({ preventScroll: !input });
  }
}

async function openDesk(setup) {
  if (!coder.name && !setup.settles) return (await chooseCoder(true)) ? show() : go("coding");
  desk = new Desk(setup);
  main.append(desk.node);
  const left = desk.queue.findIndex((key) => key.join() === history.state?.item);
  const starts = [left, setup.start, desk.done.indexOf(false), desk.queue.length];
  desk.press(() => desk.move(starts.find((at) => at >= 0)));
}

addEventListener("keydown", (event) => {
  if (!desk?.node.isConnected || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  if (event.key === "Escape") return desk.press(() => { Object.assign(desk, { asking: null, pending: null }).paint(); });
  if (event.target.closest(event.key === "Enter" ? "input, select, button, a" : "input, select")) return;
  if (event.repeat && !event.key.startsWith("Arrow")) return; // A held key must not code unread hits.
  const action = desk.action(event);
  if (!action) return;
  event.preventDefault();
  desk.press(action);
});
