"""Densities for the tests that have no SciPy."""

import math


def log_normal(value, loc=0.0, scale=1.0):
    return -0.5 * ((value - loc) / scale) ** 2 - math.log(scale * math.sqrt(2 * math.pi))
