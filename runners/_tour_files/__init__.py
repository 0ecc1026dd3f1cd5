"""Reads tours as people print and save them, and judges them.

text -> markup (plain text) -> tokens (passages) -> lists, grids (written tours) -> judging
"""
