"""The parts of `runners.solve`: asking for a start, showing progress, and explaining."""
