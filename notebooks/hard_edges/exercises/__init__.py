"""Checks that a student can run on an answer: `he.exercises.check("3.2", answer)`."""

from .marking import Verdict, WrongAnswer, check, load_checks

__all__ = ["Verdict", "WrongAnswer", "check", "load_checks"]
