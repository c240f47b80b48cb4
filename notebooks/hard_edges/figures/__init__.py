"""The book's plot style and recurring plots. Each function draws on ``ax`` and returns it."""

from .draws import against_exact, divergences
from .paths import band, gates, path_draws
from .room_illustration import room
from .style import ACCENT, DATA, EXACT, FAINT, SAMPLED, TRUTH, WIDTH, WRONG, use_style
from .window import night_wall, outline

__all__ = [
    "ACCENT",
    "DATA",
    "EXACT",
    "FAINT",
    "SAMPLED",
    "TRUTH",
    "WIDTH",
    "WRONG",
    "against_exact",
    "band",
    "divergences",
    "gates",
    "night_wall",
    "outline",
    "path_draws",
    "room",
    "use_style",
]
