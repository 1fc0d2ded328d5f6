"""What commands and jobs print while they work."""

import logging
import sys


def show_progress() -> None:
    logger = logging.getLogger("mota_core")
    logger.setLevel(logging.INFO)
    if not logger.handlers:
        logger.addHandler(logging.StreamHandler())


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
