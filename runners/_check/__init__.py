"""Tests a model against known answers, and shrinks a failure to a counterexample."""
