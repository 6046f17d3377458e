"""Reading voxels from Slicer's scene and noticing when they change."""
