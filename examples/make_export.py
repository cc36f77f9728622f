"""Writes export.csv: made-up reviews to practise on. It prints the truth, to compare a report with."""

import csv
import random
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

ROWS = 3000

# Each product, and how often its buyers are sarcastic at mid-year. The rate triples over the year.
PRODUCTS = {"printer": 0.15, "router": 0.09, "headset": 0.05, "speaker": 0.04, "camera": 0.03}

# What went wrong, by topic. The same events are told sarcastically and plainly.
TROUBLES = {
    "delivery": [
        "the delivery came {n} days late",
        "the courier left my parcel in the rain",
        "my parcel was delivered to the wrong street",
        "the courier missed the delivery slot {n} times",
        "I stayed home all {day} for a delivery that never came",
        "the parcel sat at the courier's depot for {n} weeks",
        "the courier threw the parcel over my fence",
    ],
    "battery": [
        "the battery dies after {n} minutes",
        "the battery takes {n} hours to charge",
        "it loses its charge overnight with the battery full",
        "the battery stopped charging on {day}",
        "the battery drains even on the charger",
        "I have to charge the battery {n} times a day",
    ],
    "support": [
        "support kept me on hold for {n} hours",
        "the support agent hung up on me",
        "I was passed between {n} support agents",
        "I called support {n} times and nobody answered",
        "the agent put me on hold and went to lunch",
        "support promised to call on {day} and never did",
    ],
    "refund": [
        "my refund is {n} weeks overdue",
        "they charged my card twice and refused a refund",
        "I got a voucher instead of my money",
        "they took a fee out of my refund",
        "I returned it in {month} and still have no refund",
        "the refund was half of the money that I paid",
    ],
    "software": [
        "the app crashes whenever I open it",
        "the latest update wiped my settings",
        "the app logs me out {n} times a day",
        "the update broke the app on {day}",
        "the app freezes halfway through each update",
        "the app forgot my password after the update",
    ],
    "connection": [
        "the wifi connection drops every {n} minutes",
        "it loses the wifi signal in the next room",
        "it took {n} tries to connect to the wifi",
        "the connection cuts out in every meeting",
        "it can't find a wifi network that is two feet away",
    ],
}
TOPIC_WEIGHTS = [6, 3, 4, 3, 3, 2]

SARCASTIC = [
    "Oh great, {trouble}. Just what I needed.",
    "I just love how {trouble}.",
    "{Trouble}. Brilliant job, really.",
    "{Trouble}. Thanks a lot, that made my day.",
    "Wow, {trouble}. Truly world class.",
    "So glad that {trouble}. Worth every penny.",
    "{Trouble}. What a treat.",
    "Fantastic, {trouble}. Keep up the great work!",
    "My favourite part is that {trouble}.",
    "{Trouble}, because who doesn't enjoy that?",
    "Nothing says quality like this: {trouble}.",
    "{Trouble}. Five stars for consistency, I guess.",
    "How thoughtful, {trouble}.",
    "{Trouble}. Exactly what I was hoping for.",
    "Congratulations, {trouble}. You must be so proud.",
    "Lucky me, {trouble}.",
]
COMPLAINTS = [
    "{Trouble}.",
    "{Trouble}. Please sort this out.",
    "Disappointed with the {product}: {trouble}.",
    "I wanted to like this {product}, but {trouble}.",
    "{Trouble}. I won't order again.",
    "The {product} looks good, but {trouble}.",
    "Can someone help? {Trouble}.",
    "I bought this {product} in {month}, and {trouble}.",
    "Not happy. {Trouble}.",
]

PLEASURES = [
    "the delivery came a day early",
    "the parcel was well packed",
    "the battery lasts for {n} days",
    "it charges quickly",
    "support answered in {n} minutes",
    "the agent was patient and kind",
    "the app is easy to use",
    "it took {n} minutes to set up",
    "the wifi connection is steady",
    "it feels solid and well made",
    "it is quiet and fits on my desk",
    "the price was fair",
    "the instructions are clear",
    "it has worked every day since {month}",
]
PRAISE = [
    "{Pleasure}. Very happy with it.",
    "I love this {product}. {Pleasure}.",
    "A good {product}, and {pleasure}.",
    "Wow, the best {product} I have had in {n} years! {Pleasure}.",
    "{Pleasure}, so I would recommend it.",
    "Thanks a lot! {Pleasure}.",
    "Just what I needed. {Pleasure}.",
    "Great {product}: {pleasure}.",
]
NEUTRAL = [
    "Bought this {product} for the office in {month}.",
    "Does this {product} come in black?",
    "It arrived on {day}. I haven't set it up yet.",
    "This is my second {product} from this brand.",
]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]


class Review(NamedTuple):
    day: date
    product: str
    stars: int
    text: str
    sarcastic: bool
    topic: str | None  # of a complaint, sarcastic or plain


def write_review(rng: random.Random) -> Review:
    product, day_of_year = rng.choice(list(PRODUCTS)), rng.randrange(365)
    day = date(2025, 1, 1) + timedelta(day_of_year)
    [topic] = rng.choices(list(TROUBLES), TOPIC_WEIGHTS)
    sarcastic = rng.random() < PRODUCTS[product] * (0.5 + day_of_year / 365)
    if sarcastic:
        forms, stars = SARCASTIC, [1, 1, 2]
    else:
        [(forms, stars)] = rng.choices([(PRAISE, [4, 5, 5]), (COMPLAINTS, [1, 2, 3]), (NEUTRAL, [3, 4])], [6, 3, 1])

    words = {"product": product, "n": rng.randint(2, 12), "day": rng.choice(DAYS), "month": f"{day - timedelta(60):%B}"}
    for name, clauses in (("trouble", TROUBLES[topic]), ("pleasure", PLEASURES)):
        clause = rng.choice(clauses).format(**words)
        words |= {name: clause, name.capitalize(): clause[0].upper() + clause[1:]}
    text = rng.choice(forms).format(**words)
    return Review(day, product, rng.choice(stars), text, sarcastic, topic if forms in (SARCASTIC, COMPLAINTS) else None)


def make_reviews() -> list[Review]:
    """The same on every run."""
    rng = random.Random(0)
    return [write_review(rng) for _ in range(ROWS)]


def main() -> None:
    reviews = make_reviews()
    with Path("export.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "date", "product", "stars", "review"])
        for number, review in enumerate(reviews):
            writer.writerow([f"{number:05}", review.day, review.product, review.stars, review.text])

    sarcastic = [review for review in reviews if review.sarcastic]
    print(f"Wrote export.csv. Of its {ROWS:,} reviews, {len(sarcastic) / ROWS:.1%} are sarcastic, and that is rising.")
    rows = Counter(review.product for review in reviews)
    by_product = Counter(review.product for review in sarcastic).most_common()
    print("By product:", ", ".join(f"{product} {count / rows[product]:.1%}" for product, count in by_product))
    by_topic = Counter(review.topic for review in sarcastic).most_common()
    print("Its topics:", ", ".join(f"{topic} {count / len(sarcastic):.0%}" for topic, count in by_topic))


if __name__ == "__main__":
    main()
