"""Tables, plots and the verdict, made from records alone."""
