// This keeps the page on the phone. SITE is written above, so any new page makes a new worker.
const FOLDER = registration.scope;
const CACHE = `${FOLDER} ${SITE.build}`;

async function keepFiles() {
  const page = await (await fetch("index.html", { cache: "reload" })).text();
  // A host may still be sending the old page. The browser then tries again later.
  if (!page.includes(SITE.build)) throw new Error("The page and its worker are of different versions.");
  const cache = await caches.open(CACHE);
  await cache.addAll(SITE.files.map((name) => new Request(name, { cache: "reload" })));
  await cache.put(FOLDER, new Response(page, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
  await skipWaiting();
}

async function replaceOldVersion() {
  const old = (await caches.keys()).filter((name) => name.startsWith(FOLDER + " ") && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await clients.claim();
  (await clients.matchAll()).forEach((page) => page.postMessage(SITE.build));
}

async function respond(request) {
  const address = request.url.replace(/(index\.html)?([?#].*)?$/, "");
  return (await caches.match(address, { cacheName: CACHE })) || fetch(request);
}

addEventListener("install", (event) => event.waitUntil(keepFiles()));
addEventListener("activate", (event) => event.waitUntil(replaceOldVersion()));
addEventListener("message", (event) => event.source.postMessage(SITE.build));
addEventListener("fetch", (event) => event.respondWith(respond(event.request)));
