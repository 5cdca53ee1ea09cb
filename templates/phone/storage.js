// Each record has a storage key of its own, so that no tab can write over another's records.
const RECORD_KEY = "fieldcard-record ";
const OLD_LIST_KEY = /^fieldcard (\w{3}-\w{3})$/; // fieldcard 0.2.0 kept one list for each version
const unstored = new Map(); // the records that storage has refused, by id

// Storage may be full or forbidden, and what it holds may be damaged.
function attempt(action, otherwise) {
  try {
    return action();
  } catch (error) {
    return otherwise;
  }
}

const readStored = (key) => attempt(() => JSON.parse(localStorage.getItem(key)));
const writeStored = (key, value) => attempt(() => (localStorage.setItem(key, JSON.stringify(value)), true));

function keepRecord(record) {
  if (writeStored(RECORD_KEY + record.id, record)) unstored.delete(record.id);
  else unstored.set(record.id, record);
}

function removeRecord({ id, code }) {
  unstored.delete(id);
  attempt(() => {
    localStorage.removeItem(RECORD_KEY + id);
    const oldList = readStored("fieldcard " + code);
    if (oldList)
      writeStored(
        "fieldcard " + code,
        oldList.filter((cells) => JSON.stringify(cells) !== id),
      );
  });
}

// Returns every record, the oldest first. Old lists stay where they are, as an old page may still be in use.
function readRecords() {
  unstored.forEach(keepRecord);
  const keys = attempt(() => Object.keys(localStorage), []);
  const readOldList = (key) =>
    attempt(() => readStored(key).map((cells) => readOldRow(key.slice(-7), cells)), []);
  const old = [].concat(...keys.filter((key) => OLD_LIST_KEY.test(key)).map(readOldList));
  const own = keys
    .filter((key) => key.startsWith(RECORD_KEY))
    .map(readStored)
    .filter(Boolean);
  const byId = new Map([...old, ...own, ...unstored.values()].map((record) => [record.id, record]));
  return [...byId.values()].sort((a, b) => (a.time + a.id < b.time + b.id ? -1 : 1));
}

// The cells are time, tag, entries, estimate and unit; then any band and amounts; and the version.
// They name no column and no drug, so only the very same version of a card can give them headers.
function readOldRow(code, cells) {
  const weightUnitAt = cells.map((cell) => /^(kg|lb|g|oz)$/.test(cell)).lastIndexOf(true);
  const unitAt = weightUnitAt > 3 ? weightUnitAt : cells.length - 2;
  const [estimate, unit, band = "", ...amounts] = cells.slice(unitAt - 1, -1);
  const card = CARDS.find((each) => each.about.code === code);
  const header = (index) => (card ? [...card.measures, ...card.rows][index].header : `entry ${index + 1}`);
  const entries = cells.slice(2, unitAt - 1).map((cell, index) => [header(index), cell]);
  const nameAmount = (amount, index) =>
    amount && `${card.drugs[index].name} ${amount} ${card.drugs[index].unit}`;
  const offered = amounts.length
    ? amounts.map((amount, index) => (card ? nameAmount(amount, index) : amount) || "none").join(", ")
    : "";
  const about = card
    ? card.about
    : { title: "", code, unit, note: cells[cells.length - 1], foods: amounts.length ? ["meat", "milk"] : [] };
  const shown = Number(estimate.toFixed(countPlaces(estimate, 4)));
  return Object.assign(
    {
      id: JSON.stringify(cells),
      time: cells[0],
      tag: cells[1],
      entries,
      estimate,
      shown,
      band,
      offered,
      drugs: [],
    },
    about,
  );
}

// Times are the phone's own, as "2027-01-04 15:30:00".
const writeTime = (date) =>
  new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 19).replace("T", " ");

// Returns the first day on which a food may be used, or "never", or "" if a drug's period is not known.
function findWaitEnd({ time, drugs }, food) {
  const periods = drugs.map((drug) => drug.waits[food]);
  if (periods.includes("never")) return "never";
  if (periods.includes(undefined)) return "";
  return new Date(Date.parse(time.slice(0, 10)) + Math.max(...periods) * 86400000).toISOString().slice(0, 10);
}
