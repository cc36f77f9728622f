"""The checksum that tells one model from another."""

import hashlib

import msgspec

from deadpan.models.manifest import BUNDLED_FILES, Manifest

CHECKSUM_DIGITS = 12


def model_digest(manifest: Manifest) -> bytes:
    """The SHA-256 of what decides a model's logits. Exporting it, or giving it another threshold, changes nothing."""
    own = {name: checksum for name, checksum in manifest.files.items() if name not in BUNDLED_FILES}
    return hashlib.sha256(msgspec.json.encode([manifest.architecture, own], order="sorted")).digest()


def model_checksum(manifest: Manifest) -> str:
    """The start of its digest, as its card shows it."""
    return model_digest(manifest).hex()[:CHECKSUM_DIGITS]
