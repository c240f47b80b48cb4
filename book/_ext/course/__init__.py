"""Derive a course from the chapters: notebooks, slides and homework."""

import sys
from pathlib import Path

# `hard_edges` is imported from the source tree, and is not installed.
sys.path.append(str(Path(__file__).resolve().parents[3] / "notebooks"))
