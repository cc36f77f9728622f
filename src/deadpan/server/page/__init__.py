"""What the web page asks of the server. These routes serve that page alone, and are no part of the API."""
