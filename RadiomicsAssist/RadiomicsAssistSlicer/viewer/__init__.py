"""What is drawn in Slicer's views."""
