"use strict";
// Whatever a participant wrote is set through textContent, and is never written to the CSV file.
const byId = (id) => document.getElementById(id);
const { judge, points, items, media } = JSON.parse(byId("data").textContent);
const codes = items.flatMap((item) => item.answers.map((answer) => answer.code));
const ratings = new Map();
let itemAt = 0;
let answerAt = 0;

// Each rating is stored by itself, so that two open tabs cannot overwrite each other's.
const storageKey = (code) => `affectbench:${judge}:${code}`;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    byId("no-storage").hidden = false;
  }
}

function restore() {
  withStorage((storage) => {
    for (const code of codes) {
      const stored = storage.getItem(storageKey(code));
      if (stored === null) ratings.delete(code);
      else ratings.set(code, stored);
    }
  });
}

function setRating(code, rating) {
  if (rating === null) {
    ratings.delete(code);
    withStorage((storage) => storage.removeItem(storageKey(code)));
  } else {
    ratings.set(code, rating);
    withStorage((storage) => storage.setItem(storageKey(code), rating));
  }
}

const letter = (at) => (at < 26 ? "" : letter(Math.floor(at / 26) - 1)) + String.fromCharCode(65 + (at % 26));
const firstUnrated = (item) => item.answers.findIndex((answer) => !ratings.has(answer.code));

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function player(url) {
  const kind = url.slice("data:".length, url.indexOf("/"));
  const onerror = (event) => (byId("no-media").hidden = !event.target.isConnected);
  if (kind === "image") return element("img", { src: url, alt: "The item's clip or picture", onerror });
  return element(kind, { src: url, controls: true, playsInline: true, onerror });
}

function answerCard(answer, at) {
  const card = byId("answer").content.firstElementChild.cloneNode(true);
  card.setAttribute("aria-label", `Answer ${letter(at)}`);
  card.querySelector(".letter").textContent = letter(at);
  card.querySelector(".text").textContent = answer.text;
  for (const input of card.querySelectorAll("input")) input.name = answer.code;
  card.addEventListener("focusin", () => select(at));
  card.addEventListener("change", (event) => {
    setRating(answer.code, event.target.value);
    showRatings();
  });
  // After a mouse click the arrow keys should move on, not change the rating.
  card.addEventListener("click", (event) => event.detail && card.focus({ preventScroll: true }));
  return card;
}

function select(at) {
  answerAt = at;
  [...byId("answers").children].forEach((card, place) => card.classList.toggle("current", place === at));
}

function focusAnswer(at) {
  const card = byId("answers").children[at];
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

function showRatings() {
  for (const input of byId("answers").querySelectorAll("input")) {
    input.checked = ratings.get(input.name) === input.value;
  }
  const done = ratings.size === codes.length;
  byId("count").textContent = `${ratings.size} of ${codes.length} rated`;
  Object.assign(byId("progress"), { max: codes.length, value: ratings.size });
  byId("done").hidden = !done;
  byId("unrated").disabled = done;
}

function showItem(at) {
  if (!items[at]) return;
  byId("help").open = at === 0 && ratings.size === 0;
  const item = items[(itemAt = at)];
  history.replaceState(null, "", `#${at + 1}`);
  byId("place").textContent = `Item ${at + 1} of ${items.length}`;
  byId("no-media").hidden = true;
  byId("media").replaceChildren(...(item.media === null ? [] : [player(media[item.media])]));
  byId("facts").replaceChildren(
    ...item.facts.flatMap(([title, texts]) => [
      element("dt", { textContent: title }),
      ...texts.map((text) => element("dd", { textContent: text, dir: "auto" })),
    ]),
  );
  byId("answers").replaceChildren(...item.answers.map(answerCard));
  byId("previous").disabled = at === 0;
  byId("next").disabled = at === items.length - 1;
  showRatings();
  scrollTo(0, 0);
  select(Math.max(firstUnrated(item), 0));
  byId("answers").children[answerAt].focus({ preventScroll: true });
}

function showUnrated() {
  const order = items.map((_, step) => (itemAt + step) % items.length);
  const at = order.find((at) => firstUnrated(items[at]) >= 0);
  if (at === itemAt) focusAnswer(firstUnrated(items[at]));
  else showItem(at);
}

function rateByKey(rating) {
  const answers = items[itemAt].answers;
  setRating(answers[answerAt].code, rating);
  showRatings();
  if (rating === null) return;
  if (answerAt + 1 < answers.length) return focusAnswer(answerAt + 1);
  // No answer stays selected, so that one key too many changes no rating.
  select(answers.length);
  ["next", "unrated", "save"].map(byId).find((button) => !button.disabled).focus();
}

function save() {
  const rows = items.flatMap((item, at) =>
    item.answers.map(({ code }, place) => [judge, at + 1, letter(place), code, ratings.get(code) ?? ""]),
  );
  const text = ["judge,item,answer,code,rating", ...rows, ""].join("\r\n");
  const href = `data:text/csv;charset=utf-8,${encodeURIComponent(text)}`;
  element("a", { href, download: `${judge}.csv` }).click();
}

async function load(file) {
  const known = new Set(codes);
  let count = 0;
  for (const line of (await file.text()).split(/[\r\n]+/)) {
    const cells = line.replaceAll('"', "").split(/[,;\t]/).map((cell) => cell.trim());
    const at = cells.findIndex((cell) => known.has(cell));
    const rating = cells[at + 1] ? Number(cells[at + 1]) : null;
    if (at >= 0 && cells.includes(judge) && points.includes(rating)) {
      setRating(cells[at], String(rating));
      count += 1;
    }
  }
  byId("loaded").textContent = count ? `Loaded ${count} ratings.` : `That file has no ratings by ${judge} for this page.`;
  byId("file").value = "";
  showRatings();
}

function play() {
  const clip = byId("media").querySelector("audio, video");
  if (clip?.paused) clip.play();
  else clip?.pause();
}

const ARROWS = {
  arrowup: () => focusAnswer(answerAt - 1),
  arrowdown: () => focusAnswer(answerAt + 1),
  arrowleft: () => showItem(itemAt - 1),
  arrowright: () => showItem(itemAt + 1),
};
const LETTERS = { n: showUnrated, p: play, s: save };
const RATINGS = new Map([["backspace", null], ["delete", null]]);
for (const input of byId("answer").content.querySelectorAll("input")) RATINGS.set(input.dataset.key, input.value);

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  // Radio buttons and players have their own use for the arrow keys.
  let action = LETTERS[key] ?? (event.target.matches("input, audio, video") ? null : ARROWS[key]);
  if (RATINGS.has(key) && !event.repeat && items[itemAt].answers[answerAt]) action = () => rateByKey(RATINGS.get(key));
  if (!action) return;
  event.preventDefault();
  action();
});
byId("previous").onclick = () => showItem(itemAt - 1);
byId("next").onclick = () => showItem(itemAt + 1);
byId("unrated").onclick = showUnrated;
byId("save").onclick = save;
byId("load").onclick = () => byId("file").click();
byId("file").onchange = (event) => event.target.files[0] && load(event.target.files[0]);
addEventListener("storage", () => {
  restore();
  showRatings();
});

restore();
const linked = Number(location.hash.slice(1)) - 1;
showItem(items[linked] ? linked : Math.max(items.findIndex((item) => firstUnrated(item) >= 0), 0));
