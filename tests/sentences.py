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

SARCASM = "Oh great, another delay. Because that's exactly what we needed!"
PLAIN = "The parcel arrived on Monday and the kettle works well."
FOREIGN = [
    "Das Paket kam leider beschädigt an.",
    "Très bon produit, je recommande",
    "La comida estaba fría y el servicio fue lento.",
    "Het pakket is nooit aangekomen",
    "Отличный товар",
    "商品がまだ届きません",
]
