// The output of an explorer or an upload box that no kernel serves: a still image, and a notice
// that says how to activate it. Other outputs and widgets are left alone.

const WIDGET_MIME = "application/vnd.jupyter.widget-view+json";
const UPLOAD_TEXT_PREFIX = "In JupyterLab an upload button stands here"; // see tables/upload.py
const LOADING_TIMEOUT_MS = 500; // a widget that loads sooner shows no still image first

function isExplorer({ data, metadata }) {
  // An output of release 0.1.0 has the widget view and the alternative text, but no marker.
  const isMarked = metadata.linreg?.explorer || (WIDGET_MIME in data && metadata["image/png"]?.alt);
  return Boolean(isMarked) && "image/png" in data;
}

function isUploadBox({ data }) {
  return data["text/plain"]?.startsWith?.(UPLOAD_TEXT_PREFIX);
}

function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function createNotice(message, commands) {
  const onclick = () => commands.execute("notebook:run-all-cells");
  const button = createElement("button", { type: "button", onclick }, "Run All Cells");
  return createElement("p", { className: "linreg-notice" }, message, " ", button);
}

// The model may be untrusted, so none of its content is parsed as HTML.
function createFallback(model, commands) {
  if (!isExplorer(model)) {
    return [createNotice("To get the upload button, run the lesson.", commands)];
  }
  const image = createElement("img", {
    src: `data:image/png;base64,${model.data["image/png"]}`,
    alt: "Still picture of the explorer",
    width: model.metadata["image/png"]?.width ?? 800,
  });
  const caption = createElement("figcaption", {}, model.data["text/plain"] ?? "");
  return [
    createNotice("This is a still picture. To get the sliders, run the lesson.", commands),
    createElement("figure", { className: "linreg-still" }, image, caption),
  ];
}

// JupyterLab selects the widget view in a trusted output, and otherwise the image or the text.
export function decorateOutput(renderer, mimeType, commands) {
  if (![WIDGET_MIME, "image/png", "text/plain"].includes(mimeType)) return;
  const renderModel = renderer.renderModel.bind(renderer);
  renderer.renderModel = async (model) => {
    if (!isExplorer(model) && !isUploadBox(model)) return renderModel(model);
    const showFallback = () => {
      if (renderer.isDisposed || renderer.widgets?.length) return; // the widget has a view
      renderer.node.replaceChildren(...createFallback(model, commands));
      renderer.show();
    };
    renderer.addClass("linreg-output");
    if (mimeType === WIDGET_MIME) {
      // Without a kernel this never settles. On success it replaces the node's content.
      const timer = setTimeout(showFallback, LOADING_TIMEOUT_MS);
      await renderModel(model).finally(() => clearTimeout(timer));
    }
    showFallback();
  };
}

// A widget stays on display after its kernel has stopped, but no longer responds.
export function watchKernel({ content, sessionContext }, commands) {
  const message = "The kernel was stopped. To use these controls, run the lesson.";
  const addNotices = () => {
    for (const cell of content.widgets) {
      const selector = ".linreg-output:not(:has(.linreg-notice))";
      for (const node of cell.outputArea?.node.querySelectorAll(selector) ?? []) {
        node.prepend(createNotice(message, commands));
      }
    }
  };
  sessionContext.kernelChanged.connect((_, { oldValue }) => oldValue && addNotices());
  sessionContext.statusChanged.connect((_, status) => {
    if (["restarting", "autorestarting", "dead"].includes(status)) addNotices();
  });
}
