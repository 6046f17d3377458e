"""Statistics on plain arrays. What the data leave undefined is NaN, never an exception."""
