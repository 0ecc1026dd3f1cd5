"""Runs a task in a child process, under limits that are enforced from outside.

Three processes take part. The caller uses an `isolator`. That borrows a `supervisor`, which watches
one `child` at a time. `messages` holds what passes between them, and `processes` measures them.
"""
