"""Build the solved `pm.Model`, and guard it against misuse. Must be sound."""
