"""The one error that is shown to users as it stands."""


class Refusal(ValueError):
    """Input that cannot give a trustworthy result. The message names the cause and the remedy."""
