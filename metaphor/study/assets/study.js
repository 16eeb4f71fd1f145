// One participant's way through the study. From consent on, each step is kept in the browser.
"use strict";

const study = JSON.parse(document.getElementById("study").textContent);
const main = document.querySelector("main");
const storageKey = `metaphor-study:${study.name}`;
const DURATION = 1000; // of an animation, in milliseconds

const linked = new URLSearchParams(location.search).get("lang");
let language = linked;
let state = stored();
let text;

// A browser may refuse storage. The study then still works, but does not outlive a reload.
function stored() {
  try {
    const found = JSON.parse(localStorage.getItem(storageKey));
    return study.languages.includes(found?.record.language) ? found : null;
  } catch {
    return null;
  }
}

function keep(next) {
  state = next;
  try {
    localStorage.setItem(storageKey, JSON.stringify(state));
  } catch {}
  step();
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const button = (label, onclick, className = "") => element("button", { onclick, className }, label);
const paragraphs = (words) => words.split(/\n\s*\n/).map((part) => element("p", {}, part));

function screen(title, ...content) {
  const heading = element("h1", { tabIndex: -1 }, title);
  main.className = "";
  main.replaceChildren(heading, ...content);
  heading.focus();
}

function shuffled(items) { // Fisher and Yates
  const order = [...items];
  for (let last = order.length - 1; last > 0; last--) {
    const drawn = Math.floor(Math.random() * (last + 1));
    [order[last], order[drawn]] = [order[drawn], order[last]];
  }
  return order;
}

function begin() {
  const code = [...crypto.getRandomValues(new Uint8Array(8))].map((byte) => byte.toString(16).padStart(2, "0"));
  keep({
    order: Array.from({ length: study.repetitions }, () => shuffled(study.conditions)).flat(),
    record: {
      study: study.name, participant: `p${code.join("")}`, language, native_language: null,
      consented: new Date().toISOString(), simulated: false, trials: [],
    },
  });
}

function briefing() {
  const consent = () => screen(text.title, ...paragraphs(text.consent), button(text.agree, begin),
    button(text.decline, () => screen(text.title, ...paragraphs(text.declined)), "quiet"));
  screen(text.title, ...paragraphs(text.briefing), button(text.go_on, consent));
}

function nativeLanguage() {
  const choices = [...study.languages.map((code) => [code, study.text[code].language]), ["other", text.other]];
  screen(text.native, ...choices.map(([code, label]) =>
    button(label, () => keep({ ...state, record: { ...state.record, native_language: code } }))));
}

function trial() {
  const done = state.record.trials;
  const [displacement, size] = state.order[done.length];
  const sphere = element("div", { id: "sphere" });
  const controls = element("div", { id: "controls" });

  async function play() {
    controls.replaceChildren();
    const end = `translateX(${study.frame[0] * displacement / 100}px) scale(${1 + size / 100})`;
    await sphere.animate({ transform: ["none", end] }, { duration: DURATION, fill: "forwards" }).finished;
    const asked = performance.now();
    const question = element("span", { tabIndex: -1, style: "outline: none" }, text.question);
    // Answers side by side would tie "improved" to a direction, so the side is drawn once for each person.
    const answers = parseInt(state.record.participant.at(-1), 16) % 2 ? ["improved", "worsened"] : ["worsened", "improved"];
    controls.append(question, ...answers.map((answer) => button(text[answer], () => {
      const trials = [...done, { displacement, size, answer, milliseconds: Math.round(performance.now() - asked) }];
      keep({ ...state, record: { ...state.record, left_answer: answers[0], window: [innerWidth, innerHeight], trials } });
    })));
    question.focus({ preventScroll: true });
  }

  // The second click of a double click belongs to the answer before.
  controls.append(button(text.play, (click) => click.detail < 2 && play()));
  main.className = "trial";
  main.replaceChildren(element("span", { id: "count" }, `${done.length + 1} / ${state.order.length}`),
    controls, element("div", { id: "frame" }, sphere), element("p", { id: "small" }, text.small));
  controls.firstChild.focus({ preventScroll: true });
}

function save() {
  const href = URL.createObjectURL(new Blob([JSON.stringify(state.record)], { type: "application/json" }));
  element("a", { href, download: `${state.record.participant}.json` }).click();
  keep({ ...state, saved: true });
}

async function send() {
  screen(text.thanks, ...paragraphs(text.sending));
  // As plain text, the request needs no preflight.
  const request = { method: "POST", body: JSON.stringify(state.record), signal: AbortSignal.timeout(20000) };
  const answer = await fetch(study.post_to, request).catch(() => null);
  if (answer?.ok) keep({ ...state, sent: true });
  else ending();
}

function ending() {
  const content = state.sent ? paragraphs(text.sent) : [
    ...paragraphs(study.post_to ? text.unsent : text.save_note),
    ...(study.post_to ? [button(text.retry, send)] : []),
    button(text.save, save),
  ];
  // Only answers that are safe somewhere else may be cleared.
  if (state.sent || state.saved) content.push(element("p", {}, button(text.next, () => { language = linked; keep(null); }, "quiet")));
  screen(text.thanks, ...content);
}

function step() {
  language = state?.record.language ?? (study.languages.length > 1 ? language : study.languages[0]);
  if (!study.languages.includes(language)) {
    return screen(study.languages.map((code) => study.text[code].title).join(" · "), ...study.languages.map((code) =>
      button(study.text[code].language, () => { language = code; step(); })));
  }
  text = study.text[language];
  Object.assign(document.documentElement, { lang: language, dir: "auto" });
  document.title = text.title;
  if (!state) return briefing();
  if (!state.record.native_language) return nativeLanguage();
  if (state.record.trials.length < state.order.length) return trial();
  return study.post_to && !state.sent && !state.saved ? send() : ending();
}

step();
