"""Drawing. These compute no statistic that a table also shows."""
