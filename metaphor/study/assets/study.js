// One participant's way through the study. From consent on, each step is kept in the browser.
"use strict";

const study = JSON.parse(document.getElementById("study").textContent);
const main = document.querySelector("main");
const SESSION = `metaphor-study:${study.name}`;
const FINISHED = `${SESSION}:finished:`; // then a participant's code; no session ever changes these
const DURATION = 1000; // of an animation, in milliseconds
const ABSENCE = 120000; // after so long without an answer, someone else may have sat down

const query = new URLSearchParams(location.search);
let language = query.get("lang");
let seen; // the stored session, as this tab last read or wrote it
let state;
let present; // Whoever is at the screen is known to be the one who consented.
let absence;
let text;

// A browser may refuse storage. The study then still works, but does not outlive a reload.
function attempt(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

const stored = (key) => attempt(() => localStorage.getItem(key));
const isFinished = (session) => session.record.trials.length === session.order.length;

function archive(session) {
  const key = FINISHED + session.record.participant;
  if (isFinished(session)) attempt(() => localStorage.setItem(key, JSON.stringify(session.record)));
}

function load() {
  seen = stored(SESSION);
  state = attempt(() => JSON.parse(seen));
  present = false;
  if (state) archive(state);
  const asked = state?.record.asked?.[state.record.language];
  const reworded = asked && JSON.stringify(asked) !== JSON.stringify(study.asked[state.record.language]);
  if (reworded || !study.languages.includes(state?.record.language)) state = null;
  step();
}

function keep(next) {
  if (stored(SESSION) !== seen) return load(); // Another tab has gone further.
  state = next;
  if (state) archive(state);
  attempt(() => localStorage.setItem(SESSION, JSON.stringify(state)));
  seen = stored(SESSION);
  step();
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The second click of a double click belongs to the screen before.
const button = (label, act, className = "") =>
  element("button", { onclick: (click) => click.detail < 2 && act(), className }, label);
const paragraphs = (words) => words.split(/\n\s*\n/).map((part) => element("p", {}, part));
const progress = (done) => element("span", { id: "count", dir: "ltr" }, `${done} / ${state.order.length}`);

// In a window too small for the trials, the style sheet shows the notice in place of the content.
const roomy = (...content) =>
  [element("div", { className: "roomy" }, ...content), element("p", { id: "small" }, text.small)];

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
  present = true;
  keep({
    order: Array.from({ length: study.repetitions }, () => shuffled(study.conditions)).flat(),
    record: {
      study: study.name, asked: study.asked, participant: `p${code.join("")}`, language, native_language: null,
      consented: new Date().toISOString(), simulated: false, trials: [],
    },
  });
}

function startAgain() {
  language = query.get("lang");
  keep(null);
}

function briefing() {
  screen(text.title, ...paragraphs(text.briefing), ...roomy(button(text.go_on, consent)));
}

function consent() {
  const declined = () => screen(text.title, ...paragraphs(text.declined), button(text.back, briefing, "quiet"));
  screen(text.title, ...paragraphs(text.consent),
    ...roomy(button(text.agree, begin), button(text.decline, declined, "quiet")));
}

function whoIsThere() {
  const resume = () => { present = true; step(); };
  screen(text.title, ...paragraphs(text.unfinished), element("p", {}, progress(state.record.trials.length)),
    button(text.next, startAgain), button(text.resume, resume, "quiet"));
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
    const choices = answers.map((answer) => button(text[answer], () => {
      const trials = [...done, { displacement, size, answer, milliseconds: Math.round(performance.now() - asked) }];
      keep({ ...state, record: { ...state.record, left_answer: answers[0], window: [innerWidth, innerHeight], trials } });
    }));
    controls.append(question, element("span", { dir: "ltr" }, ...choices)); // The first is on the left in any script.
    question.focus({ preventScroll: true });
  }

  controls.append(button(text.play, play));
  main.className = "trial";
  main.replaceChildren(...roomy(progress(done.length + 1), controls, element("div", { id: "frame" }, sphere)));
  controls.firstChild.focus({ preventScroll: true });
}

function download(name, content) {
  const href = URL.createObjectURL(new Blob([JSON.stringify(content)], { type: "application/json" }));
  element("a", { href, download: `${name}.json` }).click();
}

// A page cannot tell whether a download was completed, so this only ever offers the next step.
function save() {
  download(state.record.participant, state.record);
  keep({ ...state, saved: true });
}

async function send() {
  const session = state;
  screen(text.thanks, ...paragraphs(text.sending));
  // As plain text, the request needs no preflight. A redirect would go on without the answers.
  const request = { method: "POST", body: JSON.stringify(session.record), redirect: "error", signal: AbortSignal.timeout(20000) };
  const answer = await fetch(study.post_to, request).catch(() => null);
  if (answer?.ok) keep({ ...session, sent: true });
  else ending();
}

function ending() {
  const content = state.sent ? paragraphs(text.sent) : [
    ...paragraphs(study.post_to ? text.unsent : text.save_note),
    ...(study.post_to ? [button(text.retry, send)] : []),
    button(text.save, save),
  ];
  const copied = stored(FINISHED + state.record.participant);
  if (state.sent || (state.saved && copied)) content.push(element("p", {}, button(text.next, startAgain, "quiet")));
  screen(text.thanks, ...content);
}

// For the researcher, at index.html?copies
function copies() {
  const session = attempt(() => JSON.parse(stored(SESSION)));
  if (session) archive(session);
  const keys = attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(FINISHED))) ?? [];
  function erase() {
    if (!confirm(`Erase the answers of ${keys.length} participants from this browser?`)) return;
    for (const key of session && isFinished(session) ? [...keys, SESSION] : keys) localStorage.removeItem(key);
    copies();
  }
  const saveAll = () => download(`${study.name}-copies`, keys.map((key) => JSON.parse(stored(key))));
  screen(`Finished participants in this browser: ${keys.length}`,
    ...(keys.length ? [button("Save them all", saveAll), button("Erase them", erase, "quiet")] : []));
}

function step() {
  clearTimeout(absence);
  language = state?.record.language ?? (study.languages.length > 1 ? language : study.languages[0]);
  if (!study.languages.includes(language)) {
    return screen(study.languages.map((code) => study.text[code].title).join(" · "), ...study.languages.map((code) =>
      button(study.text[code].language, () => { language = code; step(); })));
  }
  text = study.text[language];
  Object.assign(document.documentElement, { lang: language, dir: "auto" });
  document.title = text.title;
  if (!state) return briefing();
  if (isFinished(state)) return study.post_to && !state.sent && !state.saved ? send() : ending();
  if (!present) return whoIsThere();
  absence = setTimeout(() => { present = false; step(); }, ABSENCE);
  return state.record.native_language ? trial() : nativeLanguage();
}

if (query.has("copies")) copies();
else load();
