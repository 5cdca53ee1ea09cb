// What the page does at a web address: it keeps a copy of itself, and says when a new version has arrived.
const BUILD_KEY = "fieldcard-build " + location.pathname.replace(/index\.html$/, "");
const build = find("meta[name=build]").content;
const site = { isKept: false, isWaiting: false, isNew: (readStored(BUILD_KEY) || build) !== build };
writeStored(BUILD_KEY, build);

function showSite(changes) {
  Object.assign(site, changes);
  show("#offline", site.isKept);
  show("#update", site.isWaiting || site.isNew);
  find("#update button").onclick = () => (site.isWaiting ? location.reload() : showSite({ isNew: false }));
  showList();
}

addEventListener("languageshown", () => showSite());
showSite();
if (navigator.serviceWorker) {
  navigator.serviceWorker.onmessage = ({ data }) => {
    if (data === build) return;
    writeStored(BUILD_KEY, data);
    showSite({ isWaiting: true });
  };
  navigator.serviceWorker.register("worker.js").catch(() => {});
  navigator.serviceWorker.ready.then((registration) => {
    showSite({ isKept: true });
    ononline = document.onvisibilitychange = () => registration.update().catch(() => {});
    // This asks the browser not to clear the records when the phone is short of space.
    if (navigator.storage && navigator.storage.persist) navigator.storage.persist();
  });
}
