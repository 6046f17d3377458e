"""Colours for dark backgrounds, from the Okabe-Ito palette for colour-blind readers. Standard library only."""

Color = tuple[float, float, float]


def _rgb(code: str) -> Color:
    red, green, blue = bytes.fromhex(code)
    return red / 255, green / 255, blue / 255


LOWERS = _rgb("56B4E9")
AT_THRESHOLD = _rgb("F0E442")
RAISES = _rgb("D55E00")
BACKGROUND = _rgb("14171C")
RULE = _rgb("323842")
TEXT = _rgb("E8EAED")
MUTED = _rgb("9AA3AF")
# Evenly spaced, from viridis. It has no vermilion, so that a feature's map is not read as a probability.
MAP_SCALE = [_rgb(code) for code in ("440154", "3B528B", "21918C", "5EC962", "FDE725")]


def probability_color(probability: float, threshold: float) -> Color:
    """Blue at 0, yellow at the model's threshold, vermilion at 1."""
    if probability < threshold:
        end, share = LOWERS, (threshold - probability) / threshold
    else:
        end, share = RAISES, (probability - threshold) / (1 - threshold)
    red, green, blue = (middle + (far - middle) * share for middle, far in zip(AT_THRESHOLD, end, strict=True))
    return red, green, blue
