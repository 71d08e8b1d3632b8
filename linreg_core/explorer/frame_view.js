// The images and caption of an explorer in a notebook. The kernel renders every frame, and sends
// most as prefetches, so that a slider move need not wait for a round trip.

const BUSY_DELAY_MS = 400;
const BUSY_MESSAGE = "The kernel is busy, so this is still the previous figure.";

export default () => {
  const cache = new Map();
  let generation;

  // Cache a frame as image elements, which start decoding immediately.
  function cacheFrame(frame, buffers) {
    if (frame.generation !== generation || cache.has(frame.key)) return;
    const images = buffers.map((bytes) => {
      const image = new Image();
      image.decoding = "sync";
      image.src = URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
      return image;
    });
    cache.set(frame.key, { images, caption: frame.caption, printedText: frame.printed_text });
  }

  function clearCache() {
    for (const { images } of cache.values()) images.forEach(({ src }) => URL.revokeObjectURL(src));
    cache.clear();
  }

  function initialize({ model }) {
    const cacheCurrentFrame = () => {
      const frame = model.get("current");
      if (frame.generation !== generation) clearCache();
      generation = frame.generation;
      if (!frame.error) cacheFrame(frame, frame.images);
    };
    cacheCurrentFrame();
    model.on("change:current", cacheCurrentFrame);
    model.on("msg:custom", cacheFrame);
    return clearCache;
  }

  async function render({ model, el }) {
    const getModels = (name) =>
      Promise.all(model.get(name).map((id) => model.widget_manager.get_model(id)));
    const textBoxes = await getModels("text_box_ids");
    let sliders = [];
    el.classList.add("linreg-picture");
    el.innerHTML = `<div role="alert"><pre></pre></div><div role="status"></div>
      <div class="panels"></div><p aria-live="polite"></p><pre class="printed"></pre>`;
    const [, status, panels, caption, printedOutput] = el.children;
    const errorOutput = el.querySelector("pre");
    let requestedFrame, displayedFrame, awaitedGeneration, busyTimer;

    // ipywidgets gives neither a slider's handle nor a text box an accessible name.
    function connectControls() {
      const root = el.closest(".widget-vbox");
      root?.querySelectorAll(".widget-hslider").forEach((slider) => {
        const label = slider.querySelector("label").textContent;
        slider.querySelector("[role=slider]")?.setAttribute("aria-label", label);
        slider.parentElement.querySelector("input")?.setAttribute("aria-label", `${label}: value`);
      });
      if (!root) return;
      root.addEventListener("click", handleClick);
      controlObserver.observe(root.firstElementChild, { childList: true, subtree: true });
    }
    function handleClick({ target }) {
      if (!target.closest("button")) return;
      awaitedGeneration = generation + 1; // both buttons start a new one
      updateView();
    }
    const controlObserver = new MutationObserver((mutations) => {
      if (mutations.some(({ addedNodes }) => addedNodes[0] instanceof Element)) connectControls();
    });
    new ResizeObserver(connectControls).observe(el); // fires once the widget is attached

    function setBusy(isBusy) {
      if (isBusy && busyTimer) return;
      const show = () => {
        status.textContent = isBusy ? BUSY_MESSAGE : "";
        el.classList.toggle("busy", isBusy);
      };
      clearTimeout(busyTimer);
      busyTimer = isBusy ? setTimeout(show, BUSY_DELAY_MS) : show();
    }

    const getReadout = (slider) => slider.get("_options_labels")[slider.get("index")];
    // An element has one parent, so a second view of this output needs clones.
    const cloneIfInUse = (image) =>
      image.isConnected && !panels.contains(image) ? image.cloneNode() : image;

    async function updateView() {
      const key = sliders.map(getReadout).join("\n");
      const response = model.get("current");
      const cachedFrame = cache.get(key);
      const isAnswered = Boolean(cachedFrame) || key === response.key;
      // The kernel empties a text box when it has read it.
      setBusy(!isAnswered || generation < awaitedGeneration || textBoxes.some((b) => b.get("value")));
      if (isAnswered) {
        const error = key === response.key && response.error;
        errorOutput.textContent = model.get("input_error") || error || "";
        el.classList.toggle("stale", Boolean(error));
      }
      // If the kernel lags behind a drag, fall back to its latest response.
      const frame = cachedFrame ?? cache.get(response.key);
      if (!frame) return;
      requestedFrame = frame;
      if (!frame.images.every((image) => image.complete)) {
        await Promise.allSettled(frame.images.map((image) => image.decode()));
      }
      if (requestedFrame !== frame || displayedFrame === frame) return;
      displayedFrame = frame;
      panels.replaceChildren(...frame.images.map(cloneIfInUse));
      for (const image of panels.children) image.alt = frame.caption;
      caption.textContent = frame.caption;
      printedOutput.textContent = frame.printedText;
    }

    // A typed value replaces its slider with one that has an extra stop.
    async function connectSliders() {
      const models = await getModels("slider_ids");
      sliders.forEach((slider) => slider.off("change:index", updateView));
      sliders = models;
      sliders.forEach((slider) => slider.on("change:index", updateView));
      await updateView();
    }

    await connectSliders();
    model.on("change:slider_ids", connectSliders);
    model.on("change:current", updateView);
    model.on("change:input_error", updateView);
    for (const box of textBoxes) box.on("change:value", updateView);
    return () => [...sliders, ...textBoxes].forEach((control) => control.off(null, updateView));
  }

  return { initialize, render };
};
