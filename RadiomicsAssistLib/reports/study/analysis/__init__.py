"""The parts of a study's summary, while they still have NaN for what is undefined."""
