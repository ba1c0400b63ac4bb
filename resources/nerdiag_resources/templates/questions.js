"use strict";
// Offsets are the document's, in code points, so a passage is only ever cut as an array of characters.
// Whatever comes from the data reaches the page as a text node.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const questions = data.questions;
const labels = new Map(data.labels.map(([name, meaning, color]) => [name, { meaning, color }]));
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const fragmentsOf = (span) => span.fragments ?? [[span.start, span.end]];
const spansOf = (part) => [...(part?.spans ?? []), ...(part?.links ?? []).flatMap((link) => link.arguments)];
const covers = (span, start, end) => fragmentsOf(span).some(([from, to]) => from < end && start < to);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function button(action, className, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

function coloured(node, label) {
  node.style.setProperty("--color", labels.get(label)?.color ?? "");
  return node;
}

const labelChip = (label) => coloured(element("bdi", "label", label), label);

// The answers file

/** As Python's `json.dumps` writes it, which the checksum depends on. */
const asciiJson = (value) =>
  JSON.stringify(value).replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

function crc32(ascii) {
  let crc = -1;
  for (let index = 0; index < ascii.length; index++) {
    crc ^= ascii.charCodeAt(index);
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** Half an emoji, as a deletion can leave, is no text that a project could store. */
const wellFormed = (text) => new TextDecoder().decode(new TextEncoder().encode(text));

function answersFile() {
  const answers = questions.flatMap(({ place }, number) => {
    const given = state.answers[number];
    return given ? [{ place, answer: given.answer ?? null, comment: wellFormed(given.comment ?? ""), time: given.time }] : [];
  });
  const [mark, version] = data.format;
  const content = { [mark]: version, edition: data.edition, author: wellFormed(state.author.trim()), answers };
  return { ...content, checksum: crc32(asciiJson(content)) };
}

// What is kept. An answer is null for "not sure"; `own` marks one that was drawn or typed.

const storageKey = `nerdiag ${data.edition} ${crc32(asciiJson(questions.map((one) => one.place)))}`;
let state = { at: 0, author: "", answers: {} };
let firstWord = null;

function recall() {
  try {
    state = JSON.parse(localStorage.getItem(storageKey)) ?? state;
  } catch {
    $("not-kept").hidden = false;
  }
}

function keep() {
  try {
    localStorage.setItem(storageKey, JSON.stringify(state));
  } catch {
    $("not-kept").hidden = false;
  }
}

const question = () => questions[state.at];
const given = () => state.answers[state.at] ?? {};
const isEditing = () => Boolean(given().own && question().place.subject === "spans");

function record(changes) {
  // A later answer must count as later, even if the clock was set back.
  const time = Math.max(Date.now(), (Date.parse(given().time) || 0) + 1);
  state.answers[state.at] = { ...given(), ...changes, time: new Date(time).toISOString() };
  state.unsaved = true;
  keep();
  showAnswer();
}

// Spans of one's own

const wordsOf = ({ passages }) => passages.flatMap((passage) => passage.words);
const passageAt = (offset) => question().passages.findLast((passage) => passage.start <= offset);

function textOf(span) {
  const piece = ([start, end]) => {
    const passage = passageAt(start);
    return [...passage.text].slice(start - passage.start, end - passage.start).join("");
  };
  return fragmentsOf(span).map(piece).join(" … ");
}

function startEditing() {
  if (isEditing()) return;
  const from = given().answer?.spans ?? question().place.spans.slice(0, 1);
  const spans = from.flatMap((span) => fragmentsOf(span).map(([start, end]) => ({ start, end, label: span.label })));
  firstWord = null;
  record({ own: true, answer: { spans } });
}

/** The last span is the one being edited. It stays within one passage, since the text between two is unseen. */
function edit(changes) {
  const spans = given().answer.spans;
  const span = { ...spans.at(-1), ...changes };
  if (span.start < span.end && passageAt(span.start) === passageAt(span.end - 1)) {
    record({ answer: { spans: [...spans.slice(0, -1), span] } });
  }
}

function pickWord(word) {
  const other = firstWord ?? word;
  firstWord = firstWord ? null : word;
  edit({ start: Math.min(word[0], other[0]), end: Math.max(word[1], other[1]) });
}

function moveEdge(edge, by) {
  const now = given().answer.spans.at(-1)[edge];
  const edges = wordsOf(question()).map((word) => word[edge === "start" ? 0 : 1]);
  const next = by > 0 ? edges.find((at) => at > now) : edges.findLast((at) => at < now);
  if (next !== undefined) edit({ [edge]: next });
}

function nextLabel(by) {
  const names = question().labels;
  const now = names.indexOf(given().answer.spans.at(-1).label);
  if (names.length) edit({ label: names.at((now + by) % names.length) });
}

function addSpan() {
  const spans = given().answer.spans;
  const free = wordsOf(question()).filter((word) => !spans.some((span) => covers(span, ...word)));
  const word = free.find(([start]) => start >= spans.at(-1).end) ?? free.at(-1);
  firstWord = null;
  if (word) record({ answer: { spans: [...spans, { start: word[0], end: word[1], label: spans.at(-1).label }] } });
}

function onPassageClick(event) {
  if (!isEditing()) return;
  const selection = getSelection();
  const range = selection.isCollapsed ? null : selection.getRangeAt(0);
  const dragged = range ? pieces.filter(({ node, isWord }) => isWord && isInside(node.firstChild, range)) : [];
  const clicked = pieces.find(({ node, isWord }) => isWord && node === event.target);
  if (dragged.length) {
    firstWord = null;
    selection.removeAllRanges();
    edit({ start: dragged[0].start, end: dragged.at(-1).end });
  } else if (clicked) {
    pickWord([clicked.start, clicked.end]);
  }
}

/** A range also intersects a word that it only touches. */
const isInside = (text, range) =>
  range.intersectsNode(text) &&
  !(range.startContainer === text && range.startOffset === text.length) &&
  !(range.endContainer === text && range.endOffset === 0);

// Drawing

let pieces = [];
let choices = [];

function drawPassage({ start, text, words }, isCutAfter) {
  const characters = [...text];
  const paragraph = element("p", "", start ? element("span", "cut", "… ") : "");
  paragraph.dir = "auto";
  const add = (from, to, isWord) => {
    if (from === to) return;
    const node = element("span", isWord ? "word" : "", characters.slice(from - start, to - start).join(""));
    pieces.push({ node, start: from, end: to, isWord });
    paragraph.append(node);
  };
  let at = start;
  for (const [from, to] of words) {
    add(at, from, false);
    add(from, to, true);
    at = to;
  }
  add(at, start + characters.length, false);
  paragraph.append(isCutAfter ? element("span", "cut", " …") : "");
  return paragraph;
}

/** With the quotation marks of its own, a space at a span's edge can be seen. */
function drawSpan(span) {
  const words = textOf(span);
  const shown = words === words.trim() ? words : `“${words}”`;
  return element("span", "", element("bdi", "", shown), labelChip(span.label));
}

function choicesOf({ place, versions }) {
  const listed = versions.map(({ answer, words }, number) => ({
    key: number === versions.length - 1 ? "0" : number < 9 ? String(number + 1) : "",
    content: () => (words ? [element("span", "", words)] : answer.spans.map(drawSpan)),
    isChosen: () => !given().own && same(given().answer, answer),
    choose: () => record({ own: false, answer }),
  }));
  const own = { key: "E", isChosen: () => Boolean(given().own) };
  if (place.subject === "spans") {
    const content = () => ["Other words or another label", ...(isEditing() ? given().answer.spans.map(drawSpan) : [])];
    listed.push({ ...own, content, choose: startEditing });
  } else if (place.subject === "attribute") {
    listed.push({ ...own, content: () => ["Another value"], choose: recordTyped, field: $("typed") });
  }
  const isChosen = () => !given().own && given().answer === null;
  return [...listed, { key: "U", content: () => ["Not sure"], isChosen, choose: () => record({ own: false, answer: null }) }];
}

/** An empty field is no answer, and must not pass for "no value". */
function recordTyped() {
  const typed = wellFormed($("typed").value);
  record({ own: true, answer: typed.trim() ? { typed } : null });
}

function choose(choice) {
  choice.choose();
  (choice.field ?? choice.node).focus();
}

function showQuestion() {
  const asked = question();
  pieces = [];
  firstWord = null;
  $("heading").textContent = asked.heading;
  const last = asked.passages.at(-1);
  $("passages").replaceChildren(...asked.passages.map((one) => drawPassage(one, one !== last || !asked.ends)));
  $("note").hidden = !asked.note;
  $("note").lastChild.textContent = asked.note;
  choices = choicesOf(asked);
  for (const choice of choices) {
    choice.node = button(() => choose(choice), "version", element("span"), element("kbd", "", choice.key));
    choice.node.setAttribute("role", "radio");
  }
  $("versions").replaceChildren(...choices.map((choice) => choice.node));
  choices.find((choice) => choice.key === "E")?.node.after($("editor"), $("typed"));
  $("labels").replaceChildren(...asked.labels.map((label) => button(() => edit({ label }), "", labelChip(label))));
  $("typed").value = given().answer?.typed ?? "";
  $("typed").placeholder = asked.several ? "Values, with commas between them" : "The value";
  $("comment").value = given().comment ?? "";
  showAnswer();
  const first = pieces.find(({ start, end }) => spansOf(asked.place).some((span) => covers(span, start, end)));
  $("passages").scrollTop = first ? first.node.offsetTop - $("passages").clientHeight / 2 : 0;
}

function showAnswer() {
  const asked = question();
  const [marked, inQuestion] = [spansOf(given().answer), spansOf(asked.place)];
  for (const { node, start, end } of pieces) {
    const span = marked.findLast((one) => covers(one, start, end));
    coloured(node, span?.label).classList.toggle("marked", Boolean(span));
    node.classList.toggle("asked", !marked.length && inQuestion.some((one) => covers(one, start, end)));
  }
  for (const choice of choices) {
    choice.node.firstChild.replaceChildren(...choice.content());
    choice.node.setAttribute("aria-checked", choice.isChosen());
  }
  $("passages").classList.toggle("editing", isEditing());
  $("editor").hidden = !isEditing();
  $("typed").hidden = !given().own || isEditing();
  $("remove").hidden = marked.length < 2;
  asked.labels.forEach((label, number) => $("labels").children[number].setAttribute("aria-pressed", label === marked.at(-1)?.label));
  const inPlay = isEditing() ? asked.labels : [...inQuestion, ...asked.versions.flatMap((one) => spansOf(one.answer))].map((span) => span.label);
  const described = [...new Set(inPlay)].filter((label) => labels.get(label)?.meaning);
  $("meanings").hidden = !described.length;
  $("meanings").lastChild.replaceChildren(
    ...described.flatMap((label) => [element("dt", "", labelChip(label)), element("dd", "", element("bdi", "", labels.get(label).meaning))]),
  );
  showProgress();
}

const answered = () => Object.keys(state.answers).length;

function showProgress() {
  const where = question() ? `Question ${state.at + 1} · ` : "";
  $("progress").textContent = `${where}${answered()} of ${questions.length} answered`;
  document.querySelector("header").style.setProperty("--done", `${(100 * answered()) / questions.length}%`);
}

function showEnd() {
  const left = questions.length - answered();
  $("tally").textContent = left
    ? `${left} ${left === 1 ? "question has" : "questions have"} no answer yet. You can send what you have.`
    : "Every question has an answer. Thank you.";
  $("overview").replaceChildren(
    ...questions.map((_, number) => {
      const made = button(() => go(number), state.answers[number] ? "answered" : "", number + 1);
      made.setAttribute("aria-label", `Question ${number + 1}, ${state.answers[number] ? "answered" : "no answer"}`);
      return made;
    }),
  );
  $("author").value = state.author;
  $("saved").textContent = "";
  $("copied").hidden = true;
  $("save").disabled = $("copy").disabled = !answered();
  showProgress();
}

// The editor and the field stand among the versions, and must be out of them before those are replaced.
function show() {
  $("versions").after($("editor"), $("typed"));
  $("intro").hidden = state.at > 0;
  $("question").hidden = !question();
  $("end").hidden = Boolean(question());
  $("back").disabled = !state.at;
  $("next").disabled = $("finish").disabled = !question();
  (question() ? showQuestion : showEnd)();
}

function go(number) {
  state.at = clamp(number, 0, questions.length);
  keep();
  show();
  $(question() ? "heading" : "end-heading").focus({ preventScroll: true });
  scrollTo(0, 0);
}

// Sending

function hasName() {
  $("author").value = state.author.trim();
  return $("author").reportValidity();
}

function sent(words) {
  $("saved").textContent = words;
  state.unsaved = false;
  keep();
}

function save() {
  if (!hasName()) return;
  const link = element("a");
  link.download = `${data.name}-answers-${state.author.trim().replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}.json`;
  link.href = URL.createObjectURL(new Blob([JSON.stringify(answersFile(), null, 1)], { type: "application/json" }));
  link.click();
  sent(`Look for ${link.download} among your downloads, and send it back.`);
}

async function copy() {
  if (!hasName()) return;
  // With no spaces of its own, the text survives a mail program that wraps lines.
  $("copied").value = asciiJson(answersFile()).replaceAll(" ", "\\u0020");
  $("copied").hidden = false;
  $("copied").select();
  try {
    await navigator.clipboard.writeText($("copied").value);
    sent("Copied. Paste this into your reply.");
  } catch {
    sent("Copy the text below, and paste it into your reply.");
  }
}

// Keys

function onKey(event) {
  const inField = event.target.matches("input, textarea");
  if (event.isComposing || event.altKey) return;
  if (event.key === "Enter") {
    const isOwn = event.target.matches("button:not(.version, #labels *), summary") || (inField && event.shiftKey);
    const isUnchosen = event.target.matches(".version[aria-checked=false]");
    if (isOwn || isUnchosen || (!question() && event.target !== $("author"))) return;
    event.preventDefault();
    if (event.repeat) return;
    if (question()) go(state.at + 1);
    else if (answered()) save();
  } else if (inField) {
    if (event.key === "Escape") $(question() ? "heading" : "end-heading").focus({ preventScroll: true });
  } else if (!event.ctrlKey && !event.metaKey) {
    const action = actionOf(event);
    if (action) event.preventDefault();
    action?.();
  }
}

function actionOf({ key, code, shiftKey }) {
  // The keys stay where they are on a keyboard with another script, or with digits on Shift.
  const [, digit, letter] = /^Digit(\d)$|^Key(.)$/.exec(code) ?? [];
  const name = digit ?? (/^[a-z]$/i.test(key) ? key.toUpperCase() : (letter ?? key));
  const moves = { J: () => go(state.at + 1), K: () => go(state.at - 1) };
  if (!question()) return moves[name];
  const step = (by) => () => {
    const now = choices.findIndex((choice) => choice.isChosen());
    const next = choices[clamp(now + by, 0, choices.length - 1)];
    next.choose();
    next.node.focus();
  };
  const keys = { ...moves, C: () => $("comment").focus(), ArrowDown: step(1), ArrowUp: step(-1) };
  if (isEditing()) {
    const word = pieces.find(({ start, end }) => covers(given().answer.spans.at(-1), start, end));
    const rightwards = word?.node.parentNode.matches(":dir(rtl)") ? -1 : 1;
    keys.ArrowRight = () => moveEdge(shiftKey ? "start" : "end", rightwards);
    keys.ArrowLeft = () => moveEdge(shiftKey ? "start" : "end", -rightwards);
    keys.L = () => nextLabel(shiftKey ? -1 : 1);
  }
  const choice = choices.find((one) => one.key === name);
  return choice ? () => choose(choice) : keys[name];
}

const actions = {
  back: () => go(state.at - 1),
  next: () => go(state.at + 1),
  finish: () => go(questions.length),
  add: addSpan,
  remove: () => record({ answer: { spans: given().answer.spans.slice(0, -1) } }),
  passages: onPassageClick,
  save,
  copy,
};
for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
$("comment").addEventListener("input", () => record({ comment: $("comment").value }));
$("typed").addEventListener("input", recordTyped);
$("author").addEventListener("input", () => {
  state.author = $("author").value;
  keep();
});
addEventListener("keydown", onKey);
// A second tab on the same page must not write its older answers over these.
addEventListener("storage", (event) => {
  if (event.key !== storageKey) return;
  const at = state.at;
  recall();
  state.at = at;
  show();
});
addEventListener("beforeunload", (event) => {
  if (state.unsaved && !$("not-kept").hidden) event.preventDefault();
});

$("no-script").hidden = true;
document.querySelector("footer").hidden = false;
recall();
keep();
show();
