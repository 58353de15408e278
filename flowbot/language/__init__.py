"""Values, templates, expressions, dates and patterns. Pure, and compiled once to closures."""
