"""The longest searches try a seeded share of their cases; with SITESWEEP_THOROUGH=1, all."""

import math
import os
import random

SHARE = 1 if os.environ.get("SITESWEEP_THOROUGH") else 0.25


def some(cases, seed):
    return random.Random(seed).sample(cases, math.ceil(len(cases) * SHARE))
