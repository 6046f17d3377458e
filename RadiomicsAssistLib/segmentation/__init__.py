"""Outlining with MONAI Auto3DSeg networks."""
