// The search page. Sections are ranked by BM25 over word n-grams, with a bonus for a match in a
// heading. They need not match every term, so a pasted error message finds its section even though
// it contains the reader's variable names.

/* global PASSAGES, Stemmer, stopwords */

/**
 * @typedef {object} Passage
 * @property {string} url
 * @property {string} page
 * @property {string} title
 * @property {string} parents the titles of the enclosing sections
 * @property {string} text
 * @property {number} weight multiplies its score
 */
/** @typedef {{passage: Passage, title: string[], parents: string[], text: string[]}} Entry stems */
/** @typedef {{stem: string, start: number, end: number}} Token */

(() => {
  const MAX_RESULTS = 20;
  const MIN_RELATIVE_SCORE = 0.1;
  const SNIPPET_TOKENS = 28;
  const SNIPPET_CONTEXT_TOKENS = 3;
  const MAX_NGRAM_LENGTH = 3;
  const BM25_K1 = 1.5;
  const BM25_B = 0.5;
  // A score for the text is below 1, so a title with the whole query outranks any text.
  const PARENT_WEIGHT = 0.3;
  const TITLE_WEIGHT = 1 + PARENT_WEIGHT;
  const EXACT_TITLE_WEIGHT = 1.5; // times the fraction of the title that is in the query
  const PARTIAL_TITLE_EXPONENT = 1.5;
  const VARIANT_WEIGHT = 0.9; // of a rewritten query, relative to the reader's own
  /** Groups of interchangeable terms. A term of several words matches only as a whole. */
  const SYNONYMS = [
    ["HMC", "Hamiltonian Monte Carlo"],
    ["MCMC", "Markov chain Monte Carlo", "sampler"],
    ["SMC", "sequential Monte Carlo"],
    ["ESS", "effective sample size"],
    ["GP", "Gaussian process"],
    ["GEV", "generalised extreme value"],
    ["GPD", "generalised Pareto"],
    ["SBC", "simulation-based calibration"],
    ["change point", "switchpoint", "switch point", "breakpoint", "structural break"],
    ["censored", "Tobit", "detection limit"],
    ["Brownian motion", "Wiener process"],
    ["outlier", "stray"],
    ["marginalise", "sum out", "integrate out"],
    ["isotonic", "monotonic", "ordered"],
    ["equality constraint", "equality"],
    ["inequality constraint", "inequality"],
    ["reparameterise", "repair"],
    ["hierarchical", "multilevel"],
    ["MLE", "maximum likelihood"],
    ["sufficient statistic", "sufficient"],
    ["order statistic", "extremes"],
    ["R-hat", "rhat"],
    ["multimodal", "separate modes", "separate regions"],
    ["measurement error", "soft edge"],
  ];

  const stemmer = new Stemmer();
  const stopwordSet = new Set([...stopwords, "he"]); // the package's alias, which titles omit
  /** @type {Map<string, string>} */
  const stemCache = new Map();

  /** Map -ise to -ize, and "parametri-" to "parameteri-". @param {string} word */
  const normalizeSpelling = (word) =>
    word.replace("parametri", "parameteri").replace(/(?<=\w{3})is(e[sd]?|ing|ations?)$/, "iz$1");

  /** @param {string} text @returns {Token[]} */
  function tokenizeText(text) {
    return [...text.matchAll(/[\p{L}\p{N}]+/gu)].flatMap((match) => {
      const word = match[0].toLowerCase();
      if (stopwordSet.has(word)) return [];
      if (!stemCache.has(word)) stemCache.set(word, stemmer.stemWord(normalizeSpelling(word)));
      const stem = stemCache.get(word) ?? word;
      return { stem, start: match.index, end: match.index + word.length };
    });
  }

  /** @param {string} text */
  const extractStems = (text) => tokenizeText(text).map((token) => token.stem);

  const synonymGroups = SYNONYMS.map((group) => group.map((term) => extractStems(term).join(" ")));

  /** @param {string[]} stems @param {string[]} phrase @returns {number[]} the start indices */
  function findPhrase(stems, phrase) {
    const starts = [];
    for (let at = stems.indexOf(phrase[0]); at >= 0; at = stems.indexOf(phrase[0], at + 1)) {
      if (phrase.every((stem, offset) => stems[at + offset] === stem)) starts.push(at);
    }
    return starts;
  }

  /** @param {string[]} terms @returns {string[][]} the stems of each distinct n-gram */
  function extractNgrams(terms) {
    const ngrams = terms.flatMap((_term, start) =>
      Array.from({ length: MAX_NGRAM_LENGTH }, (_, extra) =>
        terms.slice(start, start + extra + 1).join(" "),
      ),
    );
    return [...new Set(ngrams)].map((ngram) => ngram.split(" "));
  }

  /**
   * Return the terms of `query`. A term is a stem, or the stems of a known phrase joined by spaces.
   * A word that the text more often writes as two, such as "changepoint", becomes a phrase.
   * @param {string} query @param {Entry[]} entries @returns {string[]}
   */
  function parseQuery(query, entries) {
    const countEntries = (/** @type {string} */ term) =>
      entries.filter(({ text }) => findPhrase(text, term.split(" ")).length).length;
    const terms = tokenizeText(query).map(({ stem, start, end }) => {
      const word = query.slice(start, end);
      const splits = [...word]
        .map((_, index) => extractStems(`${word.slice(0, index)} ${word.slice(index)}`))
        .filter((stems) => stems.length === 2 && !stems.includes(stem))
        .map((stems) => stems.join(" "));
      const count = countEntries(stem);
      return splits.find((split) => countEntries(split) > count) ?? stem;
    });
    for (const phrase of synonymGroups.flat()) {
      const stems = phrase.split(" ");
      const [start] = findPhrase(terms, stems);
      if (start !== undefined) terms.splice(start, stems.length, phrase);
    }
    return terms;
  }

  /** @param {string[]} terms @returns {string[][]} each copy with one term replaced by a synonym */
  const substituteSynonyms = (terms) =>
    terms.flatMap((term, index) =>
      (synonymGroups.find((group) => group.includes(term)) ?? [])
        .filter((synonym) => synonym !== term)
        .map((synonym) => terms.with(index, synonym)),
    );

  /**
   * Return each entry's score, normalised by the query's total IDF so that variants are comparable.
   * @param {string[]} terms @param {Entry[]} entries @returns {number[]}
   */
  function scoreEntries(terms, entries) {
    const meanLength = entries.reduce((sum, { text }) => sum + text.length, 0) / entries.length;
    const queryStems = new Set(terms.join(" ").split(" "));
    const ngrams = extractNgrams(terms).map((stems) => {
      const matches = entries.filter(({ title, text }) =>
        [title, text].some((field) => findPhrase(field, stems).length),
      );
      return { stems, idf: Math.log(1 + entries.length / (matches.length + 1)) };
    });
    const totalIdf = ngrams.reduce((sum, { idf }) => sum + idf, 0);
    /** @type {(field: string[], scoreCount: (count: number) => number) => number} */
    const scoreField = (field, scoreCount) =>
      ngrams.reduce(
        (sum, { stems, idf }) =>
          sum + (idf / totalIdf) * scoreCount(findPhrase(field, stems).length),
        0,
      );
    return entries.map(({ title, parents, text }) => {
      const saturation = BM25_K1 * (1 - BM25_B + (BM25_B * text.length) / meanLength);
      const titleFraction =
        title.filter((stem) => queryStems.has(stem)).length / (title.length || 1);
      // The power discounts a title that has only part of the query, such as its commonest word.
      const titleScore = scoreField(title, Math.sign) ** PARTIAL_TITLE_EXPONENT;
      return (
        scoreField(text, (count) => count / (count + saturation)) +
        PARENT_WEIGHT * scoreField(parents, Math.sign) +
        (TITLE_WEIGHT + EXACT_TITLE_WEIGHT * titleFraction) * titleScore
      );
    });
  }

  /** @param {string[][]} variants the query first @param {Entry[]} entries @returns {Passage[]} */
  function rankPassages(variants, entries) {
    const [queryScores, ...variantScores] = variants.map((terms) => scoreEntries(terms, entries));
    const candidates = entries.map(({ passage }, index) => {
      const weightedScores = variantScores.map((scores) => VARIANT_WEIGHT * scores[index]);
      return { passage, score: passage.weight * Math.max(queryScores[index], ...weightedScores) };
    });
    candidates.sort((a, b) => b.score - a.score);
    return candidates
      .filter(({ score }) => score > MIN_RELATIVE_SCORE * candidates[0].score)
      .slice(0, MAX_RESULTS)
      .map(({ passage }) => passage);
  }

  /**
   * Render the window of `text` that has the most distinct query terms, with those highlighted.
   * @param {string} text @param {Set<string>} queryStems @returns {HTMLElement}
   */
  function renderSnippet(text, queryStems) {
    const isMatch = (/** @type {Token} */ token) => queryStems.has(token.stem);
    const tokens = tokenizeText(text);
    const matchCounts = tokens.map((_, start) => {
      const matches = tokens.slice(start, start + SNIPPET_TOKENS).filter(isMatch);
      return new Set(matches.map((token) => token.stem)).size;
    });
    const bestStart = matchCounts.indexOf(Math.max(...matchCounts));
    const firstMatch = tokens.findIndex((token, index) => index >= bestStart && isMatch(token));
    const start = Math.max(0, firstMatch - SNIPPET_CONTEXT_TOKENS);
    const snippet = document.createElement("p");
    let offset = start > 0 ? tokens[start].start : 0;
    if (offset > 0) snippet.append("… ");
    for (const token of tokens.slice(start, start + SNIPPET_TOKENS + SNIPPET_CONTEXT_TOKENS)) {
      const element = document.createElement(isMatch(token) ? "mark" : "span");
      element.textContent = text.slice(token.start, token.end);
      snippet.append(text.slice(offset, token.start), element);
      offset = token.end;
    }
    if (offset < text.length) snippet.append(" …");
    return snippet;
  }

  /** @param {Passage} passage @param {Set<string>} queryStems @returns {HTMLElement} */
  function renderResult(passage, queryStems) {
    const link = document.createElement("a");
    link.href = passage.url;
    link.textContent = [...new Set([passage.page, passage.title])].join(" › ");
    const item = document.createElement("li");
    item.append(link, renderSnippet(passage.text, queryStems));
    return item;
  }

  const query = new URLSearchParams(location.search).get("q")?.trim();
  const status = document.getElementById("search-status");
  if (!query || !status) return;
  for (const input of document.querySelectorAll("input")) {
    if (input.name === "q") input.value = query;
  }
  const entries = PASSAGES.map((/** @type {Passage} */ passage) => ({
    passage,
    title: extractStems(passage.title),
    parents: extractStems(passage.parents),
    text: extractStems(passage.text),
  }));
  const queryTerms = parseQuery(query, entries);
  const variants = [queryTerms, ...substituteSynonyms(queryTerms)];
  const queryStems = new Set(variants.flat().join(" ").split(" "));
  const results = rankPassages(variants, entries).map((passage) =>
    renderResult(passage, queryStems),
  );
  document.getElementById("search-hits")?.append(...results);
  status.textContent = results.length
    ? "The closest sections, best first."
    : "No section holds any of those words.";
})();
