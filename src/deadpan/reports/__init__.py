"""What a scored file says, as one self-contained HTML page."""
