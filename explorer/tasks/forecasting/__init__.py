"""Forecasting the next value of a series."""
