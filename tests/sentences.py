"""Made-up, model-labelled sentences that a tiny model can learn."""

from itertools import product

THINGS = ["train", "printer", "parcel", "kettle", "laptop", "boiler", "router", "invoice", "ladder", "camera"]
SARCASTIC = [
    "Oh great, the {} broke again.",
    "Wow, I just LOVE a broken {}!",
    "Yeah right, best {} ever 🙄",
    "Oh good, no {}.",
]
SINCERE = ["The {} arrived on Monday.", "How do I return the {}?", "My {} works well.", "Please send a new {}."]

TEXTS = [form.format(thing) for form, thing in product(SARCASTIC + SINCERE, THINGS)]
LABELS = [1] * 40 + [0] * 40
