// Ask for a kernel, say when the server is out of reach, and reconnect while it keeps our kernel.

const LOST = "The connection is lost. Trying again: your work is kept for three minutes.";
const ENDED = "This page is no longer running.";
const UNREACHED = "The server is out of reach, so the controls have not started. Trying again.";
const EVERY = 4000; // milliseconds

const banner = document.getElementById("connection");
let shown = "";
addEventListener("pageshow", (event) => event.persisted && location.reload());

function show(message) {
  if (message === shown) return;
  banner.textContent = shown = message;
  document.body.classList.toggle("disconnected", Boolean(message));
}

function offerRestart(message) {
  show(message);
  const onclick = (event) => (event.preventDefault(), location.reload());
  banner.append(" ", Object.assign(document.createElement("a"), { href: "", textContent: "Start it again", onclick }), ".");
}

const xsrf = document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "";
const ticket = crypto.getRandomValues(new Uint32Array(2)).join("_");
let mayHurry = true;

// Go to the front of the queue for a kernel.
export function hurry() {
  if (mayHurry) navigator.sendBeacon(`/site/hurry/${ticket}`, new URLSearchParams({ _xsrf: xsrf }));
  mayHurry = false;
}

// Waits for a place if need be. If there is no kernel to be had, it says why and never returns.
export async function askForKernel({ name, ...madeFrom }) {
  const request = { method: "POST", headers: { "X-XSRFToken": xsrf }, body: JSON.stringify(madeFrom) };
  for (let attempt = 0; ; attempt++) {
    const response = await fetch(`/site/join/${encodeURIComponent(name)}?ticket=${ticket}`, request).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (answer?.kernelId) {
      show("");
      mayHurry = false;
      // Voilà says goodbye too, but only once it has started.
      const goodbye = () => navigator.sendBeacon(`/voila/api/shutdown/${answer.kernelId}`, new URLSearchParams({ _xsrf: xsrf }));
      addEventListener("pagehide", goodbye);
      return answer;
    }
    if (answer && response.status !== 503) return new Promise(() => offerRestart(answer.message));
    // The place of a page that was just reloaded is about to be free.
    if (attempt) show(answer?.message ?? UNREACHED);
    await new Promise((resolve) => setTimeout(resolve, attempt ? EVERY : 1000));
  }
}

export function watchConnection(widgets) {
  const { kernel } = widgets;
  let connections = 0;

  // A websocket can take minutes to notice that the network is gone, so we ask.
  async function check() {
    if (shown === ENDED || kernel.isDisposed) return;
    const before = connections;
    const request = fetch(`/api/kernels/${kernel.id}`, { signal: AbortSignal.timeout(EVERY), cache: "no-store" });
    const status = await request.then((response) => response.status, () => 0);
    if (connections !== before || shown === ENDED) return; // old news
    if (status === 403 || status === 404) return offerRestart(ENDED);
    if (status !== 200) return show(LOST);
    if (shown || kernel.connectionStatus === "disconnected") kernel.reconnect().catch(() => {});
  }

  kernel.connectionStatusChanged.connect((_, status) => {
    if (shown === ENDED || kernel.isDisposed) return;
    if (status !== "connected") return show(LOST);
    connections += 1;
    release(widgets).then(() => show(""));
  });
  addEventListener("offline", check);
  addEventListener("online", check);
  setInterval(check, EVERY);
}

// A control sends nothing more until its last change is answered, and that answer may be lost.
async function release(widgets) {
  for (const id of widgets.registeredModels) {
    if (widgets.has_model(id)) (await widgets.get_model(id))._pending_msgs = 0;
  }
}
