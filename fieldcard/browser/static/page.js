// Saves each edit, keeps the panels up to date, and shows progress. Every rule and message is the server's.
"use strict";

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const token = () => Math.random().toString(36).slice(2);
const tab = token();
const TYPING_PAUSE = 80; // ms
const body = document.body;

let revision = body.dataset.revision; // of the files, as this tab last saw them
let edit = token(); // the saves of one spell of typing share this, and are undone together
let saving = Promise.resolve(); // saves go one at a time, in order
let timer, busySince;
let busy = 0, writing = 0;
let awaited = 0; // releases, downloads and checks, whose answers are lost if the page is left
const unsaved = new Set(); // forms
const touched = new Set(); // names of the fields that have been visited

history.replaceState(null, "", location.pathname + location.hash); // the key is in a cookie by now

// Talking to the server

async function ask(address, asker, data) {
  if (!busy++) busySince = Date.now();
  try {
    data?.set("revision", revision ?? "");
    const options = data ? { method: "POST", body: data } : {};
    const response = await fetch(address, { ...options, headers: { "X-Asker": tab + asker } });
    if (response.status === 403) throw new Error("This is another server, with another key.");
    one("#offline").hidden = true;
    if (response.status === 409) showConflict();
    const file = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition"));
    return file ? { name: file[1], file: await response.blob() } : { ok: response.ok, ...(await response.json()) };
  } catch {
    one("#offline").hidden = false;
    return { isLost: true };
  } finally {
    if (!--busy) one("#work").hidden = true;
  }
}

function write(address, data) {
  writing++;
  return (saving = saving.then(async () => {
    const answer = await ask(address, "save", data);
    if (answer.revision) {
      revision = answer.revision;
      for (const way of ["undo", "redo"]) {
        Object.assign(one(`#${way}`), { disabled: !answer[way], title: answer[way] ? `${one(`#${way}`).textContent} ${answer[way]}` : "" });
      }
    }
    writing--;
    return answer;
  }));
}

async function watch() {
  const before = revision, wasQuiet = !writing;
  try {
    const status = await (await fetch(body.dataset.status)).json();
    one("#offline").hidden = true;
    if (status.revision && wasQuiet && !writing && before === revision && status.revision !== revision) showConflict();
    if (busy && status.progress && Date.now() - busySince > 1000) {
      const [text, done, total] = status.progress;
      one("#work span").textContent = total ? `${text} (${done + 1} of ${total})` : `${text}…`;
      total ? (one("#work progress").value = done / total) : one("#work progress").removeAttribute("value");
      one("#work").hidden = false;
    }
    if (body.dataset.saved === "lost") saveForms();
  } catch {
    one("#offline").hidden = false;
  }
  setTimeout(watch, busy ? 400 : 1000);
}

// Saving

function showSaved(state, words) {
  body.dataset.saved = state;
  if (one("#saved")) one("#saved").textContent = words;
}

function showConflict() {
  one("#conflict").hidden = false;
  all("[data-panel]").forEach((panel) => showState(panel, "stale"));
}

async function saveForms() {
  clearTimeout(timer);
  for (const form of [...unsaved]) {
    unsaved.delete(form);
    const data = new FormData(form);
    data.set("edit", edit);
    const answer = await write(form.getAttribute("action") ?? "", data);
    showProblems(one("[data-problems]", form), answer.problems);
    if (answer.isLost) unsaved.add(form);
    if (!answer.ok) {
      all("[data-panel]:not([data-once])").forEach((panel) => showState(panel, "stale"));
      return showSaved(answer.isLost ? "lost" : "refused", "Not saved");
    }
    if (!unsaved.size && !writing) {
      if (form.dataset.save === "reload") return reload();
      showSaved("yes", "Saved");
      all("[data-panel]:not([data-once])").forEach(refresh);
    }
  }
}

function noteEdit(form, pause) {
  unsaved.add(form);
  showSaved("saving", "Saving…");
  all("[data-panel]:not([data-once])").forEach((panel) => showState(panel, "updating"));
  clearTimeout(timer);
  timer = setTimeout(saveForms, pause);
}

async function finishSaving() {
  await saveForms();
  await saving;
}

function reload() {
  sessionStorage.focus = document.activeElement.id;
  location.reload();
}

// Panels and problems

function showState(panel, state) {
  panel.dataset.state = state;
  panel.asked = token();
}

function showProblems(box, html) {
  if (!box) return;
  box.innerHTML = html ?? "";
  placeProblems();
}

function placeProblems() {
  all(".field > .problem").forEach((note) => note.remove());
  all("[aria-invalid]").forEach((input) => input.removeAttribute("aria-invalid"));
  const fields = all(".field[data-name]").filter((field) => !field.hidden);
  for (const item of all("[data-fields]")) {
    const field = item.dataset.fields.split(" ").map((name) => fields.find((each) => each.dataset.name === name)).find(Boolean);
    if (!field) continue;
    const input = one("input, select, textarea", field), isBlank = item.classList.contains("blank");
    one("a", item)?.setAttribute("href", `#${input.id}`);
    if (one(".problem", field) || (isBlank && !touched.has(field.dataset.name))) continue;
    const note = Object.assign(document.createElement("p"), { className: "problem", id: `${input.id}-problem` });
    note.textContent = one(".text", item).textContent;
    field.append(note);
    field.closest("details")?.setAttribute("open", "");
    input.setAttribute("aria-invalid", "true");
  }
}

// A chart of many products scrolls, so bring the one that is being typed into view.
function showOwnColumn(panel) {
  const squeeze = (element) => element?.textContent.replace(/\s/g, "");
  const head = all(".doses thead b", panel).find((name) => squeeze(name) === squeeze(one(".own-name")))?.parentNode;
  if (!head) return;
  const chart = head.closest(".scrolls");
  head.className = "own";
  chart.scrollLeft = head.offsetLeft + 1.5 * head.offsetWidth - chart.clientWidth;
}

function fill(panel, answer) {
  const focused = document.activeElement.id;
  if (answer.html) one(".content", panel).innerHTML = answer.html;
  showProblems(one("[data-problems]", panel), answer.problems);
  showState(panel, answer.html && (answer.revision ?? revision) === revision ? "fresh" : "stale");
  showOwnColumn(panel);
  if (focused && document.activeElement === body) document.getElementById(focused)?.focus();
}

async function refresh(panel) {
  showState(panel, "updating");
  const asked = panel.asked, address = new URL(panel.dataset.panel, location);
  for (const [name, value] of new FormData(one("#options") ?? undefined)) address.searchParams.set(name, value);
  const answer = await ask(address, panel.dataset.panel);
  if (asked === panel.asked) fill(panel, answer);
}

function showKind(kind) {
  for (const field of all(".field[data-products]")) {
    field.hidden = !field.dataset.products.split(" ").includes(kind);
    all("input, select", field).forEach((input) => (input.disabled = field.hidden)); // not saved, but not forgotten
  }
}

// Events

async function findFileProblem(input) {
  const [file] = input?.files ?? [];
  if (file?.size > Number(body.dataset.mostBytes)) return one("#too-large").innerHTML;
  try {
    await file?.slice(0, 1).arrayBuffer();
  } catch {
    input.value = ""; // a browser will not read a file that was saved again since it was chosen
    return one("#saved-again").innerHTML;
  }
}

// An answer to a question about a file goes with each later try, until another file is chosen.
function keepAnswer(form, { name, value }) {
  one(`.answer[name=${name}]`, form)?.remove();
  form.append(Object.assign(document.createElement("input"), { type: "hidden", className: "answer", name, value }));
}

async function submit(form, button) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  if (button?.matches("[data-stays]")) keepAnswer(form, button);
  const data = new FormData(form, button), box = one("[data-problems]", form) ?? one("#problems");
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const panel = address === form.getAttribute("action") && form.dataset.into && one(form.dataset.into);
  const problems = await findFileProblem(one("[type=file]", form));
  showProblems(box, "");
  await finishSaving();
  awaited++;
  const answer = problems ? { problems } : await ("reads" in form.dataset ? ask(address, token(), data) : write(address, data));
  awaited--;
  if (answer.done) sessionStorage.done = answer.done;
  if (answer.go) return answer.go === "." ? reload() : location.assign(answer.go);
  if (answer.file) Object.assign(document.createElement("a"), { href: URL.createObjectURL(answer.file), download: answer.name }).click();
  if (panel) fill(panel, { html: " ", ...answer });
  else showProblems(box, answer.problems);
  if (answer.problems && !panel) box.scrollIntoView({ block: "nearest" });
  all("input[type=file][data-send]", form).forEach((input) => (input.value = ""));
  form.ariaBusy = null;
}

addEventListener("input", ({ target }) => {
  if (target.name === "kind" && target.form?.matches("[data-save]")) showKind(target.value);
  if (target.form?.matches("[data-save]")) noteEdit(target.form, Number(target.form.dataset.pause ?? TYPING_PAUSE));
  if (target.dataset.names) all(target.dataset.names).forEach((each) => (each.textContent = target.value || "Unnamed"));
});
addEventListener("change", ({ target }) => {
  if (target.form?.id === "options") all("[data-panel]").forEach(refresh);
  if (target.form?.dataset.into && target.matches("[type=file], #species")) {
    // What was said or found about the last file, or the last species, is not true of this one.
    all(".answer", target.form).forEach((input) => input.remove());
    fill(one(target.form.dataset.into), { html: " " });
  }
  if ("send" in target.dataset && target.value) target.form.requestSubmit();
});
addEventListener("focusout", ({ target }) => {
  saving.then(() => unsaved.size || (edit = token()));
  touched.add(target.closest?.(".field")?.dataset.name);
});
addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.matches("[data-save]")) noteEdit(event.target, 0);
  else if (event.target.method === "post") submit(event.target, event.submitter);
});
addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='/']"), panel = event.target.closest("[data-panel]");
  if (event.target.matches(".again")) refresh(panel);
  if (event.target.matches("#work button")) fetch("/stop", { method: "POST" });
  if (event.target.matches("#conflict button")) reload();
  if (link && (unsaved.size || writing)) {
    event.preventDefault();
    await finishSaving();
    location.assign(link.href);
  }
});
addEventListener("beforeunload", (event) => {
  if (!one("#conflict").hidden || !(unsaved.size || writing || awaited)) return;
  saveForms();
  event.preventDefault(); // the browser asks before it closes, which gives the save its moment
});

addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // Back must not show old work

document.getElementById(sessionStorage.focus)?.focus();
delete sessionStorage.focus;
if (sessionStorage.done) showSaved("undone", sessionStorage.done);
delete sessionStorage.done;
(async () => {
  for (const panel of all("[data-panel]")) await refresh(panel);
})();
setTimeout(watch, 400);
