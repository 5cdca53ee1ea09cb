// The page as a whole: its language, and which card it shows. PAGE and CARDS are written above.
const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => Array.from(within.querySelectorAll(selector));
const show = (selector, isShown) => findAll(selector).forEach((part) => (part.hidden = !isShown));
const LANGUAGE_KEY = "fieldcard-language";
let words;
let card = CARDS.length > 1 ? null : CARDS[0]; // among several, none is chosen for the user

function make(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

function groupBy(items, findKey) {
  const groups = new Map(items.map((item) => [findKey(item), []]));
  items.forEach((item) => groups.get(findKey(item)).push(item));
  return groups;
}

// When the page jumps, the second half of a double tap would land on something else.
const tapTimers = {};
function ignoreSecondTap(kind = "jumping") {
  document.body.classList.add(kind);
  clearTimeout(tapTimers[kind]);
  tapTimers[kind] = setTimeout(() => document.body.classList.remove(kind), 600);
}

function fillFrom(selector, templateId) {
  find(selector).textContent = "";
  find(selector).append(document.getElementById(templateId).content.cloneNode(true));
  findAll("[data-picture]").forEach((image) => (image.src = PAGE.pictures[image.dataset.picture]));
}

function showCard(entries) {
  fillFrom("main", `card-${CARDS.indexOf(card)}-${words.language}`);
  find("#top").append(...findAll("nav").filter(() => CARDS.length === 1));
  findAll("#cards button").forEach((button, at) => button.setAttribute("aria-pressed", CARDS[at] === card));
  findAll("#cards").forEach((chooser) => chooser.classList.add("chosen"));
  const main = find("main");
  main.style.cssText = card.style;
  main.oninput = onEntry;
  main.onchange = ({ target }) => settle(target);
  main.addEventListener("focusout", updateSoon);
  main.addEventListener("keydown", moveOnAtEnter);
  find("#record").onclick = () => {
    if (!treated) keepTreated({ time: writeTime(new Date()) });
    finishAnimal();
  };
  find("#next").onclick = finishAnimal;
  find("#restore").onclick = restoreEntries;
  findAll("#doubt button").forEach((button, index) => (button.onclick = () => settleDoubt(index === 0)));
  startAnimal(entries, treated, doubt);
}

// A fault that was held back during typing shows once the focus has moved.
const updateSoon = () => setTimeout(update);

function moveOnAtEnter({ key, target: input }) {
  if (key !== "Enter" || isBox(input)) return;
  const measures = findAll(".measure");
  const next = measures.includes(input) && measures[measures.indexOf(input) + 1];
  if (next) next.focus();
  else input.blur();
}

function showLanguage(language) {
  const entries = readEntries();
  fillFrom("#page", `page-${language}`);
  words = JSON.parse(find("#page script").textContent);
  Object.assign(document.documentElement, { lang: language, dir: words.direction });
  document.title = words.title;
  findAll("#language").forEach((menu) => (menu.onchange = () => chooseLanguage(menu.value)));
  findAll("#cards button").forEach((button, index) => (button.onclick = () => chooseCard(CARDS[index])));
  findAll(".save-workbook").forEach((button) => (button.onclick = () => saveList(writeWorkbook, "xlsx")));
  find("#save").onclick = () => saveList(writeCsv, "csv");
  find("#clear").onclick = emptyList;
  find("#cancel").onclick = closeEditor;
  find("#locked button").onclick = () => openEditor(treated);
  find("#removed button").onclick = bringBack;
  if (card) showCard(entries);
  showList();
  dispatchEvent(new Event("languageshown"));
}

function chooseLanguage(language) {
  writeStored(LANGUAGE_KEY, language);
  showLanguage(language);
}

function chooseCard(chosen) {
  if (chosen === card || (card && !finishAnimal())) return;
  card = chosen;
  showCard([]);
  scrollTo(0, 0);
  find("[aria-pressed=true]").scrollIntoView({ block: "nearest", inline: "center" });
  ignoreSecondTap();
}

function findFirstLanguage() {
  const base = (tag) => tag.split("-")[0];
  const match = (wanted) =>
    PAGE.languages.find((tag) => tag === wanted) || PAGE.languages.find((tag) => base(tag) === base(wanted));
  const wanted = [readStored(LANGUAGE_KEY), ...navigator.languages, PAGE.languages[0]];
  return wanted.filter(Boolean).map(match).find(Boolean);
}

showLanguage(findFirstLanguage());
onstorage = onpageshow = showList;
onbeforeunload = () => (find("#unstored").hidden ? undefined : "");
