"""The Build page: palette, canvas, summary and inspector."""
