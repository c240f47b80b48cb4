"""Describe an `AnalysisResult` in the names that the user gave the model."""
