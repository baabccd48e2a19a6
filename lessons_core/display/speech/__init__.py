"""Chapter 6's figures, and its widgets for playing, recording and fetching sounds."""

from .download import VoicesOffer
from .player import audible

__all__ = ["VoicesOffer", "audible"]
