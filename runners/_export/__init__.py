"""Formulas for other solvers, and the way back from their answers."""
