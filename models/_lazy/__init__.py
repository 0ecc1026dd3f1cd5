"""The parts of sat-lazy, one technique a file."""
