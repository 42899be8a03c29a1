"""Answers each record with a JSON array of records: here, one for each prime factor of its number."""

import json
import sys


def prime_factors(number):
    factor = 2
    while factor * factor <= number:
        if number % factor == 0:
            yield factor
            while number % factor == 0:
                number //= factor
        factor += 1
    if number > 1:
        yield number


for line in sys.stdin:
    record = json.loads(line)
    print(json.dumps([{**record, "factor": factor} for factor in prime_factors(record["number"])]), flush=True)
