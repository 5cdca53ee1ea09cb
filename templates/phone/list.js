// The list of records.
let records = []; // those that the list shows
let removed = []; // those that can be brought back
let treatedByAnimal = new Map();

const isolate = (text) => `\u2068${text}\u2069`;
const joinParts = (parts) => parts.filter(Boolean).map(isolate).join(" · ");
const nameRow = ({ tag, shown, unit }) => [tag, `${writeNumber(shown)}\xa0${words.units[unit] || unit}`];
const writeClock = (time) => `\u2066${time.slice(0, 16)}\u2069`;
const listUnsaved = () => [...records, ...removed].filter((record) => !record.isSaved);
const findLastRemoval = () => Math.max(0, ...removed.map(({ removal }) => removal));
const listLastRemoved = (last = findLastRemoval()) => removed.filter(({ removal }) => removal === last);
const bringBack = () => changeRecords(listLastRemoved(), () => ({ removal: 0, isSaved: false }));
const countUnsaved = () => words.unsaved.replace("{}", writeNumber(listUnsaved().length));
const nameAnimal = ({ title, tag }) => `${title}\n${tag.toLowerCase().replace(/\s/g, "")}`;
const listTreated = (record) => (record.tag && treatedByAnimal.get(nameAnimal(record))) || [];
const listEarlier = (record) => listTreated(record).filter((each) => compareRecords(each, record) < 0);

function writeAmount({ amount, unit }) {
  if (unit === "mL") return `${writeNumber(amount)}\xa0mL`;
  const part = { 0.25: "¼", 0.5: "½", 0.75: "¾" }[amount % 1];
  const number = part ? (amount > 1 ? writeNumber(Math.floor(amount)) : "") + part : writeNumber(amount);
  return words.tablets[Math.min(Math.ceil(amount), words.tablets.length - 1)].replace("{}", isolate(number));
}

function listTreatments({ drugs, offered, foods }) {
  if (drugs.length) return drugs.map((drug) => `${isolate(drug.name)}: ${writeAmount(drug)}`);
  return offered ? [words.unknown] : foods.length ? [words.untreated] : [];
}

function nameVersion({ title, code }) {
  const own = words.cards[CARDS.findIndex(({ about }) => about.title === title)];
  return joinParts([own ? own.title : title, words.version.replace("{}", code)]);
}

function makeRow(record) {
  const writeWait = (end) => (end === "never" ? words.never : end ? writeClock(end) : words.unstated);
  const waits = record.foods.map((food) => `${words.foods[food]}: ${writeWait(findWaitEnd(record, food))}`);
  const repeats = listEarlier(record).slice(-1);
  const small = record.drugs.length || repeats.length ? [words.usable, ...waits] : [];
  return make(
    "button",
    { className: "row", onclick: () => openEditor(record) },
    make("b", {}, joinParts(nameRow(record))),
    make("small", {}, joinParts([writeClock(record.time), record.corrected && words.corrected])),
    ...listTreatments(record).map((line) => make("span", {}, line)),
    ...repeats.map(({ time }) => make("span", { className: "note" }, `${words.repeat}\n${writeClock(time)}`)),
    ...small.map((line) => make("small", {}, line)),
  );
}

function showList() {
  const all = readRecords();
  [records, removed] = [all.filter((each) => !each.removal), all.filter((each) => each.removal)];
  treatedByAnimal = groupBy(records, (record) => record.drugs.length && nameAnimal(record));
  // The form lets go of a record that was corrected or removed, here or in another tab.
  const stored = treated && records.find(({ id }) => id === treated.id);
  if (stored && stored.corrected === treated.corrected) treated = stored;
  else if (treated) startAnimal();
  find("#rows").textContent = "";
  for (const group of groupBy([...records].reverse(), (record) => record.code + record.title).values())
    find("#rows").append(make("h3", {}, nameVersion(group[0])), ...group.map(makeRow));
  find("#count").textContent = writeNumber(records.length);
  find("#removed b").textContent = writeNumber(listLastRemoved().length);
  find("#unsaved span").textContent = countUnsaved();
  show("#list", records.length);
  show("#removed", removed.length);
  show("#unsaved", listUnsaved().length);
  find("#unstored").hidden = [...unstored.values()].every((record) => record.isSaved);
  if (card) update();
  document.body.style.paddingBottom = find("aside").offsetHeight + 16 + "px";
}

function saveList(write, extension) {
  showList();
  const download = `records-${writeTime(new Date()).replace(/:/g, "").replace(" ", "-")}.${extension}`;
  make("a", { href: URL.createObjectURL(write(records)), download }).click();
  changeRecords(listUnsaved(), () => ({ isSaved: true, wasSaved: true }));
}

function changeRecords(chosen, change) {
  chosen.forEach((record) => keepRecord({ ...record, ...change(record) }));
  showList();
  ignoreSecondTap();
}

// A removed record is only marked, so that it can be brought back. A file that has it is then out of date.
function removeRecords(chosen, isEmptying) {
  const removal = findLastRemoval() + 1;
  const stored = readRecords().filter(({ id }) => chosen.some((record) => record.id === id));
  changeRecords(stored, ({ wasSaved }) => ({ removal, isSaved: isEmptying || !wasSaved }));
}

// Only the records that the question counts are removed, and not any that another tab adds meanwhile.
function emptyList() {
  showList();
  if (!confirm(`${countUnsaved()}\n\n${words.sure}`)) return;
  removed.forEach(eraseRecord);
  removeRecords(records, true);
  closeEditor();
}
