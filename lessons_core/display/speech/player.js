// A button for each sound on offer. A sound comes from the kernel only when it is asked for.

let speakers, playing;

function initialize({ model }) {
  model.on("msg:custom", async ({ save }, buffers) => {
    const content = new Blob(buffers);
    if (save) {
      const href = URL.createObjectURL(content);
      Object.assign(document.createElement("a"), { href, download: save }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } else if (speakers) {
      const buffer = await speakers.decodeAudioData(await content.arrayBuffer());
      playing?.stop();
      playing = new AudioBufferSourceNode(speakers, { buffer });
      playing.connect(speakers.destination);
      playing.start();
    }
  });
}

function render({ model, el }) {
  const button = (label) =>
    Object.assign(document.createElement("button"), {
      className: "jupyter-widgets jupyter-button widget-button",
      textContent: `▶ ${label}`,
      ariaLabel: `Play ${label}`,
      onclick: () => {
        speakers ??= new AudioContext(); // browsers allow sound only in answer to a click
        model.send({ label });
      },
    });
  const show = () => el.replaceChildren(...model.get("labels").map(button));
  el.classList.add("hc-sounds");
  model.on("change:labels", show);
  show();
}

export default { initialize, render };
