"""The window: one folder per page, plus the theme and shared widgets. Only this package uses Qt."""
