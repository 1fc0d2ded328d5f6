"""Long searches log what they are doing. Commands and jobs print that."""

import logging


def show_progress() -> None:
    logger = logging.getLogger("mota_core")
    logger.setLevel(logging.INFO)
    if not logger.handlers:
        logger.addHandler(logging.StreamHandler())
