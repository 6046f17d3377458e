"""Reading images and ROIs, and putting them on one grid."""
