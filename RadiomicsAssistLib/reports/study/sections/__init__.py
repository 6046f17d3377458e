"""Each section turns its part of the summary into blocks."""
