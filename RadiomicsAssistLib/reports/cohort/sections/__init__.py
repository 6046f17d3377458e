"""The sections of the report. Each is a function that yields its paragraphs, tables and pictures."""
