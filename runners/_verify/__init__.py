"""Lays the tours of a file on their board, and has the checker judge them."""
