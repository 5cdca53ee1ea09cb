// The form for one animal. It never holds a treatment: its ticks only show the stored record, `treated`.
let answer = null;
let treated = null; // this animal's record, from its first drug on
let setAside = []; // the entries that were cleared, in case they are of this animal after all
let doubt = null; // set while the weight from the scale may be the last animal's; it has that one's tag
const settled = new Map(); // by input: a value that the user has finished typing

const listInputs = () => findAll("main input:not(.given)");
const isBox = (input) => input.type !== "text";
const isBlank = (input) => !(isBox(input) ? find(":checked", input.closest("fieldset")) : input.value);
const readEntry = (input) => (isBox(input) ? input.checked : input.value);
const readEntries = (isWanted = () => true) => listInputs().map((each) => isWanted(each) && readEntry(each));
const readMeasures = () => findAll(".measure").map((input, at) => readNumber(input.value, card.measures[at]));
const readBoxes = () => findAll("fieldset").map((row) => findAll("input", row).findIndex(readEntry));
const readActual = (text, card) => (text.trim() ? readNumber(text, card.target) : null);
const isActualWrong = (actual, card) => actual !== null && !(actual > card.target.above);
const isTyping = (input, field) => input === document.activeElement && mayBeHalfTyped(input.value, field);
const settle = (input) => isBox(input) || settled.set(input, input.value);

function startAnimal(entries = [], record = null, doubted = null) {
  [treated, doubt, setAside] = [record, doubted, []];
  listInputs().forEach((input, index) => (input[isBox(input) ? "checked" : "value"] = entries[index] || ""));
  settled.clear();
  listInputs().forEach(settle);
  update();
}

function onEntry({ target }) {
  if (target.matches(".given")) return markDrug(target);
  const earlier = settled.get(target);
  const isRetyped = earlier && (target.value === earlier || !target.value.startsWith(earlier));
  if (!treated) suspectNewAnimal(target, isRetyped);
  if (isRetyped) settled.delete(target);
  update();
  if (treated) keepTreated(describeForm());
  if (answer) findAll(".measure, .by-scale").forEach(settle);
}

// Typing over a finished entry may start a new animal, which the last one's entries would misdose.
// A weight from a scale is never dropped for a measure, so the user is asked whose it is.
function suspectNewAnimal(target, isRetyped) {
  const scale = target.matches(".measure") && find(".by-scale");
  if (doubt && target.matches(".by-scale")) return target.value || settleDoubt(false);
  if (isRetyped && target.matches(".measure, #tag, .by-scale")) {
    const keep = (isKept) => readEntries((input) => [target, scale].includes(input) === isKept);
    const cleared = keep(false).some(Boolean) ? keep(false) : setAside;
    startAnimal(keep(true));
    setAside = cleared;
    target.closest(".field").append(find("#restore"));
  }
  const isFirst = isRetyped || !findAll(".measure").some((input) => settled.get(input));
  if (scale && scale.value && isFirst && !doubt) doubt = { tag: find("#tag").value };
}

function settleDoubt(isSameAnimal) {
  if (!isSameAnimal) find("#actual").value = "";
  if (!isSameAnimal && find("#tag").value === doubt.tag) find("#tag").value = "";
  doubt = null;
  listInputs().forEach(settle);
  update();
  ignoreSecondTap();
}

function restoreEntries() {
  startAnimal(readEntries().map((entry, index) => (isBlank(listInputs()[index]) ? setAside[index] : entry)));
  ignoreSecondTap();
}

function describeForm() {
  const worked = answer || workCard(card, readMeasures(), readBoxes(), null);
  return { tag: find("#tag").value.trim(), ...describeAnswer(card, worked) };
}

function keepTreated(changes, isCorrection) {
  const record = treated || { id: `${Date.now()} ${Math.random()}`, drugs: [], ...describeForm() };
  treated = isCorrection ? correctRecord(record, changes) : { ...record, ...changes, isSaved: false };
  keepRecord(treated);
  showList();
}

// A tick is stored at once, with the amount that is shown. Taking it back needs a yes.
function markDrug(box) {
  const drug = card.drugs[findAll(".given").indexOf(box)];
  const drugs = treated ? treated.drugs.filter(({ name }) => name !== drug.name) : [];
  if (box.checked) {
    drugs.push(describeDose(drug, drug.amounts[answer.band - 1]));
    keepTreated({ drugs, time: writeTime(new Date()), isByScale: answer.isWeighed });
    ignoreSecondTap("ticking");
  } else if (confirm(`${isolate(drug.name)}\n${words.withdraw}`)) {
    if (drugs.length) keepTreated({ drugs }, true);
    else reopenAnimal(readEntries(), { ...treated, drugs });
  }
  update();
}

// An animal that has no drug goes off the list, and its entries can be changed again.
function reopenAnimal(entries, record) {
  startAnimal(entries, record.drugs.length ? record : null);
  show("#added", false);
  ignoreSecondTap();
  if (treated) return showList();
  settled.delete(find("#tag"));
  removeRecords([record]);
}

// Empties the form and returns true, unless a mistyped weight would be left out of a record.
function finishAnimal() {
  if (treated && find("#record").disabled) return find("#actual").focus();
  const [entries, record] = [readEntries(), treated];
  startAnimal();
  show("#added", record);
  if (record) find("#added span").textContent = joinParts([...nameRow(record), ...listTreatments(record)]);
  find("#undo").onclick = () => reopenAnimal(entries, record);
  scrollTo(0, 0);
  find(".measure").focus({ preventScroll: true });
  ignoreSecondTap();
  return true;
}

function update() {
  const [x, boxes, actual] = [readMeasures(), readBoxes(), readActual(find("#actual").value, card)];
  const isWrong = isActualWrong(actual, card);
  answer = doubt || (isWrong && card.dosesByScale) ? null : workCard(card, x, boxes, isWrong ? null : actual);
  showFault(find("#actual"), isWrong && !isTyping(find("#actual"), card.target) && "number");
  showMeasureFaults(x);
  showNeeded(x, boxes);
  showAnswer();
  showTreated();
  show("#doubt", doubt);
  findAll("#doubt b").forEach((weight) => (weight.textContent = find("#actual").value));
  find("#restore").hidden = !listInputs().some((input, index) => setAside[index] && isBlank(input));
  find("#undo").disabled = readEntries().some(Boolean);
  find("#record").disabled = !answer || isWrong;
}

function showTreated() {
  const given = card.drugs.map((drug) => treated && treated.drugs.find(({ name }) => name === drug.name));
  findAll(".given").forEach((box, index) => (box.checked = Boolean(given[index])));
  findAll(".drug .tick").forEach((tick, index) => tick.classList.toggle("done", Boolean(given[index])));
  const deciding = ".measure, [type=radio], #restore" + (treated && treated.isByScale ? ", #actual" : "");
  findAll("main input, #restore").forEach((part) => (part.disabled = treated && part.matches(deciding)));
  // Typing the next animal's tag over this one's would take this animal off the list.
  find("#tag").disabled = Boolean(treated && settled.get(find("#tag")));
  const differs = (dose, index) => dose && dose.amount !== card.drugs[index].amounts[answer.band - 1];
  const isChanged = answer && given.some(differs);
  show("#changed", isChanged);
  show("#by-scale", answer && answer.isWeighed && answer.band && !isChanged);
  show("#doses", answer && answer.band && !isChanged);
  show("#locked", treated);
  show("#untreated", answer && card.drugs.length && !treated);
  const earlier = listTreated({ ...card.about, tag: find("#tag").value.trim() });
  const last = earlier.filter(({ id }) => !treated || id !== treated.id).pop();
  show("#repeat", last);
  if (last) find("#repeat span").textContent = joinParts([writeClock(last.time), ...listTreatments(last)]);
}

function showFault(input, kind) {
  input.setAttribute("aria-invalid", Boolean(kind));
  for (const fault of findAll(".fault", input.closest(".field"))) fault.hidden = fault.dataset.kind !== kind;
}

function showMeasureFaults(x) {
  const inputs = findAll(".measure");
  // A number that is in range is still being typed only if another whole digit would be in range too.
  const isUnfinished = card.measures.map(
    (each, at) => isTyping(inputs[at], each) && (!isInside(x[at], each) || isInside(x[at] * 10, each)),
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
  const isKnown = [...card.measures.map((each, at) => isInside(x[at], each)), ...boxes.map((at) => at >= 0)];
  const names = words.cards[CARDS.indexOf(card)].names.filter((_, index) => !isKnown[index]);
  find("#needed b").textContent = names.join(words.comma);
  show("#needed", !answer && !doubt && names.length);
  const isNext = !answer && isCovered(card, x);
  findAll("fieldset").forEach((row, index) => row.classList.toggle("needed", isNext && boxes[index] < 0));
}

function showAnswer() {
  const { estimate = NaN, isWeighed = false, band = 0 } = answer || {};
  const hasEstimate = isFinite(estimate);
  find("output[name=estimate]").textContent = hasEstimate ? writeNumber(roundEstimate(card, estimate)) : "";
  if (isWeighed) find("#weighed b").textContent = writeNumber(answer.weight);
  find("#answer").classList.toggle("weighed", isWeighed);
  show("#estimated", hasEstimate || !isWeighed);
  show("#likely", hasEstimate && !isWeighed);
  show("#no-band", answer && !band);
  show("#banded", band);
  if (hasEstimate && card.likely) {
    const scale = card.within ? 1 : Math.abs(estimate) / 100;
    const [low, high] = card.likely.map((error) => estimate + error * scale);
    find("#likely b").textContent = writeSpan(low, high, countPlaces(card.within ? high - low : high, 2));
  }
  findAll("output[name=band]").forEach((output) => (output.textContent = band ? writeNumber(band) : ""));
  findAll(".drug").forEach((part, index) => {
    find(".amount", part).textContent = band ? words.cards[CARDS.indexOf(card)].amounts[index][band - 1] : "";
    part.classList.toggle("undosed", !card.drugs[index].amounts[band - 1]);
  });
  if (!band) return;
  const [first, last] = card.spans[band - 1];
  find("#banded b").textContent = last > first ? writeSpan(first, last) : writeNumber(first);
  find("#band").style.background = card.backgrounds[band - 1];
}
