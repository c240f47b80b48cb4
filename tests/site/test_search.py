"""The ranking of search results, in the book and in a synthetic index."""

import json
import re
from urllib.parse import quote

import pytest

from support.browser.pages import create_context

CENSORING = "censor"
CHANGE_POINTS = "change.?point|jump|no bound|hidden counts"
BROWNIAN_MOTION = "brownian|wiener|prior over paths|bridge|boar"
EQUALITIES = r"\bequalit|exact totals"
EXTREME_VALUES = "pareto|gev|extreme|support moves|four models"
SOFT_EDGES = "soft edges|outlier|stray|impossible points"
SOLVER = "solve|solving"

# Each pattern matches the "page › heading" of the sections that are about the query.
TOPIC_BY_QUERY = {
    "equality constraint": EQUALITIES,
    "equalities": EQUALITIES,
    "linear inequality": "inequalit|many edges|relatives",
    "truncated": "truncat",
    "censored": CENSORING,
    "interval censoring": CENSORING,
    "Tobit": CENSORING,
    "rounding": "round",
    "changepoint": CHANGE_POINTS,
    "switchpoint": CHANGE_POINTS,
    "change-point model": CHANGE_POINTS,
    "divergences": "divergen",
    "target_accept": "target_accept|divergen|tree depth",
    "R-hat": "r-?hat|diagnos|primer",
    "reparameterize": "repair|reparameteri",
    "MCMC": "sampler|mcmc",
    "slice sampler": "sampler|slice|no bound|jumps",
    "simulation-based calibration": "calibrat|checks that can fail",
    "Brownian bridge": BROWNIAN_MOTION,
    "Wiener process": BROWNIAN_MOTION,
    "rejection sampling": "rejection|prior over paths|spline",
    "smoothing spline": "smooth|spline",
    "cubic spline": "spline",
    "Kalman filter": "kalman|smoothing",
    "extinction": "extinct|last seen",
    "GEV": EXTREME_VALUES,
    "outlier": SOFT_EDGES,
    "measurement error": SOFT_EDGES,
    "mixture": "mixture|hidden counts",
    "isotonic regression": "isotonic|order|many edges",
    "relative risk": "relative risk|many edges",
    "he.solve": SOLVER,
    "install": "install",
}


@pytest.fixture(scope="module")
def search_page(browser):
    with create_context(browser) as context:
        yield context.new_page()


def get_hits(page, base_url, query):
    page.goto(f"{base_url}/search.html?q={quote(query)}")
    return page.locator("#search-hits a").all_inner_texts()


@pytest.mark.parametrize("query", TOPIC_BY_QUERY)
def test_first_three_hits_are_about_query(search_page, site, query):
    hits = get_hits(search_page, site.as_uri(), query)[:3]
    matches = [hit for hit in hits if re.search(TOPIC_BY_QUERY[query], hit, re.IGNORECASE)]
    assert len(matches) == 3, hits


@pytest.mark.parametrize(
    ("query", "text_by_title", "expected"),
    [
        (
            "gates",
            {"Text": "gate " * 50, "Paths that pass a gate": "", "Gates": "", "None": "path"},
            ["Gates", "Paths that pass a gate", "Text"],
        ),
        ("stepsize", {"Both": "a step size", "Apart": "size of step"}, ["Both"]),
        ("switchpoints", {"Both": "a change-point", "Apart": "points change"}, ["Both"]),
        ("wide gate", {"One": "gate gate gate", "Two": "a wide gate"}, ["Two", "One"]),
    ],
    ids=["heading", "compound", "synonym", "all_terms"],
)
def test_ranking_of_synthetic_index(page, localhost_url, query, text_by_title, expected):
    passages = [
        {"url": "#", "page": title, "title": title, "parents": "", "text": text, "weight": 1}
        for title, text in text_by_title.items()
    ]
    script = f"window.PASSAGES = {json.dumps(passages)};"
    page.route(
        "**/passages.js", lambda route: route.fulfill(body=script, content_type="text/javascript")
    )
    assert get_hits(page, localhost_url, query) == expected
