// Links from `{term}` roles to book/glossary.md. jupyterlab-myst resolves a term only within its
// own document, does not parse Sphinx's glossary syntax, and ignores a link's fragment.

function formatAnchor(text) {
  return text.toLowerCase().replace(/[^a-z0-9]+/g, "-");
}

// Return the glossary's URL relative to a file in notebooks/ or book/, and otherwise undefined.
function getGlossaryUrl(resolver) {
  const name = resolver?.path?.match(/^(?:.*\/)?(?:notebooks|book)\/(.+)$/)?.[1];
  return name && `${"../".repeat(name.split("/").length)}book/glossary.md`;
}

// Replace the term references in a MyST syntax tree with links, in place.
function linkTerms(node, glossaryUrl) {
  if (node.type === "crossReference" && node.identifier?.startsWith("term-")) {
    const url = `${glossaryUrl}#${formatAnchor(node.identifier)}`;
    Object.assign(node, { type: "link", url, internal: true, identifier: undefined });
  }
  node.children?.forEach((child) => linkTerms(child, glossaryUrl));
}

// Sphinx indents a definition, and jupyterlab-myst expects a colon before it.
function convertGlossary(source) {
  return source.replace(/^:::\{glossary\}$.*?^:::$/gms, (block) =>
    block.replace(/^(\S.*\r?\n) +/gm, "$1: "),
  );
}

function scrollToAnchor(root, anchor) {
  const terms = [...root.querySelectorAll("dt")];
  const target =
    terms.find((term) => formatAnchor(`term-${term.textContent}`) === anchor) ??
    root.querySelector(`#${CSS.escape(anchor)}`);
  terms.forEach((term) => term.classList.toggle("linreg-target", term === target));
  target?.scrollIntoView();
}

export function decorateCells(contentFactory) {
  const createCell = contentFactory.createMarkdownCell.bind(contentFactory);
  contentFactory.createMarkdownCell = (options) => {
    const cell = createCell(options);
    const parseSource = cell.updateFragmentMDAST?.bind(cell); // only with jupyterlab-myst
    const glossaryUrl = getGlossaryUrl(options.rendermime.resolver);
    if (parseSource && glossaryUrl) {
      cell.updateFragmentMDAST = async () => {
        await parseSource();
        linkTerms(cell.fragmentMDAST, glossaryUrl);
      };
    }
    return cell;
  };
}

export function decoratePage(renderer, resolver) {
  const glossaryUrl = getGlossaryUrl(resolver);
  if (!glossaryUrl) return;
  const renderModel = renderer.renderModel.bind(renderer);
  renderer.renderModel = async (model) => {
    const { data, metadata, trusted } = model;
    const source = convertGlossary(data["text/markdown"]);
    await renderModel({ data: { "text/markdown": source }, metadata, trusted });
    if (renderer.model?.mdast) {
      linkTerms(renderer.model.mdast, glossaryUrl);
      renderer.update();
      await new Promise(requestAnimationFrame); // the update starts in the next frame
      await renderer.renderPromise;
    }
    if (metadata.fragment) scrollToAnchor(renderer.node, metadata.fragment.replace(/^#/, ""));
  };
}
