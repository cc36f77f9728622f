"""A prediction in plain words, for `deadpan check` and the web page."""

FOREIGN_WARNING = "The text doesn't look like English, so its score means little."

_NEUTRAL = 0.05  # VADER's own convention


def headline(probability: float, flagged: bool) -> str:
    """A low threshold flags texts that are more often sincere than sarcastic, and the headline admits it."""
    if not flagged:
        return "Not sarcastic"
    return "Sarcastic" if probability >= 0.5 else "Possibly sarcastic"


def meaning(probability: float, threshold: float) -> str:
    """What the probability says, and why the text is flagged or not."""
    # As many decimals as it takes to show on which side of the cut-off the probability lies.
    decimals = 0
    while probability < threshold and decimals < 4 and f"{probability:.{decimals}%}" == f"{threshold:.{decimals}%}":
        decimals += 1
    chance = f"{probability:.{decimals}%}"
    chance = {"0%": "under 1%", "100%": "over 99%"}.get(chance, chance)
    outcome = "is" if probability >= threshold else "isn't"
    return (
        f"The model puts the chance of sarcasm at {chance}. "
        f"Texts are flagged from a cut-off of {100 * threshold:g}%, so this one {outcome} flagged."
    )


def tone(sentiment: float) -> str:
    if abs(sentiment) < _NEUTRAL:
        return "neutral"
    return "positive" if sentiment > 0 else "negative"


def sentiment_in_words(literal: float, intended: float) -> str:
    link = "and" if tone(literal) == tone(intended) else "but"
    return (
        f"The words read as {tone(literal)}, {link} seem meant as {tone(intended)}: literal {literal:+.2f}, "
        f"intended {intended:+.2f}, on a scale from -1 (very negative) to +1 (very positive)."
    )
