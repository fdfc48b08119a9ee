// The page: one item at a time, by touch, mouse or keyboard.
// Whatever a participant wrote is set through textContent, and is never written to the CSV file.
const DOUBLE_TAP = { milliseconds: 600, pixels: 64, slip: 8 };
const DOUBLE_KEY_MILLISECONDS = 400;
const NARROWEST_POINT = 40;
const cards = byId("answers").children;
let itemAt = 0;
let answerAt = 0;
// The ratings that Backspace takes back, the latest last.
let undoable = [];

const firstUnrated = (item) => item.answers.findIndex((answer) => !ratings.has(answer.code));

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function notify(message, label, act) {
  byId("notice").hidden = false;
  byId("message").textContent = message;
  Object.assign(byId("act"), { textContent: label ?? "", hidden: !label, onclick: act });
}

function answerCard(answer, at) {
  const card = byId("answer").content.firstElementChild.cloneNode(true);
  card.setAttribute("aria-label", `Answer ${letter(at)}`);
  card.querySelector(".letter").textContent = letter(at);
  card.querySelector(".text").textContent = answer.text;
  for (const input of card.querySelectorAll("input")) input.name = answer.code;
  card.addEventListener("focusin", () => select(at));
  card.addEventListener("change", (event) => rate(at, event.target.value));
  card.addEventListener("click", (event) => {
    if (!event.target.matches("input")) undoable = [];
    // After a mouse click the arrow keys should move on, not change the rating.
    if (event.detail) card.focus({ preventScroll: true });
  });
  return card;
}

function select(at) {
  answerAt = at;
  [...cards].forEach((card, place) => card.classList.toggle("current", place === at));
}

function focusAnswer(at) {
  cards[at]?.focus({ preventScroll: true });
  cards[at]?.scrollIntoView({ block: "nearest" });
}

function chooseAnswer(at) {
  undoable = [];
  focusAnswer(Math.min(Math.max(at, 0), cards.length - 1));
}

// Its first line is not below the screen.
const isReached = (card) => card.querySelector(".text").getBoundingClientRect().top < innerHeight - 20;

// The scale takes one row, two rows or a row for each point: the first that breaks no word.
function fitScale() {
  const labels = [...cards[0].querySelectorAll("label")];
  const fits = (label) => label.offsetWidth >= NARROWEST_POINT && label.scrollWidth <= label.clientWidth;
  for (const columns of [points.length, ...(points.length > 5 ? [Math.ceil(points.length / 2)] : []), 1]) {
    byId("answers").style.setProperty("--columns", columns);
    byId("answers").classList.toggle("list", columns === 1);
    if (labels.every(fits)) return;
  }
}

function showRatings() {
  byId("notice").hidden = true;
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
  showClip(media[item.media]);
  byId("facts").replaceChildren(
    ...item.facts.flatMap(([title, texts]) => [
      element("dt", { textContent: title }),
      ...texts.map((text) => element("dd", { textContent: text, dir: "auto" })),
    ]),
  );
  byId("answers").replaceChildren(...item.answers.map(answerCard));
  byId("previous").disabled = at === 0;
  byId("next").disabled = at === items.length - 1;
  fitScale();
  showRatings();
  scrollTo(0, 0);
  // On an item that is rated, Backspace is meant for the selected answer.
  if (firstUnrated(item) < 0) undoable = [];
  select(Math.max(firstUnrated(item), 0));
  cards[answerAt].focus({ preventScroll: true });
}

function showUnrated() {
  byId("notice").hidden = true;
  const order = items.map((_, step) => (itemAt + step) % items.length);
  const at = order.find((at) => firstUnrated(items[at]) >= 0);
  if (at === itemAt) focusAnswer(firstUnrated(items[at]));
  else showItem(at);
}

function rate(at, rating) {
  const { code } = items[itemAt].answers[at];
  if (rating !== null) undoable.push({ item: itemAt, at, code, before: ratings.get(code) ?? null });
  setRating(code, rating);
  showRatings();
}

// The key that scrolled the selected answer into view.
let revealedBy = null;

function rateByKey(event) {
  if (!cards[answerAt]) return;
  const isDouble = revealedBy?.key === event.key && event.timeStamp - revealedBy.timeStamp < DOUBLE_KEY_MILLISECONDS;
  if (isDouble) return;
  let next = answerAt;
  if (isReached(cards[answerAt])) rate(next++, RATINGS.get(event.key.toLowerCase()));
  revealedBy = cards[next] && !isReached(cards[next]) ? event : null;
  if (cards[next]) return focusAnswer(next);
  // No answer stays selected, so that one key too many changes no rating.
  select(next);
  ["next", "unrated", "save"].map(byId).find((button) => !button.disabled).focus();
}

function clear() {
  undoable = [];
  if (cards[answerAt]) rate(answerAt, null);
}

function undo() {
  const last = undoable.pop();
  if (!last) return clear();
  setRating(last.code, last.before);
  if (last.item === itemAt) showRatings();
  else showItem(last.item);
  revealedBy = null;
  focusAnswer(last.at);
}

function save() {
  const href = `data:text/csv;charset=utf-8,${encodeURIComponent(toCsv())}`;
  element("a", { href, download: `${judge}.csv` }).click();
  const saved = `Saved ${judge}.csv to your downloads, with ${counted(ratings.size, "rating")}.`;
  const left = codes.length - ratings.size;
  if (left) notify(`${saved} Still unrated: ${counted(left, "answer")}.`, "Go to the next one", showUnrated);
  else notify(`${saved} All answers are rated: send the file to the organizer.`);
}

// A file fills the gaps. It changes a rating that this browser has only if the judge says so.
function load(text) {
  const { refusal, found, skipped } = fromCsv(text);
  if (refusal) return notify(`Nothing was loaded. ${refusal}`);
  const take = (rows) => {
    for (const [code, rating] of rows) setRating(code, rating);
    undoable = [];
    showRatings();
  };
  const differing = found.filter(([code, rating]) => isDecided(code) && ratings.get(code) !== rating);
  take(found.filter(([code]) => !isDecided(code)));
  let message = `Loaded ${counted(found.length - differing.length, "rating")}.`;
  if (skipped) message += ` Left out ${skipped} that are off the scale, or of answers that have changed since.`;
  if (!differing.length) return notify(message);
  const places = differing.slice(0, 3).map(([code, rating]) => {
    const { item, answer } = placeOf.get(code);
    return `item ${item}, answer ${answer}: ${ratings.get(code) ?? "cleared"} here, ${rating} in the file`;
  });
  if (differing.length > places.length) places.push("…");
  message += ` Kept this browser's choice for ${counted(differing.length, "answer")} (${places.join("; ")}).`;
  notify(message, "Use the file's", () => {
    take(differing);
    notify(`Took ${counted(differing.length, "rating")} from the file.`);
  });
}

// A tap on a button may bring something else under the finger, such as the next item's scale.
// A second tap on that spot is not meant for it. A tap anywhere else counts at once.
const CONTROLS = ".points label, button, summary, select, #seek, #media";
let lastTap = null;

function isStray(control, { timeStamp, clientX: x, clientY: y }) {
  if (!lastTap || timeStamp - lastTap.time > DOUBLE_TAP.milliseconds) return false;
  if (Math.hypot(x - lastTap.x, y - lastTap.y) > DOUBLE_TAP.pixels) return false;
  const before = lastTap.places.get(control);
  const now = control.getBoundingClientRect();
  const isUncovered = !lastTap.control.offsetWidth;
  return !before || isUncovered || Math.hypot(now.x - before.x, now.y - before.y) > DOUBLE_TAP.slip;
}

function guardTap(event) {
  const control = event.target.closest(CONTROLS);
  if (!control || !event.detail) return;
  if (isStray(control, event)) {
    event.preventDefault();
    event.stopPropagation();
    lastTap.time = event.timeStamp;
  } else if (event.type === "click") {
    const places = new Map([...document.querySelectorAll(CONTROLS)].map((one) => [one, one.getBoundingClientRect()]));
    lastTap = control.matches("label") ? null : { control, places, x: event.clientX, y: event.clientY, time: event.timeStamp };
  }
}

const ARROWS = {
  arrowup: () => chooseAnswer(answerAt - 1),
  arrowdown: () => chooseAnswer(answerAt + 1),
  arrowleft: () => showItem(itemAt - 1),
  arrowright: () => showItem(itemAt + 1),
};
const REPEATING = { ",": () => stepFrame(-1), ".": () => stepFrame(1) };
const ONCE = { n: showUnrated, p: togglePlay, s: save, backspace: undo, delete: clear };
const RATINGS = new Map([...byId("answer").content.querySelectorAll("input")].map((input) => [input.dataset.key, input.value]));

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const once = RATINGS.has(key) ? rateByKey : ONCE[key];
  // Radio buttons and players have their own use for the arrow keys.
  const action = once ?? REPEATING[key] ?? (event.target.matches("input, select, audio") ? null : ARROWS[key]);
  if (action || (key === "enter" && event.repeat)) event.preventDefault();
  if (action && !(once && event.repeat)) action(event);
});
for (const type of ["mousedown", "click"]) document.addEventListener(type, guardTap, { capture: true });
byId("previous").onclick = () => showItem(itemAt - 1);
byId("next").onclick = () => showItem(itemAt + 1);
byId("unrated").onclick = showUnrated;
byId("save").onclick = save;
byId("close").onclick = () => (byId("notice").hidden = true);
byId("load").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  // Unlike File.text(), this reads the UTF-16 that spreadsheets save.
  const reader = Object.assign(new FileReader(), { onload: () => load(reader.result) });
  if (target.files[0]) reader.readAsText(target.files[0]);
  target.value = "";
};
addEventListener("resize", fitScale);
addEventListener("storage", () => {
  restore();
  showRatings();
});

restore();
const linked = Number(location.hash.slice(1)) - 1;
showItem(items[linked] ? linked : Math.max(items.findIndex((item) => firstUnrated(item) >= 0), 0));
