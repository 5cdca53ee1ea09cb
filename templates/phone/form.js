// The form for one animal.
let answer = null;
let before = []; // each input's entry, as it was after the last change
let setAside = null; // the entries that were cleared, in case they are of this animal after all
const settled = new Map(); // by input: a value that the user has finished typing

const listInputs = () => findAll("main input");
const isBox = (input) => input.type !== "text";
const isTreated = () => answer && find(".given:checked");
const readEntries = () => listInputs().map((input) => (isBox(input) ? input.checked : input.value));
const readActual = (text, card) => (text.trim() ? readNumber(text, card.target) : null);
const isActualWrong = (actual, card) =>
  actual !== null && !(actual > (card.target.isPositive ? 0 : -Infinity));

function writeEntries(entries) {
  settled.clear();
  listInputs().forEach((input, index) => {
    input[isBox(input) ? "checked" : "value"] = entries[index] || "";
    settle(input);
  });
}

function settle(input) {
  if (!isBox(input)) settled.set(input, input.value);
}

// Typing over a finished measure or tag starts a new animal, since the last one's entries would misdose it.
function onEntry({ target }) {
  const place = listInputs().indexOf(target);
  const earlier = settled.get(target);
  const isRetyped = earlier && (target.value === earlier || !target.value.startsWith(earlier));
  const isAfterScale = target.matches(".measure") && !before[place] && answer && answer.isWeighed;
  if (target.matches(".measure, #tag, .by-scale") && (isRetyped || isAfterScale)) {
    if (isTreated()) {
      const typed = target.value;
      target.value = before[place];
      recordIfTreated();
      target.value = typed;
      target.focus();
    }
    const entries = readEntries();
    writeEntries(entries.map((entry, index) => index === place && entry));
    settled.delete(target);
    if (entries.some((entry, index) => entry && index !== place))
      setAside = entries.map((entry, index) => index !== place && entry);
    target.closest(".field").append(find("#restore"));
  }
  update();
  if (answer) findAll(".measure, .by-scale").forEach(settle);
}

function restoreEntries() {
  const entries = readEntries();
  // A drug is ticked again by hand, since its amount may have changed.
  const isKept = (input) =>
    input.matches(".given") || (input.type === "radio" && find(":checked", input.closest("fieldset")));
  startAnimal(listInputs().map((input, index) => entries[index] || (!isKept(input) && setAside[index])));
}

function startAnimal(entries = []) {
  setAside = answer = null;
  writeEntries(entries);
  update();
  ignoreSecondTap();
}

function startNextAnimal() {
  startAnimal();
  scrollTo(0, 0);
  find(".measure").focus({ preventScroll: true });
}

// A drug that is ticked has been given, so moving on records it. Returns false if a fault prevents that.
function recordIfTreated() {
  if (!isTreated()) return true;
  const canRecord = !find("#record").disabled;
  if (canRecord) recordAnimal();
  else find("#actual").focus();
  return canRecord;
}

function update() {
  const x = findAll(".measure").map((input, index) => readNumber(input.value, card.measures[index]));
  const boxes = findAll("fieldset").map((row) => findAll("input", row).findIndex((box) => box.checked));
  const actual = readActual(find("#actual").value, card);
  const isWrong = isActualWrong(actual, card);
  const band = answer && answer.band;
  answer = isWrong && card.dosesByScale ? null : workCard(card, x, boxes, actual);
  if (band && band !== (answer && answer.band)) findAll(".given").forEach((box) => (box.checked = false));
  const isTyping =
    find("#actual") === document.activeElement && mayBeHalfTyped(find("#actual").value, card.target);
  showFault(find("#actual"), isWrong && !isTyping && "number");
  showMeasureFaults(x);
  showNeeded(x, boxes);
  showAnswer();
  if (answer) setAside = null;
  show("#restore", setAside);
  find("#record").disabled = !answer || isWrong;
  show("#untreated", answer && card.drugs.length && !find(".given:checked"));
  before = readEntries();
}

function showFault(input, kind) {
  input.setAttribute("aria-invalid", Boolean(kind));
  findAll(".fault", input.closest(".field")).forEach(
    (message) => (message.hidden = message.dataset.kind !== kind),
  );
}

function showMeasureFaults(x) {
  const inputs = findAll(".measure");
  const isTyping = inputs.map(
    (input, index) => input === document.activeElement && mayBeHalfTyped(input.value, card.measures[index]),
  );
  // A number that is in range is still being typed only if another whole digit would be in range too.
  const isUnfinished = card.measures.map(
    (measure, index) => isTyping[index] && (!isInside(x[index], measure) || isInside(x[index] * 10, measure)),
  );
  const isFinished = !isUnfinished.includes(true);
  const swapped = isFinished && findSwapped(card, x);
  const pair = isFinished && isInRange(card, x) ? card.checkPairs(x).indexOf(false) : -1;
  inputs.forEach((input, index) => {
    let kind = "";
    if (swapped) kind = swapped.includes(index) && `swapped ${swapped.join(" ")}`;
    else if (pair >= 0) kind = card.pairs[pair].includes(index) && `pair ${pair}`;
    else if (input.value.trim() && !isUnfinished[index] && !isInside(x[index], card.measures[index]))
      kind = isNaN(x[index]) ? "number" : "range";
    showFault(input, kind);
  });
}

function showNeeded(x, boxes) {
  const isLacking = [
    ...x.map((value, index) => !isInside(value, card.measures[index])),
    ...boxes.map((box) => box < 0),
  ];
  const names = words.cards[CARDS.indexOf(card)].names.filter((_, index) => isLacking[index]);
  find("#needed b").textContent = names.join(words.comma);
  show("#needed", !answer && names.length);
  findAll("fieldset").forEach((row, index) =>
    row.classList.toggle("needed", !answer && boxes[index] < 0 && isCovered(card, x)),
  );
}

function showAnswer() {
  const { estimate = NaN, isWeighed = false, band = 0 } = answer || {};
  const hasEstimate = isFinite(estimate);
  find("output[name=estimate]").textContent = hasEstimate ? writeNumber(roundEstimate(card, estimate)) : "";
  show("#estimated", hasEstimate || !isWeighed);
  show("#likely", hasEstimate && !isWeighed);
  show("#by-scale", isWeighed && band);
  show("#no-band", answer && !band);
  show("#doses, #banded", band);
  if (hasEstimate && card.likely) {
    const [low, high] = card.likely.map(
      (error) => estimate + error * (card.within ? 1 : Math.abs(estimate) / 100),
    );
    find("#likely b").textContent = writeSpan(
      low,
      high,
      card.within ? countPlaces(high - low, 2) : countPlaces(high, 2),
    );
  }
  findAll("output[name=band]").forEach((output) => (output.textContent = band ? writeNumber(band) : ""));
  findAll(".drug").forEach((part, index) => {
    find(".amount", part).textContent = band ? words.cards[CARDS.indexOf(card)].amounts[index][band - 1] : "";
    part.classList.toggle("undosed", !card.drugs[index].amounts[band - 1]);
  });
  if (band) showBand(band - 1);
}

function showBand(index) {
  const slopes = PAGE.patterns[index % PAGE.patterns.length];
  const lines = slopes.map(
    (slope) => `repeating-linear-gradient(${-slope}deg, #333 0 1px, transparent 1px 7px)`,
  );
  const pattern = lines.join() || "radial-gradient(#333 1.5px, transparent 2px) 0 0 / 7px 7px";
  find("#band").style.background = `${pattern}, ${PAGE.colours[index % PAGE.colours.length]}`;
  const [first, last] = card.spans[index];
  find("#banded b").textContent = last > first ? writeSpan(first, last) : writeNumber(first);
}

function recordAnimal() {
  const given = findAll(".given").map((box) => box.checked);
  const drugs = card.drugs.map(
    (drug, index) => given[index] && describeDose(drug, drug.amounts[answer.band - 1]),
  );
  const id = `${Date.now()} ${Math.random()}`;
  const record = Object.assign(
    { id, time: writeTime(new Date()), tag: find("#tag").value.trim() },
    describeAnswer(card, answer),
  );
  record.drugs = drugs.filter((drug) => drug && drug.amount);
  keepRecord(record);
  showList();
  const entries = readEntries();
  startNextAnimal();
  find("#added span").textContent = joinParts([record.tag, writeWeight(record), ...listTreatments(record)]);
  find("#added").hidden = false;
  find("#undo").onclick = () => {
    removeRecord(record);
    showList();
    find("#added").hidden = true;
    startAnimal(entries);
    settled.delete(find("#tag")); // so that it can be corrected
  };
}

const describeDose = (drug, amount) => Object.assign({}, drug, { amounts: undefined, amount });
