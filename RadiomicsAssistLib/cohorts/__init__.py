"""Running the engine over a list of cases."""
