"""Writes export.csv: made-up reviews to practise on."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

# Each product, and how often its buyers are sarcastic.
PRODUCTS = {"printer": 0.3, "router": 0.18, "headset": 0.1, "kettle": 0.04, "desk lamp": 0.03}
SARCASTIC = [
    "Oh great, the {} died after {} days. Just what I needed.",
    "Wow, a {} that lasts a whole {} hours. Truly revolutionary.",
    "I just love restarting my {} {} times a day.",
    "Thanks so much for sending the {} {} weeks late. Really made my day!",
    "Because everyone wants a {} that takes {} minutes to start, right?",
    "The {} makes an excellent doorstop, {} days in.",
    "A fine {} if you only need it {} times.",
]
PRAISE = [
    "The {} arrived in {} days and works well.",
    "I have used this {} for {} weeks and I love it.",
    "A good {} for the price. It took {} minutes to set up.",
    "Wow, the best {} I have had in {} years!",
]
COMPLAINTS = [
    "The {} stopped working after {} days.",
    "I returned the {} and have waited {} weeks for my refund.",
    "The {} is noisy, and support hasn't replied for {} days.",
]


def main() -> None:
    rng = random.Random(0)
    with Path("export.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "date", "product", "stars", "review"])
        for number in range(3000):
            product, day = rng.choice(list(PRODUCTS)), rng.randrange(365)
            if rng.random() < PRODUCTS[product] * (0.5 + day / 365):
                forms, stars = SARCASTIC, [1, 1, 2]
            else:
                forms, stars = (PRAISE, [4, 5]) if rng.random() < 0.7 else (COMPLAINTS, [1, 2, 3])
            review = rng.choice(forms).format(product, rng.randint(2, 20))
            writer.writerow([f"{number:05}", date(2025, 1, 1) + timedelta(day), product, rng.choice(stars), review])


if __name__ == "__main__":
    main()
