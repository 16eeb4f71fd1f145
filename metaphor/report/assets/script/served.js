// Views from `metaphor explore`, and the way of decisions to its store.

async function ask(path, body) {
  const reply = await fetch(path, {
    method: "POST", body: JSON.stringify({ coder: coder.name, ...body }),
    headers: { "Content-Type": "application/json", "X-Run": index.run },
  });
  const answer = await reply.json();
  if (answer.error) throw Object.assign(new Error(answer.error), { refused: ![403, 503].includes(reply.status) });
  return answer;
}

const explained = (error) => (error instanceof TypeError && /fetch|load/i.test(error.message)
  ? "The server does not answer. Start metaphor explore again, and open the address that it prints." : error.message);

// While a name is set, every view shows that coder's decisions alone.
const coder = {
  get name() { return index.coder ?? sessionStorage.getItem(`coder ${index.run}`) ?? this.last ?? ""; },
  set name(name) {
    sessionStorage.setItem(`coder ${index.run}`, name);
    localStorage.setItem(`coder ${index.run}`, name);
    place.keep({ item: null }); // Each coder has their own place in a queue.
    this.paint();
  },
  last: localStorage.getItem(`coder ${index.run}`),
  paint() {
    Object.assign(document.getElementById("coder"), { textContent: this.name || "All coders", className: this.name && "named" });
  },
};

// Changes wait here, in order, until the server has them on disk. They outlast a reload.
const outbox = {
  waiting: JSON.parse(sessionStorage.getItem(`outbox ${index.run}`) ?? "[]"),
  sending: null,
  add(path, change) {
    const id = crypto.randomUUID();
    this.waiting.push({ path, change: { coder: coder.name, ...change, id } });
    this.keep();
    this.send();
    return id;
  },
  keep() { sessionStorage.setItem(`outbox ${index.run}`, JSON.stringify(this.waiting)); },
  send() {
    this.sending ??= this.drain().finally(() => { this.sending = null; });
    return this.sending;
  },
  async drain() {
    while (this.waiting.length) {
      this.say("saving", "Saving");
      try {
        await ask(this.waiting[0].path, this.waiting[0].change);
      } catch (error) {
        if (!error.refused) {
          this.say("failed", `${this.waiting.length} not saved yet`);
          warn(`${explained(error)} This tab keeps your decisions until then.`, true);
          return setTimeout(() => this.send(), 1500);
        }
        warn(`A decision was not saved. ${error.message}`);
      }
      this.waiting.shift();
      this.keep();
      document.querySelector("#warning.passing")?.replaceChildren();
      this.say("saved", "Saved");
    }
  },
  say(className, textContent) { Object.assign(document.getElementById("saved"), { className, textContent }); },
};

function warn(text, passing = false) {
  const node = document.getElementById("warning");
  node.className = passing ? "passing" : "";
  node.replaceChildren(element("span", {}, text), button("Close", () => node.replaceChildren()));
}

const backend = {
  chartCode: async () => ({ src: "charts.js" }),
  suggestions: (text) => ask("suggestions", { text }).then((answer) => answer.words, () => []),
  later: (route) => ask("later", { route }).catch((error) => (warn(explained(error)), { sections: [] })),
  async view(route) {
    await outbox.send();
    try {
      return await ask("view", { route });
    } catch (error) {
      return { title: "Nothing to show", lead: explained(error), sections: [] };
    }
  },
};

async function chooseCoder(needed) {
  if (index.coder) return true;
  const { coders } = await ask("coders", {});
  const dialog = element("dialog", { ariaLabel: "Who is coding?" });
  const choose = (name) => { coder.name = name; dialog.close("chosen"); };
  const name = element("input", { required: true, maxLength: 60, placeholder: "Your name", ariaLabel: "Your name", autofocus: true, pattern: ".*\\S.*" });
  const onsubmit = (event) => { event.preventDefault(); choose(name.value.trim()); };
  dialog.append(element("h2", {}, "Who is coding?"),
    element("p", { className: "note" }, "Under your name, every view shows your own decisions and no one else's."),
    element("form", { onsubmit, className: "row" }, name, element("button", { className: "primary" }, "Go on")),
    box("row", coders.map((each) => button(each, () => choose(each))),
      !needed && button("All coders together", () => choose(""))));
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => { dialog.onclose = resolve; });
  dialog.remove();
  return dialog.returnValue === "chosen";
}

// A button that has the server do something, and then goes where the answer says.
function actionButton({ text, path, body, primary, role }, values = () => ({})) {
  return button(text, async ({ target }) => {
    target.disabled = true;
    try {
      if (role !== undefined && !index.coder) coder.name = role;
      const { link } = path ? await ask(path, { ...body, ...values() }) : {};
      link ? go(link) : show();
    } catch (error) {
      warn(explained(error));
    }
    target.disabled = false;
  }, { className: primary ? "primary" : "" });
}

history.replaceState(history.state, "", `./${location.hash}`); // The key is in a cookie by now.
coder.paint();
document.getElementById("coder").onclick = async () => (await chooseCoder()) && show();
addEventListener("beforeunload", (event) => outbox.waiting.length && event.preventDefault());
