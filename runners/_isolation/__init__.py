"""Runs a task in a child process, under limits that are enforced from outside."""
