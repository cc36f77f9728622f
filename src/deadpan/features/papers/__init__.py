"""Features that only the papers' systems read."""
