"""Small sources of old releases, for the tests of `migrate` and of reading them in place."""

from sandbox import model


def positional(scale=1.0):
    """What model(scale) was from 0.11 to 0.23, and means in all of them."""
    return model(scale).replace("loc=", "").replace("scale=", "")


def commented(text):
    """The same model with a comment in each place that one may have."""
    text = text.replace("program level", "#! The mean of three rows.\nprogram level")
    text = text.replace("    let doubled", "    # twice, since Ω\n    let doubled")
    return "# first\n\n" + text.replace("return mu", "return mu  # last step")


# For 0.10. Only its steps lack a keyword.
BRACED = """\
# a gauge
object Row : 3

program level : Row -> Row
    mu <- Normal(0.0, 1.0)  # the level
    observe y : Row <- Normal(mu, 1.0)
    return mu

export level
"""

# Its seventh line is a half up to 0.18, and zero from 0.19 on.
HALVED = positional().replace("2.0 * mu", "1 / 2").replace("    let", "    # a half\n    let")
HALVED = HALVED.replace("Normal(doubled, 1.0)", "Normal(mu, wide)").replace(
    "    observe", "    let wide = 1.0 + doubled\n    observe"
)

# Valid today, but up to 0.15 its kernel was a network.
KERNEL = """\
object State : Real 2
morphism step : State -> State ~ Normal
export step
"""

# In no release is there a builtin of this name, so it fails the gate on its sixth line.
UNCHECKED = positional().replace("2.0 * mu", "twice(mu)")


def fates(result):
    return {file["path"]: file["status"] for file in result.json["files"]}
