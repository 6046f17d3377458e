"""Fitting, validating and exporting models."""
