"""Ways to begin without gold data, and lexicons."""
