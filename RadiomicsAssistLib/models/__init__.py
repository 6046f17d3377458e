"""The model file, prediction and explanation."""
