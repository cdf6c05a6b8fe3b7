"""Tables and series: reading sheets, and their schema."""
