"""The analysis of a reader study, and its report."""
