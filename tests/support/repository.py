"""The path of the repository under test."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
