"""Writes three servers' gzipped access logs: make_logs.py FOLDER.

Each of 50 users comes back every 12 hours for three days, and views five pages a minute apart.
"""

import gzip
import itertools
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

PAGES = ["/", "/search", "/item", "/cart", "/pay"]
SERVERS = 3


def main():
    lines = []
    for user, visit, (step, page) in itertools.product(range(50), range(6), enumerate(PAGES)):
        time = datetime(2025, 3, 1) + timedelta(hours=12 * visit, minutes=user + step)
        lines.append(f"{time.isoformat()}Z user{user} GET {page} 200\n")
    random.Random(1).shuffle(lines)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for server in range(SERVERS):
        with gzip.open(folder / f"web-{server}.log.gz", "wt") as log:
            log.writelines(lines[server::SERVERS])


if __name__ == "__main__":
    main()
