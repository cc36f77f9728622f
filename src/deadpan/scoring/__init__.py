"""The main job: tables in, the same tables out with sarcasm columns added."""
