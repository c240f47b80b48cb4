// MathJax reads this configuration on load. reveal.js is initialised after typesetting, because it
// hides most slides, and MathJax cannot measure the text around a hidden formula.
window.MathJax = {
  // Without "noundefined", an unknown macro is an error and not red text.
  tex: { packages: { "[-]": ["noundefined"] } },
  // The speaker view copies the notes, so each formula must embed its glyphs.
  svg: { fontCache: "none" },
  options: { enableMenu: false },
  startup: {
    async pageReady() {
      await document.fonts.ready;
      await window.MathJax.startup.defaultPageReady();
      // The speaker view lacks the CSS that hides the MathML, and would show each formula twice.
      for (const node of document.querySelectorAll(".notes mjx-assistive-mml")) node.remove();
      await window.Reveal.initialize({
        width: 1280,
        height: 720,
        margin: 0,
        maxScale: 4,
        center: false,
        controls: false,
        hash: true,
        slideNumber: "c/t",
        transition: "none",
        backgroundTransition: "none",
        pdfMaxPagesPerSlide: 1,
        plugins: [window.RevealNotes],
      });
    },
  },
};
