// The editor, in which one record is corrected or removed.

function addField(label, control) {
  find("#editor div").append(make("label", {}, label, control));
  return control;
}

const addNumber = (label, value) =>
  addField(
    label,
    make("input", { inputMode: "decimal", dir: "ltr", value: value === "" ? "" : writeNumber(value) }),
  );

// Adds the record's entries to the editor. Returns a function that works them, or that marks their faults.
function addEntries(record, own) {
  const { headings, boxes, outside } = words.cards[CARDS.indexOf(own)];
  const values = [...own.measures, ...own.rows, own.target].map(({ header }) =>
    new Map(record.entries).get(header),
  );
  const measures = own.measures.map((_, index) => addNumber(headings[index], values[index]));
  const rows = own.rows.map((row, index) => {
    const menu = addField(
      headings[measures.length + index],
      make("select", {}, ...boxes[index].map((name) => new Option(name))),
    );
    return Object.assign(menu, { selectedIndex: row.boxes.indexOf(values[measures.length + index]) });
  });
  const scale = addNumber(
    headings[values.length - 1],
    values[values.length - 1] === undefined ? "" : values[values.length - 1],
  );
  return () => {
    const x = measures.map((input, index) => readNumber(input.value, own.measures[index]));
    const actual = readActual(scale.value, own);
    const worked = workCard(
      own,
      x,
      rows.map((menu) => menu.selectedIndex),
      actual,
    );
    const isMistyped = (input, index) => (input.value.trim() ? isNaN(x[index]) : !worked);
    measures.forEach((input, index) =>
      input.setCustomValidity(
        isMistyped(input, index) ? words.number : !worked && !isCovered(own, x) ? outside : "",
      ),
    );
    rows.forEach((menu) => (menu.required = !worked));
    scale.setCustomValidity(isActualWrong(actual, own) ? words.number : "");
    return worked;
  };
}

// Adds a drug to the editor. Returns a function that gives the dose, if the drug is ticked.
function addDrug(drug, findAmount) {
  const box = make("input", { type: "checkbox", checked: Boolean(drug.amount) });
  find("#editor div").append(
    make("label", { className: "tick" }, box, make("span", {}, joinParts([drug.name, drug.strength]))),
  );
  const input = addNumber(drug.unit === "mL" ? "mL" : words.tablets.replace("{}", ""), drug.amount || "");
  input.parentNode.hidden = !box.checked;
  box.onchange = () => {
    input.parentNode.hidden = !box.checked;
    if (!input.value && findAmount()) input.value = writeNumber(findAmount());
  };
  return () => {
    const amount = readNumber(input.value, {});
    input.setCustomValidity(box.checked && !(amount > 0) ? words.number : "");
    return box.checked && describeDose(drug, amount);
  };
}

// A corrected measure changes the estimate, and never the amounts, which are those that were given.
function openEditor(record) {
  const own = CARDS.find(({ about }) => about.code === record.code && about.title === record.title);
  find("#editor div").textContent = "";
  find("#editor h2").textContent = nameVersion(record);
  const tag = addField(words.tag, make("input", { value: record.tag, dir: "auto" }));
  const opened = record.time.slice(0, 16).replace(" ", "T");
  const time = addField(
    words.date,
    make("input", { type: "datetime-local", required: true, max: "2999-01-01T00:00", value: opened }),
  );
  const work = own ? addEntries(record, own) : () => null;
  if (!own)
    find("#editor div").append(
      ...[...record.entries, ["band", record.band], ["amounts", record.offered || ""]].map(
        ([header, value]) => make("p", { hidden: value === "" }, `${isolate(header)}: ${isolate(value)}`),
      ),
    );
  const doses = (own ? own.drugs : record.drugs).map((drug) =>
    addDrug(
      record.drugs.find(({ name }) => name === drug.name) || drug,
      () => work() && drug.amounts[work().band - 1],
    ),
  );
  find("#editor").onsubmit = (event) => {
    event.preventDefault();
    const [worked, drugs] = [work(), doses.map((read) => read()).filter(Boolean)];
    if (!find("#editor").reportValidity()) return;
    const changes = { tag: tag.value.trim(), drugs, isSaved: false };
    if (time.value !== opened) changes.time = time.value.slice(0, 16).replace("T", " ") + ":00";
    keepRecord(Object.assign({}, record, worked && describeAnswer(own, worked), changes));
    closeEditor();
  };
  find("#remove").onclick = () => {
    if (!confirm(`${find("#remove").textContent}: ${isolate(record.tag || writeClock(record.time))}`)) return;
    removeRecord(record);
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
