"""The sources that the tests of `diff` on one module share."""

TRIALS = """object Trial : FinSet _
object Site : {North, South, West}
object Kind : FinSet 2
object Out : Real 1

program pooled : Trial -> Out
    sample mu <- Normal(loc=0.0, scale=5.0)
    sample tau <- HalfNormal(scale=1.5)
    sample share <- Uniform(low=0.0, high=0.9)
    sample shift : Site <- Normal(loc=0.0, scale=tau)
    let centre = mu + shift[site] + share * dose
    observe y : Trial <- Normal(loc=centre, scale=0.7)
    return mu

export pooled
"""
MU = "    sample mu <- Normal(loc=0.0, scale=5.0)\n"
TAU = "    sample tau <- HalfNormal(scale=1.5)\n"
WALK = """object Single : Real 1
object Row : FinSet 3

program walk(push, before) : Single * Single -> Single
    let mean = 0.9 * before + push
    sample level <- Normal(loc=mean, scale=0.8)
    return level

define walked = scan(walk)

program drift(pushes : Tensor[Real]([Row, 1])) : Row -> Single
    sample last <- walked(pushes)
    return last
"""
EFFECTS = """object Out : Real 1

family Shape : Type
    constructor Dot : Shape
    constructor Disc : Real -> Shape

effect Gauge
    read : Real -> Real

instance gauge : Gauge
instance tank : State[Real]

handler halved for Gauge : Real -> Real
    read(amount) resumes 1 =>
        resume(0.5 * amount)

handler spare for Gauge : Real -> Real
    read(amount) resumes 1 =>
        resume(3.0 * amount)

define gauged(x : Real, y : Real) : Real !{} =
    handle gauge with halved in
        let seen <- perform gauge.read(x)
        return seen - y

define widen[A : Type](value : A, shape : Shape) : A !{} =
    return value

define power(base : Real, count : Int) : Real !{} =
    if count <= 0 then
        return 1.0
    else
        let rest <- power(base, count - 1)
        return base * rest

program model(count : Int) : Out -> Out
    sample x <- Normal(loc=0.0, scale=1.0)
    let mean <- gauged(x, 1.0)
    let spread <- power(1.1, count)
    observe y <- Normal(loc=mean, scale=spread)
    return x
"""
GRAMMAR = """object Word : FinSet _
object Out : Real 1

deduction Talk : Word -> Word [start=S]
    atoms S, N, V, Pair, word
    rule clause : span(I, K, N), span(K, J, V) |- span(I, J, S) #[learnable]
    rule join : span(I, K, X), span(K, J, Y) |- span(I, J, Pair(X, Y)) #[learnable]
    rule noun : span(I, K, N), span(K, J, N) |- span(I, J, N)
    lexicon
        "bees" : N = word #[learnable]
        "hum" : V = word #[learnable]
        "ants" : N = word

program heard : Word -> Out
    sample rate <- Uniform(low=0.0, high=2.0)
    sample bias <- Normal(loc=0.0, scale=1.0)
    observe count <- Normal(loc=rate, scale=1.0)
    let chart = parse(Talk, sentence)
    score fit = chart.goal_weight()
    return rate
"""


def rules_of(changes):
    return " ".join(dict.fromkeys(change["rule"] for change in changes))
