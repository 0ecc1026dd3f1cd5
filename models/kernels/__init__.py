"""The graph algorithms that several models share. They know no model, solver or option."""
