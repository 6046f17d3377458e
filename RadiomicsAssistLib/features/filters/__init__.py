"""The filters behind the image types. Each computes values for only the voxels of an ROI."""
