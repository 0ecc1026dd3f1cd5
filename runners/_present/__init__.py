"""Tours, tables, plots and pictures, as users see them."""
