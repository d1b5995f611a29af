"""Scans that the tests of several runtimes run, each as that runtime's users would."""

# With no push, a level is as many steps of variance 1/4 from another as there are between them.
RANDOM_WALK = """\
object Single : Real 1
program move(push, before) : Single * Single -> Single
    let mean = before + push
    sample level <- Normal(loc=mean, scale=0.5)
    return level
define moves = scan(move, outputs=all)
program walk(pushes) : Single -> Single
    sample levels <- moves
    let end = levels[length(levels) - 1, 0]
    let since = end - levels[3, 0]
    return (end, since)
export walk
"""
WALK_LENGTH = 16
WALK_VARIANCES = {"end": 16 / 4, "since": (16 - 4) / 4}

# The classes take turns, so `chance` has the Beta posterior of every second word, from the second.
HIDDEN_MARKOV = """\
object Kind : FinSet 2
object Word : FinSet 2
program speak(words, before) : Word * Kind -> Kind
    marginalize kind : Kind <- Categorical(probs=moves[before])
        observe words <- Categorical(probs=says[kind])
    return kind
define speaking = scan(speak, init=start)
program speaker(words) : Word -> Kind
    sample chance <- Uniform(low=0.0, high=1.0)
    let start = [1.0, 0.0]
    let moves = [[0.0, 1.0], [1.0, 0.0]]
    let says = [[1.0 - chance, chance], [0.5, 0.5]]
    sample path <- speaking
    return chance
export speaker
"""
