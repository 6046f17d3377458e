"""Reader studies: set-up, blinding, the readers' packages and the collected reads."""
