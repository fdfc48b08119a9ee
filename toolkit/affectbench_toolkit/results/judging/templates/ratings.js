// The judge's ratings: in memory, in the browser's storage and as a CSV file.
const byId = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const letter = (at) => (at < 26 ? "" : letter(Math.floor(at / 26) - 1)) + String.fromCharCode(65 + (at % 26));

const { folder, judge, points, items, media } = JSON.parse(byId("data").textContent);
const placeOf = new Map(
  items.flatMap(({ answers }, at) => answers.map(({ code }, place) => [code, { item: at + 1, answer: letter(place) }])),
);
const codes = [...placeOf.keys()];
const ratings = new Map();
const cleared = new Set();
const isDecided = (code) => ratings.has(code) || cleared.has(code);

// Each rating is stored by itself, so that two open tabs cannot overwrite each other's.
const storageKey = (code) => `affectbench:${folder}:${judge}:${code}`;
// Pages with a key of format 1 store theirs here. Only a folder that had such a key has their codes.
const firstStorageKey = (code) => `affectbench:${judge}:${code}`;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    byId("no-storage").hidden = false;
  }
}

// An empty text stands for a rating that was cleared.
function remember(code, stored) {
  if (stored) ratings.set(code, stored);
  else ratings.delete(code);
  if (stored === "") cleared.add(code);
  else cleared.delete(code);
}

function restore() {
  withStorage((storage) => {
    for (const code of codes) remember(code, storage.getItem(storageKey(code)) ?? storage.getItem(firstStorageKey(code)));
  });
}

function setRating(code, rating) {
  if (rating === null && !ratings.has(code)) return;
  remember(code, rating ?? "");
  withStorage((storage) => storage.setItem(storageKey(code), rating ?? ""));
}

function toCsv() {
  const rows = [...placeOf].map(([code, { item, answer }]) => [judge, item, answer, code, ratings.get(code) ?? "", folder]);
  return ["judge,item,answer,code,rating,folder", ...rows, ""].join("\r\n");
}

// The rows under the header, also after a spreadsheet has saved the file. Null if there is none.
function csvRows(text) {
  const lines = text.toLowerCase().split(/[\r\n]+/);
  for (const separator of ",;\t") {
    // Only the judge's own notes need quotes, so what is quoted may lose its separators.
    const unquoted = (line) => line.replace(/"([^"]*)"/g, (_, cell) => cell.replaceAll(separator, "."));
    const table = lines.map((line) => unquoted(line).split(separator).map((cell) => cell.trim()));
    const at = table.findIndex((cells) => ["judge", "code", "rating"].every((name) => cells.includes(name)));
    if (at >= 0) return table.slice(at + 1).map((cells) => Object.fromEntries(table[at].map((name, n) => [name, cells[n] ?? ""])));
  }
  return null;
}

// A file's ratings as pairs of a code and a rating, and how many others it has. Or a refusal.
function fromCsv(text) {
  const rows = csvRows(text)?.filter((row) => row.code);
  if (!rows) return { refusal: "That is not a CSV file with the columns judge, code and rating." };
  const plain = (name) => name.replace(/[^a-z0-9]/g, "");
  const own = rows.filter((row) => (row.folder ? row.folder === folder : placeOf.has(row.code)));
  if (rows.length && !own.length) return { refusal: "That file belongs to the pages of another judging folder." };
  const mine = rows.filter((row) => plain(row.judge) === plain(judge) && (!row.folder || row.folder === folder));
  if (own.length && !mine.length) return { refusal: `That file is by ${own[0].judge.slice(0, 40)}, and this page is for ${judge}.` };
  const rated = mine.filter((row) => row.rating).map((row) => [row.code, Number(row.rating.replace(",", "."))]);
  const sound = rated.filter(([code, rating]) => placeOf.has(code) && points.includes(rating));
  return { found: sound.map(([code, rating]) => [code, String(rating)]), skipped: rated.length - sound.length };
}
