"""Classification and regression on the rows of a table."""
