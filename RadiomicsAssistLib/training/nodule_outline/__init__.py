"""Training and measuring the bundled segmenter `lung-nodule-outline`."""
