"""Checked runs, their records, and plans of many runs."""
