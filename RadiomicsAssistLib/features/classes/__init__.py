"""The feature classes, one a file, and what they share."""
