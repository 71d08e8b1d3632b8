// Make code, tables and formulas that scroll horizontally focusable by keyboard. The theme handles
// some of them at page load; this also covers elements that are expanded or typeset later.
"use strict";

const overflowObserver = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});
for (const element of document.querySelectorAll("article :is(pre, .math, .text_html)")) {
  overflowObserver.observe(element);
}
