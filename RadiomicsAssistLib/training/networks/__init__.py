"""The 3D ResNet that learns the outcome, fitted inside each training fold."""
