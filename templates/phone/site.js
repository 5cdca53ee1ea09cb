// What the page does at a web address: it keeps a copy of itself, and says when a new version has arrived.
const BUILD_KEY = "fieldcard-build " + location.pathname.replace(/index\.html$/, "");
const build = find("meta[name=build]").content;
if (!readStored(BUILD_KEY)) writeStored(BUILD_KEY, build);
const site = { isKept: false, latest: build };

// The stored build is the last that the user accepted, so the notice outlasts any reload.
function showSite(changes) {
  Object.assign(site, changes);
  show("#offline", site.isKept);
  show("#update", site.latest !== build || (readStored(BUILD_KEY) || build) !== build);
  find("#update button").onclick = () => {
    writeStored(BUILD_KEY, site.latest);
    if (site.latest === build) showSite();
    else location.reload();
  };
  showList();
}

addEventListener("languageshown", () => showSite());
showSite();
if (navigator.serviceWorker) {
  navigator.serviceWorker.onmessage = ({ data }) => showSite({ latest: data });
  navigator.serviceWorker.register("worker.js").catch(() => {});
  navigator.serviceWorker.ready.then((registration) => {
    showSite({ isKept: true });
    // A version that arrived while this page was loading has had no page to tell.
    if (navigator.serviceWorker.controller) navigator.serviceWorker.controller.postMessage("build");
    ononline = document.onvisibilitychange = () => registration.update().catch(() => {});
    ononline();
    // This asks the browser not to clear the records when the phone is short of space.
    if (navigator.storage && navigator.storage.persist) navigator.storage.persist();
  });
}
