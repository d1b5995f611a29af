"""Sources of any size, for the benchmark and for the tests of memory."""


def regression(rows):
    return f"""\
object Row : FinSet {rows}
object Value : Real 1

program regression : Row -> Value
    sample intercept <- Normal(loc=0.0, scale=5.0)
    sample slope <- Normal(loc=0.0, scale=2.0)
    sample noise <- HalfNormal(scale=1.0)
    let mean = intercept + slope * x
    observe y : Row <- Normal(loc=mean, scale=noise)
    return slope

export regression
"""


def program(steps, result):
    body = "".join(f"    {step}\n" for step in [*steps, f"return {result}"])
    return f"object One : FinSet 1\nobject Value : Real 1\n\nprogram large : One -> Value\n{body}"


def chained_draws(count):
    steps = [f"sample x{i} <- Normal(loc=x{i - 1}, scale=1.0)" for i in range(1, count)]
    return program(["sample x0 <- Normal(loc=0.0, scale=1.0)", *steps], f"x{count - 1}")


def chained_lets(count):
    steps = [f"let x{i} = 0.5 * x{i - 1} + 1.0" for i in range(1, count)]
    return program(["sample x0 <- Normal(loc=0.0, scale=1.0)", *steps], f"x{count - 1}")


def long_sum(count):
    total = " + ".join(f"{i}.5 * x" for i in range(count))
    steps = ["sample x <- Normal(loc=0.0, scale=1.0)", f"let total = {total}"]
    return program([*steps, "sample y <- Normal(loc=total, scale=1.0)"], "y")


def open_plates(count):
    objects = "".join(f"object Row{i} : FinSet _\n" for i in range(count))
    steps = [f"observe y{i} : Row{i} <- Normal(loc=mu, scale=se{i})" for i in range(count)]
    return objects + program(["sample mu <- Normal(loc=0.0, scale=1.0)", *steps], "mu")


SMALL_MODEL = regression(100)

# A function from a size to a source, and the sizes to try.
GROWTH = {
    "Chained draws": (chained_draws, (1_000, 10_000, 100_000)),
    "Chained lets": (chained_lets, (1_000, 10_000, 100_000)),
    "Plates of open size": (open_plates, (1_000, 10_000)),
    "Terms in a sum": (long_sum, (100, 1_000)),
    "Rows in a FinSet": (regression, (10, 1_000_000_000)),
}
