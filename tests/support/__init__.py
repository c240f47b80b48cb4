"""Builders, reference answers and planted mistakes for the tests."""
