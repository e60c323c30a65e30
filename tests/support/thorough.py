"""The longest searches try a seeded share of their cases; with SITESWEEP_THOROUGH=1, all."""

import math
import os
import random

SHARE = 1 if os.environ.get("SITESWEEP_THOROUGH") else 0.25


def share_of(count):
    return math.ceil(count * SHARE)


def some(cases, seed=0):
    cases = list(cases)
    chosen = random.Random(seed).sample(range(len(cases)), share_of(len(cases)))
    return [cases[place] for place in sorted(chosen)]
