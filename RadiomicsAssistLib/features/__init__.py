"""Radiomics features, equal to PyRadiomics' by name and value."""
