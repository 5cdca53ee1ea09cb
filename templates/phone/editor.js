// The editor, in which one record is corrected or removed.

function addField(label, control) {
  find("#editor div").append(make("label", {}, label, control));
  return control;
}

const writeEntry = (value) => (value === "" ? "" : writeNumber(value));
const addNumber = (label, value) =>
  addField(label, make("input", { inputMode: "decimal", dir: "ltr", value: writeEntry(value) }));

// Adds the record's entries to the editor. Returns a function that works them, or that marks their faults.
function addEntries(record, own) {
  const { headings, boxes, outside } = words.cards[CARDS.indexOf(own)];
  const values = [...record.entries.map(([, value]) => value), ""]; // 0.2.0 stored no weight
  const measures = own.measures.map((_, index) => addNumber(headings[index], values[index]));
  const rows = own.rows.map((row, index) => {
    const menu = make("select", {}, ...boxes[index].map((name) => new Option(name)));
    menu.selectedIndex = row.boxes.indexOf(values[measures.length + index]);
    return addField(headings[measures.length + index], menu);
  });
  const scale = addNumber(headings[headings.length - 1], values[headings.length - 1]);
  return () => {
    const x = measures.map((input, index) => readNumber(input.value, own.measures[index]));
    const [ticked, actual] = [rows.map((menu) => menu.selectedIndex), readActual(scale.value, own)];
    const worked = workCard(own, x, ticked, actual);
    measures.forEach((input, index) => {
      const isMistyped = input.value.trim() ? isNaN(x[index]) : !worked;
      input.setCustomValidity(isMistyped ? words.number : !worked && !isCovered(own, x) ? outside : "");
    });
    rows.forEach((menu) => (menu.required = !worked));
    scale.setCustomValidity(isActualWrong(actual, own) ? words.number : "");
    return worked;
  };
}

// Adds a drug to the editor. Returns a function that gives the dose, if the drug is ticked.
function addDrug(drug, work) {
  const box = make("input", { type: "checkbox", checked: Boolean(drug.amount) });
  const name = make("span", {}, joinParts([drug.name, drug.strength]));
  find("#editor div").append(make("label", { className: "tick" }, box, name));
  const input = addNumber(
    drug.unit === "mL" ? "mL" : words.tablets.slice(-1)[0].replace("{}", ""),
    drug.amount || "",
  );
  input.parentNode.hidden = !box.checked;
  box.onchange = () => {
    input.parentNode.hidden = !box.checked;
    const amount = !input.value && work() && drug.amounts && drug.amounts[work().band - 1];
    if (amount) input.value = writeNumber(amount);
  };
  return () => {
    const amount = readNumber(input.value, {});
    input.setCustomValidity(box.checked && !(amount > 0) ? words.number : "");
    return box.checked && describeDose(drug, amount);
  };
}

// A slip in an amount or a day moves the safe dates or misstates a dose, so those changes are read back.
function confirmChanges(record, changed) {
  const write = (each) => [`${words.date}: ${writeClock(each.time.slice(0, 10))}`, ...listTreatments(each)];
  const [old, now] = [write(record), write(changed)];
  const mark = (sign, own, others) => own.filter((line) => !others.includes(line)).map((line) => sign + line);
  const lines = [...mark("✕ ", old, now), ...mark("✓ ", now, old)];
  return !lines.length || confirm([words.check, ...lines].join("\n"));
}

// A corrected measure changes the estimate, and never the amounts, which are those that were given.
function openEditor(record) {
  const latest = record.title ? CARDS.find(({ about }) => about.title === record.title) : card;
  const own = latest && latest.about.code === record.code && latest;
  find("#editor div").textContent = "";
  find("#editor h2").textContent = nameVersion(record);
  const tag = addField(words.tag, make("input", { value: record.tag, dir: "auto" }));
  const value = record.time.slice(0, 16).replace(" ", "T");
  const time = make("input", { type: "datetime-local", required: true, max: "2999-01-01T00:00", value });
  addField(words.date, time);
  const work = own ? addEntries(record, own) : () => null;
  const fixed = own ? [] : [...record.entries, ["band", record.band], ["amounts", record.offered]];
  for (const [header, cell] of fixed)
    if (cell || cell === 0) find("#editor div").append(make("p", {}, `${isolate(header)}: ${isolate(cell)}`));
  const offered = [...(latest ? latest.drugs : []), ...record.drugs].map((drug) => [headDrug(drug), drug]);
  const doses = [...new Map(offered).values()].map((drug) => addDrug(drug, work));
  find("#editor").onsubmit = (event) => {
    event.preventDefault();
    const [worked, drugs] = [work(), doses.map((read) => read()).filter(Boolean)];
    const foods = [...new Set([...record.foods, ...(latest && drugs.length ? latest.about.foods : [])])];
    const changes = { ...(worked && describeAnswer(own, worked)), tag: tag.value.trim(), drugs, foods };
    if (time.value !== value) changes.time = time.value.slice(0, 16).replace("T", " ") + ":00";
    // Another tab may have changed the record meanwhile, and the correction then notes what it replaces.
    const stored = readRecords().find(({ id }) => id === record.id) || record;
    const changed = correctRecord(stored, changes);
    if (!find("#editor").reportValidity() || !confirmChanges(stored, changed)) return;
    keepRecord(changed);
    closeEditor();
  };
  find("#remove").onclick = () => {
    if (!confirm(`${find("#remove").textContent}: ${isolate(record.tag || writeClock(record.time))}`)) return;
    removeRecords([record]);
    closeEditor();
  };
  show("#editor", true);
  find("#editor").scrollTop = 0;
  find("#editor").focus();
  ignoreSecondTap();
}

function closeEditor() {
  show("#editor, #added", false);
  showList();
  ignoreSecondTap();
}
