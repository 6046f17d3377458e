"""One case: its images, outlines and clinical values, checked against what a protocol or model takes in."""
