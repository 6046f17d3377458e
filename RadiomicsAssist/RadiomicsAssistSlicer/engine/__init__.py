"""Setting up, starting and talking to the worker process."""
