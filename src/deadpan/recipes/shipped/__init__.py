"""The recipes behind the shipped models, and those that adapt them."""
