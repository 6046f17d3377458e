"""The steps of a pipeline. Each sees only the training cases of one fold."""
