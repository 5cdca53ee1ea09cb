// The list of records.
let records = []; // those that the list shows

const isolate = (text) => `\u2068${text}\u2069`;
const joinParts = (parts) => parts.filter(Boolean).map(isolate).join(" · ");
const writeWeight = ({ shown, unit }) => `${writeNumber(shown)}\xa0${words.units[unit] || unit}`;
const writeClock = (time) => `\u2066${time.slice(0, 16)}\u2069`;
const countUnsaved = () =>
  words.unsaved.replace("{}", writeNumber(records.filter((record) => !record.isSaved).length));

function listTreatments({ drugs, offered, foods }) {
  const writeAmount = ({ amount, unit }) =>
    unit === "mL" ? `${writeNumber(amount)}\xa0mL` : words.tablets.replace("{}", writeNumber(amount));
  if (drugs.length) return drugs.map((drug) => `${isolate(drug.name)}: ${writeAmount(drug)}`);
  return offered ? [words.unknown] : foods.length ? [words.untreated] : [];
}

function nameVersion({ title, code }) {
  const own = words.cards[CARDS.findIndex(({ about }) => about.title === title)];
  return joinParts([own ? own.title : title, words.version.replace("{}", code)]);
}

function makeRow(record) {
  const writeWait = (end) => (end === "never" ? words.never : end ? writeClock(end) : words.unstated);
  const waits = record.drugs.length
    ? record.foods.map((food) => `${words.foods[food]}: ${writeWait(findWaitEnd(record, food))}`)
    : [];
  return make(
    "button",
    { className: "row", onclick: () => openEditor(record) },
    make("b", {}, joinParts([record.tag, writeWeight(record)])),
    make("small", {}, writeClock(record.time)),
    ...listTreatments(record).map((line) => make("span", {}, line)),
    ...(waits.length ? [words.usable, ...waits] : []).map((line) => make("small", {}, line)),
  );
}

function showList() {
  records = readRecords();
  const groups = [...groupBy([...records].reverse(), (record) => record.code + record.title).values()];
  find("#rows").textContent = "";
  for (const group of groups) {
    find("#rows").append(make("h3", {}, nameVersion(group[0])), ...group.map(makeRow));
  }
  find("#count").textContent = writeNumber(records.length);
  find("#unsaved span").textContent = countUnsaved();
  show("#list", records.length);
  show(
    "#unsaved",
    records.some((record) => !record.isSaved),
  );
  show(
    "#unstored",
    [...unstored.values()].some((record) => !record.isSaved),
  );
  document.body.style.paddingBottom = find("aside").offsetHeight + 16 + "px";
}

function saveList(write, extension) {
  showList();
  if (!records.length) return;
  const download = `records-${writeTime(new Date()).replace(/:/g, "").replace(" ", "-")}.${extension}`;
  make("a", { href: URL.createObjectURL(write(records)), download }).click();
  records.forEach((record) => record.isSaved || keepRecord(Object.assign(record, { isSaved: true })));
  showList();
  ignoreSecondTap();
}

// Only the records that the question counts are removed, and not any that another tab adds meanwhile.
function emptyList() {
  showList();
  const counted = records;
  if (confirm(`${countUnsaved()}\n\n${words.sure}`)) counted.forEach(removeRecord);
  showList();
  show("#added", false);
}
