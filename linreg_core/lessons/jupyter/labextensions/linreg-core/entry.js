// A prebuilt JupyterLab extension that needs no build step: this file implements by hand the
// module federation container that a bundler would generate. It changes only what is displayed,
// and never writes to a document.
(() => {
  const resolveUrl = ((base) => (name) => new URL(name, base).href)(document.currentScript.src);
  let sharedModules;

  async function importShared(name) {
    return (await Object.values(sharedModules[name])[0].get())();
  }

  // Call `decorate(renderer, mimeType, registry)` on each new renderer. Each notebook has its own
  // registry, in which the widget manager replaces its factory, so a factory cannot do this.
  function decorateRenderers(Registry, decorate) {
    const { createRenderer } = Registry.prototype;
    Registry.prototype.createRenderer = function (mimeType) {
      const renderer = createRenderer.call(this, mimeType);
      decorate(renderer, mimeType, this);
      return renderer;
    };
  }

  async function createPlugin() {
    const [rendermime, notebook, outputs, glossary] = await Promise.all([
      importShared("@jupyterlab/rendermime"),
      importShared("@jupyterlab/notebook"),
      import(resolveUrl("inactive_outputs.js")),
      import(resolveUrl("glossary_links.js")),
    ]);
    return {
      id: "linreg-core:plugin",
      autoStart: true,
      requires: [notebook.INotebookTracker, notebook.NotebookPanel.IContentFactory],
      activate(app, tracker, contentFactory) {
        const link = { rel: "stylesheet", href: resolveUrl("style.css") };
        document.head.append(Object.assign(document.createElement("link"), link));

        decorateRenderers(rendermime.RenderMimeRegistry, (renderer, mimeType, registry) => {
          if (mimeType === "text/markdown") glossary.decoratePage(renderer, registry.resolver);
          else outputs.decorateOutput(renderer, mimeType, app.commands);
        });
        glossary.decorateCells(contentFactory);
        tracker.widgetAdded.connect((_, panel) => outputs.watchKernel(panel, app.commands));

        // Markdown files open in the editor by default. The name is START_PAGE_PATH's.
        const startPage = { name: "linreg-start-page", pattern: "^START_HERE\\.md$" };
        const markdown = app.docRegistry.getFileType("markdown");
        app.docRegistry.addFileType({ ...markdown, ...startPage, extensions: [] }, [
          "Markdown Preview",
          "Editor",
        ]);
      },
    };
  }

  (window._JUPYTERLAB ??= {})["linreg-core"] = {
    init(scope) {
      sharedModules = scope;
    },
    async get() {
      const plugin = await createPlugin();
      return () => plugin;
    },
  };
})();
