// CARD, workRule, checkPairs and hasBand are written above this, from the verified rule.
const find = (selector) => document.querySelector(selector);
const findAll = (selector, within = document) => Array.from(within.querySelectorAll(selector));
const show = (selector, isShown) => findAll(selector).forEach((part) => (part.hidden = !isShown));
const pages = [find("main"), ...findAll("template").map((each) => each.content.firstElementChild)];
const LIST_KEY = "fieldcard " + CARD.code;
let words; // the numbers and amounts of the language that is shown
let answer = null;
let list = []; // for each animal, its cells in the CSV file
let isStored = true;

// Returns NaN for anything but one plain number. "1,200" is in doubt where it could be in thousands.
function readNumber(text, [low, high]) {
  const typed = text
    .replace(/[\u200e\u200f]/g, "")
    .trim()
    .replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16)
    .replace(/[०-९]/g, (digit) => digit.charCodeAt(0) - 0x966)
    .replace("٫", ".")
    .replace("−", "-");
  if (!/^-?(\d+[.,]?\d*|[.,]\d+)$/.test(typed)) return NaN;
  const whole = Number(typed.replace(/[.,]/, ""));
  const mayGroup = /^-?[1-9]\d{0,2}[.,]\d{3}$/.test(typed) && !text.includes(words.decimal);
  return mayGroup && whole >= low && whole <= high ? NaN : Number(typed.replace(",", "."));
}

// As on the card's calculator. "1.234" gets a 0, so that nobody reads it as thousands.
function writeNumber(value, options = { maximumFractionDigits: 7 }) {
  const digits = (value + 0).toLocaleString("en-US", Object.assign({ useGrouping: false }, options));
  return /^-?[1-9]\d{0,2}\.\d{3}$/.test(digits) ? digits + "0" : digits;
}

function findBand(weight) {
  return hasBand(weight) ? CARD.edges.slice(0, -1).filter((edge) => weight >= edge).length : 0;
}

function paintBand(band) {
  const slopes = CARD.patterns[(band - 1) % CARD.patterns.length];
  const lines = slopes.map((slope) => `repeating-linear-gradient(${-slope}deg, #333 0 1px, transparent 1px 7px)`);
  const pattern = lines.join() || "radial-gradient(#333 1.5px, transparent 2px) 0 0 / 7px 7px";
  find("#band").style.background = `${pattern}, ${CARD.colours[(band - 1) % CARD.colours.length]}`;
}

function update() {
  const fields = findAll(".measure");
  const x = fields.map((field, index) => readNumber(field.value, CARD.ranges[index]));
  const inRange = CARD.ranges.map(([low, high], index) => x[index] >= low && x[index] <= high);
  const faults = fields.map((field, index) => field.value.trim() !== "" && !inRange[index]);
  fields.forEach((field, index) => field.setAttribute("aria-invalid", faults[index]));
  const isMeasured = inRange.every(Boolean);
  faults.push(...checkPairs(x).map((isMet) => isMeasured && !isMet));
  const boxes = findAll("fieldset").map((row) => findAll("input", row).findIndex((box) => box.checked));
  const isValid = isMeasured && !faults.includes(true) && !boxes.includes(-1);
  const effects = boxes.map((box, index) => CARD.effects[index][box]);
  const estimate = isValid ? workRule(x, effects) : NaN;
  // A weight from a scale outranks the estimate, which never stands in for one that was mistyped.
  const scale = find("#weighed");
  const isWeighed = Boolean(scale && scale.value.trim());
  const weight = isWeighed ? readNumber(scale.value, [CARD.edges[0], Math.max(...CARD.edges)]) : estimate;
  faults.push(isWeighed && isNaN(weight));
  if (scale) scale.setAttribute("aria-invalid", isWeighed && isNaN(weight));
  findAll(".fault").forEach((message, index) => (message.hidden = !faults[index]));
  answer = isFinite(weight) ? { x, boxes, estimate, weighed: isWeighed ? weight : "", band: findBand(weight) } : null;
  show("#waiting", !answer && !faults.includes(true));
  showAnswer();
}

function showAnswer() {
  const hasEstimate = Boolean(answer) && isFinite(answer.estimate);
  const isWeighed = Boolean(answer) && answer.weighed !== "";
  // The digits after the first four are small: they match the calculator, but say nothing of the animal.
  const [, large, small] = (hasEstimate ? writeNumber(answer.estimate) : "").match(/^(-?\d{3,}|-?[0.]*[\d.]{0,4})(.*)$/);
  find("output[name=estimate]").innerHTML = small ? `${large}<small>${small}</small>` : large;
  const band = answer ? answer.band : 0;
  show("#estimated", hasEstimate || !isWeighed);
  show("#likely", hasEstimate && !isWeighed);
  show("#by-scale", isWeighed && band);
  show("#no-band", answer && !band);
  show("#doses", band);
  findAll("output[name=band]").forEach((output) => (output.textContent = band || ""));
  findAll(".amount").forEach((amount, drug) => (amount.textContent = band ? words.amounts[drug][band - 1] : ""));
  findAll(".drug").forEach((part, drug) => part.classList.toggle("undosed", !CARD.amounts[drug][band - 1]));
  if (band) paintBand(band);
  if (hasEstimate && CARD.likely) {
    const size = CARD.isAbsolute ? 1 : Math.abs(answer.estimate) / 100;
    const width = (CARD.likely[1] - CARD.likely[0]) * size;
    const places = { maximumFractionDigits: Math.min(7, Math.max(0, 1 - Math.floor(Math.log10(width)))) };
    const ends = CARD.likely.map((error) => writeNumber(answer.estimate + error * size, places));
    find("#likely b").textContent = ends.join(" – ");
  }
  find("#add").disabled = !answer;
}

// The list is read before each change, since the page may be open twice. Some phones can store nothing.
function changeList(change) {
  try {
    list = (isStored && JSON.parse(localStorage.getItem(LIST_KEY))) || list;
  } catch (error) {
    isStored = false;
  }
  list = change(list);
  try {
    localStorage.setItem(LIST_KEY, JSON.stringify(list));
  } catch (error) {
    isStored = false;
  }
  find("ol").textContent = "";
  find("ol").append(...list.map(makeListItem).reverse());
  find("#count").textContent = list.length;
  show("#list", list.length);
  show("#unsaved", !isStored);
}

function makeListItem(cells) {
  const [item, label, button] = ["li", "span", "button"].map((name) => document.createElement(name));
  const [estimate, , weighed] = cells.slice(2 + CARD.ranges.length + CARD.boxes.length);
  const weight = `${writeNumber((find("#weighed") && weighed) || estimate, { maximumSignificantDigits: 4 })} ${CARD.unit}`;
  const parts = [cells[1], weight].filter(Boolean).map((part) => `\u2068${part}\u2069`);
  label.textContent = `${parts.join(" · ")}\n\u2066${cells[0].slice(0, 16)}\u2069`;
  button.textContent = "×";
  button.setAttribute("aria-label", `${find("ol").dataset.remove}: ${label.textContent}`);
  button.onclick = () => {
    if (!confirm(button.getAttribute("aria-label"))) return;
    changeList((rows) => {
      const place = rows.map(String).indexOf(String(cells));
      return rows.filter((_, index) => index !== place);
    });
  };
  item.append(label, button);
  return item;
}

function addAnimal() {
  const { x, boxes, estimate, weighed, band } = answer;
  const time = new Date(Date.now() - new Date().getTimezoneOffset() * 60000).toISOString();
  const doses = CARD.edges.length ? [band || "", ...CARD.amounts.map((amounts) => amounts[band - 1] || "")] : [];
  const ticked = boxes.map((box, index) => CARD.boxes[index][box] || "");
  const cells = [time.slice(0, 19).replace("T", " "), find("#tag").value.trim(), ...x, ...ticked, estimate];
  cells.push(CARD.unit, ...(find("#weighed") ? [weighed] : []), ...doses, CARD.version);
  changeList((rows) => [...rows, cells.map((cell) => (Number.isNaN(cell) ? "" : cell))]);
  startNextAnimal();
}

// Nothing is kept, since one animal's tick would give the next a wrong dose.
function startNextAnimal() {
  findAll("input").forEach((input) => (input.type === "radio" ? (input.checked = false) : (input.value = "")));
  update();
  find(".measure").focus();
}

// A spreadsheet would run text that starts like a formula, also after a semicolon that it splits on.
function writeCell(cell) {
  if (typeof cell === "number" || /^-?[\d.]*$/.test(cell)) return cell;
  return `"${cell.replace(/(^|[;\t])(?=\s*[-+=@])/g, "$1'").replace(/"/g, '""')}"`;
}

function saveList() {
  changeList((rows) => rows);
  const lines = [CARD.headers, ...list].map((cells) => cells.map(writeCell).join() + "\r\n");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = `${CARD.code}-${list[list.length - 1][0].slice(0, 10)}.csv`;
  link.click();
}

function showLanguage(page) {
  const entered = findAll("input").map(({ value, checked }) => ({ value, checked }));
  find("main").replaceWith(page);
  findAll("input").forEach((input, index) => Object.assign(input, entered[index]));
  Object.assign(document.documentElement, { lang: page.lang, dir: page.dir });
  document.title = find("h1").textContent;
  words = JSON.parse(find("main script").textContent);
  findAll("[data-picture]").forEach((image) => (image.src = CARD.pictures[image.dataset.picture]));
  page.oninput = page.onchange = update;
  find("#add").onclick = addAnimal;
  find("#next").onclick = startNextAnimal;
  find("#save").onclick = saveList;
  find("#clear").onclick = (event) => confirm(event.target.dataset.question) && changeList(() => []);
  update();
  changeList((rows) => rows);
  show("#no-script", false);
}

const menu = find("#language");
if (menu) menu.onchange = () => showLanguage(pages[menu.selectedIndex]);
showLanguage(pages[0]);
window.onpageshow = update;
window.onbeforeunload = () => (!isStored && list.length ? "" : undefined);
