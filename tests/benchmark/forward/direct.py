"""The same hidden Markov models written directly in NumPyro, each in every form worth trying."""

import functools

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from jax import lax
from jax.scipy.special import logsumexp


def emitting_each_step(start, moves, emit, sequence):
    """The form of NumPyro's own example: a scan in logs, whose step finds its emissions."""
    log_moves = jnp.log(moves)

    def step(forward, seen):
        return logsumexp(forward[:, None] + log_moves + emit(seen), axis=0), None

    return logsumexp(lax.scan(step, jnp.log(start), sequence)[0])


def emitting_ahead(start, moves, emit, sequence):
    log_moves = jnp.log(moves)

    def step(forward, emission):
        return logsumexp(forward[:, None] + log_moves, axis=0) + emission, None

    return logsumexp(lax.scan(step, jnp.log(start), emit(sequence))[0])


def rescaling(start, moves, emit, sequence):
    """In probabilities, which can underflow."""

    def step(forward, chances):
        forward = (forward @ moves) * chances
        return forward / forward.sum(), forward.sum()

    return jnp.log(lax.scan(step, start, jnp.exp(emit(sequence)))[1]).sum()


def whale_dives(forward, log_depth):
    with numpyro.plate("Behaviour", 3):
        switching = numpyro.sample("switching", dist.Dirichlet(jnp.ones(3)))
        deepening = numpyro.sample("deepening", dist.LogNormal(0.5, 0.3))
    spread = numpyro.sample("spread", dist.LogNormal(-1.0, 0.5))
    emit = dist.Normal(jnp.cumsum(deepening), spread).log_prob
    numpyro.factor("dives", forward(jnp.full(3, 1 / 3), switching, emit, jnp.asarray(log_depth)))


def symbols(forward, symbol):
    start = numpyro.sample("start", dist.Dirichlet(jnp.full(8, 2.0)))
    with numpyro.plate("State", 8):
        moves = numpyro.sample("moves", dist.Dirichlet(jnp.full(8, 2.0)))
        shows = numpyro.sample("shows", dist.Dirichlet(jnp.full(20, 2.0)))
    table = jnp.log(shows).T
    numpyro.factor("steps", forward(start, moves, lambda seen: table[seen], jnp.asarray(symbol)))


def forms_of(name):
    model = {"whale_dives": whale_dives, "symbols": symbols}[name]
    forms = (emitting_each_step, emitting_ahead, rescaling)
    return {form.__name__: functools.partial(model, form) for form in forms}
