"""The Matplotlib style, and semantic colours from the colour-blind-safe Okabe-Ito palette."""

from pathlib import Path

import font_source_sans_pro
import matplotlib as mpl
import pandas as pd
from cycler import cycler
from IPython import get_ipython
from matplotlib.font_manager import fontManager
from matplotlib_inline.backend_inline import set_matplotlib_formats

SAMPLED = "#0072B2"  # posterior draws, and what is computed from them
EXACT = "#1A1A1A"  # an exact answer, as a line
DATA = "#1A1A1A"  # observations, as markers
TRUTH = "#009E73"  # the true value of simulated data
WRONG = "#D55E00"  # divergences and incorrect models
ACCENT = "#E69F00"  # a second method, a bound or a gate
FAINT = "#A6A6A6"  # the prior, and context

WIDTH = 7.2  # inches; at this width a figure's text is about the size of the page's


def use_style() -> None:
    """Apply the book's style to all later Matplotlib figures and pandas tables.

    Examples
    --------
    The context managers restore the previous style. A notebook does not need them.

    >>> import matplotlib as mpl
    >>> import pandas as pd
    >>> import hard_edges as he
    >>> with mpl.rc_context(), pd.option_context("display.precision", 6):
    ...     he.figures.use_style()
    ...     print(mpl.rcParams["figure.figsize"])
    [7.2, 3.4]
    """
    pd.set_option("display.precision", 3)
    for face in ("Regular", "It", "Bold"):
        fontManager.addfont(Path(font_source_sans_pro.font_directory, f"SourceSansPro-{face}.ttf"))
    if get_ipython():
        set_matplotlib_formats("retina")  # 2x resolution, for high-DPI screens and print
    mpl.rcParams.update(
        {
            "figure.figsize": (WIDTH, 3.4),
            "figure.dpi": 105,
            "figure.constrained_layout.use": True,
            "figure.facecolor": "white",  # opaque, for legibility in a dark theme
            "font.family": ["Source Sans Pro", "DejaVu Sans"],  # DejaVu for missing glyphs
            "mathtext.fontset": "custom",
            "mathtext.rm": "Source Sans Pro",
            "mathtext.it": "Source Sans Pro:italic",
            "mathtext.cal": "DejaVu Sans",
            "mathtext.fallback": "stixsans",
            "font.size": 11,
            "axes.titlesize": 11.5,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=[SAMPLED, ACCENT, TRUTH, "#CC79A7", "#56B4E9", WRONG]),
            "lines.linewidth": 1.6,
            "legend.frameon": False,
            "legend.fontsize": 10,
            "image.cmap": "Blues",
        }
    )
