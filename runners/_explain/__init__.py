"""Says why one encoding is faster than another: its families, and its strength."""
