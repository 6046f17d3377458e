"""The window in which a reader works through a package. It needs none of the engine's packages."""
