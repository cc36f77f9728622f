"""A prediction in plain words, for `deadpan check` and the web page."""

from collections.abc import Sequence

from deadpan.insight.explanations import Sentence

FOREIGN_WARNING = "The text doesn't look like English, so its score means little."

NEUTRAL = 0.05  # sentiments nearer to 0 than this are neutral, by VADER's own convention
_MOST_SENTENCES = 8


def headline(probability: float, flagged: bool) -> str:
    """A low threshold flags texts that are more often sincere than sarcastic, and the headline admits it."""
    if not flagged:
        return "Not sarcastic"
    return "Sarcastic" if probability >= 0.5 else "Possibly sarcastic"


def _chance(probability: float, decimals: int = 0) -> str:
    percentage = f"{probability:.{decimals}%}"
    return {"0%": "under 1%", "100%": "over 99%"}.get(percentage, percentage)


def meaning(probability: float, threshold: float) -> str:
    """What the probability says, and why the text is flagged or not."""
    # As many decimals as it takes to show on which side of the cut-off the probability lies.
    decimals = 0
    while probability < threshold and decimals < 4 and f"{probability:.{decimals}%}" == f"{threshold:.{decimals}%}":
        decimals += 1
    outcome = "is" if probability >= threshold else "isn't"
    return (
        f"The model puts the chance of sarcasm at {_chance(probability, decimals)}. "
        f"Texts are flagged from a cut-off of {100 * threshold:g}%, so this one {outcome} flagged."
    )


def sentence_chances(text: str, sentences: Sequence[Sentence]) -> list[tuple[str, str]]:
    """The chance and the words of the most sarcastic sentences, highest first. Empty for a text of one sentence."""
    if len(sentences) < 2:
        return []
    highest = sorted(sentences, key=lambda sentence: -sentence.probability)[:_MOST_SENTENCES]
    return [(_chance(probability), " ".join(text[start:end].split())) for start, end, probability in highest]


def tone(sentiment: float) -> str:
    if abs(sentiment) < NEUTRAL:
        return "neutral"
    return "positive" if sentiment > 0 else "negative"


def sentiment_in_words(literal: float, intended: float) -> str:
    link = "and" if tone(literal) == tone(intended) else "but"
    return (
        f"The words read as {tone(literal)}, {link} seem meant as {tone(intended)}: literal {literal:+.2f}, "
        f"intended {intended:+.2f}, on a scale from -1 (very negative) to +1 (very positive)."
    )
