"""Cuts page views into sessions wherever a user pauses: sessions.py MINUTES.

An ordinary Unix filter. It reads one JSON view a line, grouped by user and sorted by time.
"""

import itertools
import json
import sys
from datetime import datetime, timedelta


def time_of(view):
    return datetime.fromisoformat(view["time"].replace("Z", "+00:00"))


def sessions(views, longest_pause):
    session = []
    for view in views:
        if session and time_of(view) - time_of(session[-1]) > longest_pause:
            yield session
            session = []
        session.append(view)
    yield session


def main():
    longest_pause = timedelta(minutes=float(sys.argv[1]))
    for user, views in itertools.groupby(map(json.loads, sys.stdin), key=lambda view: view["user"]):
        for session in sessions(views, longest_pause):
            first, last = session[0], session[-1]
            seconds = int((time_of(last) - time_of(first)).total_seconds())
            summary = {"user": user, "start": first["time"], "seconds": seconds, "views": len(session)}
            print(json.dumps({**summary, "entry": first["page"]}))


if __name__ == "__main__":
    main()
