"""The server's own log."""

import logging


def log_to_stderr() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s curator %(message)s")
    logging.getLogger("curator").setLevel(logging.INFO)
    # These warn once for every bad client. Curator counts those, and says so less often.
    for name in ("uvicorn.error", "asyncio"):
        logging.getLogger(name).setLevel(logging.ERROR)
