// Page enhancements: scroll hints, stacked tables, a lightbox, notebook downloads from disk and a
// light print theme.

(() => {
  const SCROLL_CONTAINERS =
    "article :is(.math, pre, .pst-scrollable-table-container, .cell_output > .output, p:has(.math))";
  const MAX_UNSTACKED_CELL_LENGTH = 60;

  const hintByContainer = new WeakMap();
  const resizeObserver = new ResizeObserver((entries) =>
    requestAnimationFrame(() => entries.forEach(({ target }) => updateScrollHint(target))),
  );

  function updateScrollHint(container) {
    const tolerancePx = container.matches("span") ? 8 : 2; // an italic glyph overhangs its box
    const isOverflowing = container.scrollWidth > container.clientWidth + tolerancePx;
    if (isOverflowing && !hintByContainer.has(container)) {
      const hint = createElement("div", {
        className: "scroll-hint",
        textContent: "scroll for more →",
      });
      hint.setAttribute("aria-hidden", "true");
      container.before(hint);
      hintByContainer.set(container, hint);
      container.tabIndex = 0;
    }
    if (hintByContainer.has(container)) hintByContainer.get(container).hidden = !isOverflowing;
  }

  function createElement(tag, properties) {
    return Object.assign(document.createElement(tag), properties);
  }

  // site.css shows each row of such a table as a block on a narrow screen, with these labels.
  function addColumnLabels(table) {
    table.classList.add("stacked");
    const headers = table.querySelectorAll("thead th");
    for (const cell of table.querySelectorAll("td:not(:first-child, :empty)")) {
      const header = headers[cell.cellIndex];
      if (!header?.textContent.trim()) continue;
      cell.prepend(
        createElement("div", { className: "column-label", innerHTML: header.innerHTML }),
      );
    }
  }

  function openLightbox(image) {
    const dialog = createElement("dialog", { className: "lightbox" });
    dialog.classList.toggle("shaded", Boolean(image.closest(".shaded")));
    dialog.append(
      createElement("img", { src: image.src, alt: image.alt }),
      createElement("p", { textContent: "← Scroll for the rest, or turn the screen →" }),
      createElement("button", { textContent: "Close" }),
    );
    dialog.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => {
      dialog.remove();
      if (history.state?.lightbox) history.back();
    });
    document.body.appendChild(dialog).showModal();
    // With a history entry of its own, Back closes the dialog and stays on the page.
    if (!history.state?.lightbox) history.pushState({ lightbox: true }, "");
  }

  // Browsers ignore `download` on a file: URL, so load the notebook by JSONP and save a data: URL.
  function downloadNotebookFromDisk(link) {
    window.saveNotebook = (base64) => {
      const href = `data:application/x-ipynb+json;base64,${base64}`;
      createElement("a", { href, download: link.download }).click();
    };
    document.head.append(createElement("script", { src: `${link.href}.js` }));
  }

  for (const table of document.querySelectorAll("article table.table")) {
    const lengths = [...table.querySelectorAll("td")].map((cell) => cell.textContent.length);
    if (Math.max(...lengths) > MAX_UNSTACKED_CELL_LENGTH) addColumnLabels(table);
  }

  addEventListener("popstate", () => document.querySelector("dialog.lightbox")?.close());

  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    for (const container of document.querySelectorAll(SCROLL_CONTAINERS)) {
      resizeObserver.observe(container);
    }
  });

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    const image = (link ?? event.target).closest("article figure")?.querySelector("img");
    if (image && [event.target, link?.firstElementChild].includes(image)) {
      event.preventDefault();
      openLightbox(image);
    } else if (link?.closest("#pst-secondary-sidebar-modal")) {
      link.closest("dialog").close();
    } else if (link?.matches(".download-notebook") && location.protocol === "file:") {
      event.preventDefault();
      downloadNotebookFromDisk(link);
    }
  });

  const { dataset } = document.documentElement;
  let screenTheme;
  addEventListener("beforeprint", () => ([screenTheme, dataset.theme] = [dataset.theme, "light"]));
  addEventListener("afterprint", () => (dataset.theme = screenTheme));
})();
