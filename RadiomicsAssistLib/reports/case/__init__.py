"""What is exported of one case: a page, and DICOM objects."""
