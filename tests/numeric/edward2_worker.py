"""Answers test_edward2.py from Edward2's own environment, which cannot hold SciPy.

Each line read is a JSON list of a function's name and its arguments. Each line written is what
the function gave, or the error that it raised.
"""

import json
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import edward2 as ed
import numpy as np
import tensorflow as tf
import tensorflow_probability as tfp

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))
prelude = SimpleNamespace(**runpy.run_path(str(ROOT / "renderers/edward2/prelude.py")))


def load(path):
    return runpy.run_path(path)["model"]


def reals(values):
    return {name: tf.constant(value, tf.float64) for name, value in values.items()}


def tape_of(model, data, latents):
    with ed.tape() as tape, ed.condition(**latents):
        model(**data)
    return tape


def total(tape):
    return sum(tf.reduce_sum(each.distribution.log_prob(each.value)) for each in tape.values())


def score(path, data, latents, in_graph=False):
    """The log joint, and its gradient."""
    model = load(path)

    def both(point):
        with tf.GradientTape() as recording:
            recording.watch(point)
            density = total(tape_of(model, data, point))
        slopes = recording.gradient(density, point, unconnected_gradients="zero")
        return density, tf.nest.map_structure(tf.convert_to_tensor, slopes)

    return (tf.function(both) if in_graph else both)(reals(latents))


def terms(path, data, latents):
    tape = tape_of(load(path), data, reals(latents))
    return {name: each.distribution.log_prob(each.value) for name, each in tape.items()}


def score_by_edward2(path, values):
    return ed.make_log_joint_fn(load(path))(**reals(values))


def draw(path, data, latents):
    tf.random.set_seed(0)
    return {name: each.value for name, each in tape_of(load(path), data, reals(latents)).items()}


def draw_in_graph(path, data, latents):
    tf.random.set_seed(0)
    model, given = load(path), reals(latents)
    return tf.function(lambda: {k: v.value for k, v in tape_of(model, data, given).items()})()


def on_the_line(path, data, name, free):
    """A latent's log density at these points of the line, and the points after a round trip."""
    law = tape_of(load(path), data, {})[name].distribution
    onto, free = law.experimental_default_event_space_bijector(), tf.constant(free, tf.float64)
    jacobian = onto.forward_log_det_jacobian(free, free.shape.rank - 1)
    return law.log_prob(onto(free)) + jacobian, onto.inverse(tf.identity(onto(free)))


def fit(path, data, name, count):
    model = load(path)
    start = tape_of(model, data, {})[name]
    kernel = tfp.mcmc.TransformedTransitionKernel(
        tfp.mcmc.HamiltonianMonteCarlo(lambda x: total(tape_of(model, data, {name: x})), 0.2, 3),
        start.distribution.experimental_default_event_space_bijector(),
    )
    options = {"kernel": kernel, "num_burnin_steps": 100, "trace_fn": None, "seed": (0, 0)}
    return tf.function(lambda: tfp.mcmc.sample_chain(count, start.value, **options))()


def helper(name, x, options):
    """A function of the prelude, and the gradient of its finite values."""
    x = tf.constant(x, tf.float64)
    with tf.GradientTape() as recording:
        recording.watch(x)
        values = getattr(prelude, name)(x, **options)
        finite = tf.where(tf.math.is_finite(values), values, 0.0)
    return values, recording.gradient(finite, x)


def take(array, subscripts):
    """A subscript is an array of indices, or the two ends of a slice in a dictionary."""
    given = (slice(*each["slice"]) if isinstance(each, dict) else each for each in subscripts)
    return prelude._Indexed(tf.constant(array))[tuple(given)]


for line in sys.stdin:
    function, *arguments = json.loads(line)
    try:
        answer = {"value": globals()[function](*arguments)}
    except Exception as error:
        answer = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(answer, default=lambda array: np.asarray(array).tolist()), flush=True)
