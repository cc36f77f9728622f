"""Prometheus metrics. No label holds anything that a client chose."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("deadpan_requests", "Requests answered.", ["route", "status"], registry=registry)
        self.seconds = Histogram("deadpan_request_seconds", "Time to answer.", ["route"], registry=registry)
        self.texts = Counter("deadpan_texts", "Texts answered by the API.", registry=registry)
        self.flagged = Counter("deadpan_flagged_texts", "Of those, the flagged.", registry=registry)
        self.queued = Gauge("deadpan_queued_requests", "Requests that wait for the model.", registry=registry)
        self.batch = Histogram(
            "deadpan_batch_texts",
            "Texts scored together.",
            buckets=[2**power for power in range(11)],
            registry=registry,
        )
