"""The Play pages of networks for points, tables and series."""
