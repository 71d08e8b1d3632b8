// Injected into the page by sliders.py. Measures the time from the browser's mouse event until the
// main thread has rendered the frame with the last image change. Excludes raster and display time.
(() => {
  const createRecords = () => ({ inputTimes: [], paintTimes: [], heights: [], blankFrameCount: 0 });
  const probe = (window.probe = {});
  let records = createRecords();
  let container, slider;
  let lastActivityTime = 0, pendingPaintCount = 0, isFrameRequested = false, isSampling = false;

  const sleep = (delayMs) => new Promise((resolve) => setTimeout(resolve, delayMs));
  const isLoadedImage = (node) => node.tagName === "IMG" && node.complete && node.naturalWidth > 0;
  const hasLoadedImage = (node) =>
    [node, ...(node.querySelectorAll?.("img") ?? [])].some(isLoadedImage);

  function recordNextPaint() {
    lastActivityTime = performance.now();
    if (isFrameRequested) return;
    isFrameRequested = true;
    pendingPaintCount++;
    requestAnimationFrame(() => {
      isFrameRequested = false;
      const channel = new MessageChannel(); // The message is delivered after this frame is rendered.
      channel.port1.onmessage = () => {
        lastActivityTime = performance.now();
        records.paintTimes.push(lastActivityTime);
        pendingPaintCount--;
      };
      channel.port2.postMessage(0);
    });
  }

  // Record the container's height, and whether it is blank, on every frame while isSampling is set.
  function sampleFrames() {
    if (!isSampling) return;
    records.heights.push(container.offsetHeight);
    records.blankFrameCount += !hasLoadedImage(container);
    requestAnimationFrame(sampleFrames);
  }

  const imageObserver = new MutationObserver((mutations) => {
    if (mutations.some(({ addedNodes }) => [...addedNodes].some(hasLoadedImage))) recordNextPaint();
  });
  const handleLoad = (event) => container?.contains(event.target) && recordNextPaint();
  const handleMouseMove = (event) => event.buttons && records.inputTimes.push(event.timeStamp);
  document.addEventListener("load", handleLoad, true);
  addEventListener("mousemove", handleMouseMove, true);

  // An explorer in JupyterLab creates an object URL for each image that it receives.
  let lastImageTime = 0;
  const createObjectURL = URL.createObjectURL;
  URL.createObjectURL = (blob) => ((lastImageTime = performance.now()), createObjectURL(blob));
  probe.waitForPrefetch = async () => {
    lastImageTime = performance.now();
    while (performance.now() - lastImageTime < 1000) await sleep(50);
  };

  probe.observeSlider = (element) => {
    slider = element;
    container = slider.closest(".jp-Cell-outputArea, figure");
    container.scrollIntoView({ block: "center", behavior: "instant" });
    slider.scrollIntoView({ block: "nearest", behavior: "instant" });
    imageObserver.disconnect();
    imageObserver.observe(container, { subtree: true, childList: true });
  };
  probe.getTrackBounds = () =>
    (slider.closest(".noUi-base") ?? slider).getBoundingClientRect().toJSON();
  probe.resetRecords = () => {
    records = createRecords();
  };

  // Resolve to the records once the image has been unchanged for idleMs, or after timeoutMs.
  probe.waitUntilIdle = async ({ idleMs, timeoutMs }) => {
    const startTime = performance.now();
    const isIdle = () =>
      records.paintTimes.length && !pendingPaintCount && performance.now() - lastActivityTime > idleMs;
    while (!isIdle() && performance.now() - startTime < timeoutMs) await sleep(25);
    isSampling = false;
    return records;
  };

  // Drag back and forth, covering the track `traversals` times in durationMs. The page dispatches
  // the events itself, because Playwright's mouse waits for a frame after each one.
  probe.simulateDrag = async ({ durationMs, traversals }) => {
    isSampling = true;
    sampleFrames();
    const track = probe.getTrackBounds(), startTime = performance.now();
    for (let progress = 0; progress < 1; await sleep(16)) {
      progress = Math.min(1, (performance.now() - startTime) / durationMs);
      const fraction = 1 - Math.abs(((progress * traversals) % 2) - 1);
      if (slider.tagName === "INPUT") {
        records.inputTimes.push(performance.now());
        slider.value = fraction * slider.max;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
      } else {
        const position = { clientX: track.x + fraction * track.width, clientY: track.y };
        const options = { bubbles: true, cancelable: true, buttons: 1, ...position };
        slider.dispatchEvent(new MouseEvent("mousemove", options));
      }
    }
  };
})();
