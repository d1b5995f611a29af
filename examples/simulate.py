"""Simulate the examples' data from known parameters, with NumPy and none of qvrbuild.

Running this file rewrites data/<example>.json and the true values in data/truth.json.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

SEED = 1

Values = dict[str, Any]
Simulation = tuple[Values, Values]  # the true parameters, then the data


def sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def covariate(rng: Generator, *shape: int) -> Any:
    return rng.normal(size=shape).round(2)


def crop_yield(rng: Generator) -> Simulation:
    intercept, slope, farm_scale, noise = 6.5, [0.6, -0.3], 0.8, 0.5
    farm_mean = rng.normal(intercept, farm_scale, 12).round(2)
    farm = np.repeat(np.arange(12), 10)
    x = covariate(rng, 120, 2)
    harvest = rng.normal(farm_mean[farm] + x @ slope, noise).round(2)
    truth = {
        "intercept": intercept,
        "slope": slope,
        "farm_scale": farm_scale,
        "farm_mean": farm_mean,
        "noise": noise,
    }
    return truth, {"x": x, "farm": farm, "harvest": harvest}


def turnout(rng: Generator) -> Simulation:
    average, spread, correlation = [0.4, 0.7], [0.6, 0.3], -0.4
    covariance = np.outer(spread, spread) * [[1, correlation], [correlation, 1]]
    raw = rng.normal(size=(8, 2))
    baseline, age_slope = (average + raw @ np.linalg.cholesky(covariance).T).T
    district = np.repeat(np.arange(8), 30)
    age = covariate(rng, 240)
    voted = rng.random(240) < sigmoid(baseline[district] + age_slope[district] * age)
    truth = {"average": average, "spread": spread}
    return truth, {"district": district, "age": age, "voted": voted}


def insurance_claims(rng: Generator) -> Simulation:
    log_base_rate, mileage_effect, dispersion = np.array([-0.5, -1.0, -1.6]), 0.3, 4.0
    region = rng.integers(3, size=150)
    mileage = covariate(rng, 150)
    exposure = rng.uniform(2, 30, 150).round(1)
    mean = exposure * np.exp(log_base_rate[region] + mileage_effect * mileage)
    claims = rng.poisson(rng.gamma(dispersion, mean / dispersion))
    truth = {
        "log_base_rate": log_base_rate,
        "mileage_effect": mileage_effect,
        "dispersion": dispersion,
    }
    return truth, {"region": region, "mileage": mileage, "exposure": exposure, "claims": claims}


def relapse(rng: Generator) -> Simulation:
    log_scale, treatment_effect, shape = 2.6, 0.5, 1.5
    treated = np.tile([0, 1], 60)
    relapsed = np.exp(log_scale + treatment_effect * treated) * rng.weibull(shape, 120)
    last_seen = rng.uniform(12, 36, 120)
    truth = {"log_scale": log_scale, "treatment_effect": treatment_effect, "shape": shape}
    return truth, {
        "treated": treated,
        "months": np.minimum(relapsed, last_seen).round(2),
        "censored": (relapsed > last_seen).astype(int),
    }


def fish_lengths(rng: Generator) -> Simulation:
    share, growth, spread = [0.5, 0.3, 0.2], [11.0, 9.0, 8.0], np.array([1.2, 1.5, 1.8])
    cohort = rng.choice(3, 150, p=share)
    size = rng.normal(np.cumsum(growth)[cohort], spread[cohort]).round(1)
    return {"share": share, "growth": growth, "spread": spread}, {"size": size}


def satisfaction(rng: Generator) -> Simulation:
    wait_effect, resolved_effect, first_cutpoint, gap = -0.8, 1.2, -1.6, [1.1, 1.0, 1.4]
    wait = covariate(rng, 200)
    resolved = rng.integers(2, size=200)
    mood = rng.logistic(wait_effect * wait + resolved_effect * resolved)
    rating = np.searchsorted(np.cumsum([first_cutpoint, *gap]), mood)
    truth = {
        "wait_effect": wait_effect,
        "resolved_effect": resolved_effect,
        "first_cutpoint": first_cutpoint,
        "gap": gap,
    }
    return truth, {"wait": wait, "resolved": resolved, "rating": rating}


def meta_analysis(rng: Generator) -> Simulation:
    pooled, heterogeneity = -0.35, 0.25
    standard_error = rng.uniform(0.08, 0.4, 16).round(2)
    estimate = rng.normal(rng.normal(pooled, heterogeneity, 16), standard_error).round(2)
    truth = {"pooled": pooled, "heterogeneity": heterogeneity}
    return truth, {"standard_error": standard_error, "estimate": estimate}


def exam(rng: Generator) -> Simulation:
    difficulty = [-1.5, -1.0, -0.5, 0.0, 0.2, 0.6, 1.0, 1.5]
    discrimination = [1.0, 1.4, 0.8, 1.2, 1.6, 0.9, 1.1, 1.3]
    ability = rng.normal(size=(60, 1))
    correct = rng.random((60, 8)) < sigmoid(discrimination * (ability - difficulty))
    return {"difficulty": difficulty, "discrimination": discrimination}, {"correct": correct}


def occupancy(rng: Generator) -> Simulation:
    occupancy_intercept, vegetation_effect = 0.3, 1.0
    detection_intercept, effort_effect = -0.2, 0.7
    vegetation = covariate(rng, 60)
    occupied = rng.random(60) < sigmoid(occupancy_intercept + vegetation_effect * vegetation)
    pond = np.repeat(np.arange(60), 4)
    effort = covariate(rng, 240)
    noticed = rng.random(240) < sigmoid(detection_intercept + effort_effect * effort)
    truth = {
        "occupancy_intercept": occupancy_intercept,
        "vegetation_effect": vegetation_effect,
        "detection_intercept": detection_intercept,
        "effort_effect": effort_effect,
    }
    return truth, {
        "vegetation": vegetation,
        "pond": pond,
        "effort": effort,
        "detected": occupied[pond] & noticed,
    }


def dose_response(rng: Generator) -> Simulation:
    bottom, height, log_ec50, steepness, noise = 0.1, 1.8, 0.4, 1.3, 0.08
    dose = np.repeat([0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100], 4)
    curve = bottom + height * sigmoid(steepness * (np.log(dose) - log_ec50))
    signal = (curve + noise * rng.standard_t(4, 36)).round(3)
    truth = {
        "bottom": bottom,
        "height": height,
        "log_ec50": log_ec50,
        "steepness": steepness,
        "noise": noise,
    }
    return truth, {"dose": dose, "signal": signal}


def recognition(rng: Generator) -> Simulation:
    detection, bias = 0.55, 0.35
    guess = (1 - detection) * bias
    hits, false_alarms = rng.binomial(40, [[detection + guess], [guess]], (2, 20))
    return {"detection": detection, "bias": bias}, {"hits": hits, "false_alarms": false_alarms}


def whale_dives(rng: Generator) -> Simulation:
    switching = np.array([[0.85, 0.1, 0.05], [0.1, 0.7, 0.2], [0.15, 0.1, 0.75]])
    deepening, spread = [1.8, 1.4, 1.9], 0.4
    behaviours = [rng.integers(3)]
    for _ in range(400):
        behaviours.append(rng.choice(3, p=switching[behaviours[-1]]))
    during = np.array(behaviours[1:])[:, None]
    log_depth = rng.normal(np.cumsum(deepening)[during], spread).round(2)
    truth = {"switching": switching, "deepening": deepening, "spread": spread}
    return truth, {"log_depth": log_depth}


def exchange_rate(rng: Generator) -> Simulation:
    level, closure_effect, persistence, shock = -1.0, 0.6, 0.9, 0.5
    closed = (np.arange(500) % 5 == 0).astype(int)[:, None]
    drifts = [rng.normal(0, 1 / np.sqrt(1 - persistence**2))]
    for _ in closed:
        drifts.append(rng.normal(persistence * drifts[-1]))
    log_variance = level + closure_effect * closed + shock * np.array(drifts[1:])[:, None]
    change = rng.normal(0, np.exp(log_variance / 2)).round(3)
    truth = {
        "level": level,
        "closure_effect": closure_effect,
        "persistence": persistence,
        "shock": shock,
    }
    return truth, {"closed": closed, "change": change}


EXAMPLES: list[Callable[[Generator], Simulation]] = [
    crop_yield,
    dose_response,
    exam,
    exchange_rate,
    fish_lengths,
    insurance_claims,
    meta_analysis,
    occupancy,
    recognition,
    relapse,
    satisfaction,
    turnout,
    whale_dives,
]


def write(name: str, values: Values) -> None:
    """Write a JSON object with one key on each line."""
    lines = [
        f'  "{key}": {json.dumps(value, default=np.ndarray.tolist)}'
        for key, value in values.items()
    ]
    path = Path(__file__).parent / "data" / f"{name}.json"
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    truths = {}
    for example in EXAMPLES:
        truths[example.__name__], data = example(np.random.default_rng(SEED))
        write(example.__name__, data)
    write("truth", truths)


if __name__ == "__main__":
    main()
