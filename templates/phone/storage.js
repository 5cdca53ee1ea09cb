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
  if (writeStored(RECORD_KEY + record.id, record)) return unstored.delete(record.id);
  unstored.set(record.id, record);
  removed.filter(({ isSaved, wasSaved }) => isSaved && wasSaved).forEach(eraseRecord); // to make room
}

// Returns the changed record, with a note of each fact that it had before.
function correctRecord(record, changes) {
  const [old, now] = [record, { ...record, ...changes }].map(
    (each) => new Map([["time", each.time], ["tag", each.tag], ...each.entries, ...listAmounts(each)]),
  );
  const read = (facts, name) => String(facts.has(name) ? facts.get(name) : "") || "blank";
  const names = [...new Map([...old, ...now]).keys()].filter((name) => read(old, name) !== read(now, name));
  const note =
    writeTime(new Date()) + ": " + names.map((name) => `${name} was ${read(old, name)}`).join("; ");
  const corrected = record.corrected ? `${record.corrected} | ${note}` : note;
  return names.length ? { ...record, ...changes, corrected, isSaved: false } : record;
}

function eraseRecord({ id, code }) {
  unstored.delete(id);
  attempt(() => {
    localStorage.removeItem(RECORD_KEY + id);
    const oldList = readStored("fieldcard " + code).filter((cells) => JSON.stringify(cells) !== id);
    writeStored("fieldcard " + code, oldList);
  });
}

// Returns every record, the oldest first. Old lists stay where they are, as an old page may still be in use.
function readRecords() {
  unstored.forEach(keepRecord);
  const keys = attempt(() => Object.keys(localStorage), []);
  const readOldList = (key) =>
    attempt(() => readStored(key).map((cells) => readOldRow(key.slice(-7), cells)), []);
  const old = [].concat(...keys.filter((key) => OLD_LIST_KEY.test(key)).map(readOldList));
  const own = keys.map((key) => key.startsWith(RECORD_KEY) && readStored(key)).filter(Boolean);
  const byId = new Map([...old, ...own, ...unstored.values()].map((record) => [record.id, record]));
  return [...byId.values()].sort(compareRecords);
}

const compareRecords = (a, b) => (a.time + a.id < b.time + b.id ? -1 : 1);

// The cells are time, tag, entries, estimate and unit; then any band and amounts; and the version.
// They name no column and no drug, so only the very same version of a card can name the amounts.
// Another version names the entries, if it takes them all and gives much the same estimate.
function readOldRow(code, cells) {
  const weightUnitAt = cells.map((cell) => /^(kg|lb|g|oz)$/.test(cell)).lastIndexOf(true);
  const unitAt = weightUnitAt > 3 ? weightUnitAt : cells.length - 2;
  const [estimate, unit, band = "", ...amounts] = cells.slice(unitAt - 1, -1);
  const card = CARDS.find((each) => each.about.code === code);
  const [time, tag, ...values] = cells.slice(0, unitAt - 1);
  const hasSameFields = (each) => {
    const boxes = each.rows.map((row, index) => row.boxes.indexOf(values[each.measures.length + index]));
    const worked = listHeaders(each).length === values.length + 1 && workCard(each, values, boxes, null);
    return worked && each.about.unit === unit && Math.abs(worked.estimate / estimate - 1) < 0.2;
  };
  const like = card || CARDS.find(hasSameFields);
  const entries = values.map((cell, index) => [like ? listHeaders(like)[index] : `entry ${index + 1}`, cell]);
  const nameAmount = (amount, index) =>
    amount && `${card.drugs[index].name} ${amount} ${card.drugs[index].unit}`;
  const offered = amounts.map((amount, at) => (card ? nameAmount(amount, at) : amount) || "none").join(", ");
  const about = card
    ? card.about
    : { title: "", code, unit, note: cells[cells.length - 1], foods: amounts.length ? ["meat", "milk"] : [] };
  const shown = Number(estimate.toFixed(countPlaces(estimate, 4)));
  return {
    id: JSON.stringify(cells),
    time,
    tag,
    entries,
    estimate,
    shown,
    band,
    offered,
    drugs: [],
    ...about,
  };
}

// Times are the phone's own, as "2027-01-04 15:30:00".
const writeTime = (date) =>
  new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 19).replace("T", " ");

// Returns the first day on which a food may be used, or "never", or "" if a drug's period is not known.
// The animal's earlier treatments count too.
function findWaitEnd(record, food) {
  const listEnds = ({ time, drugs }) =>
    drugs.map(({ waits }) => [Date.parse(time.slice(0, 10)), waits[food]]);
  const periods = [].concat(...[...listEarlier(record), record].map(listEnds));
  if (periods.some(([, days]) => days === "never")) return "never";
  const end = Math.max(...periods.map(([start, days]) => start + days * 86400000));
  return isFinite(end) ? new Date(end).toISOString().slice(0, 10) : "";
}
