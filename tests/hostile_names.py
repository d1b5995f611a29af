"""Models whose names and doc comments are chosen to break an output."""

import re
import tempfile
from pathlib import Path

from harness import run_qvrbuild
from own_models import Model

# Keywords and predefined names of each target's language.
RESERVED = """
    lambda target data end var NULL model T I C D function return_ begin do else elseif global
    local module macro quote struct using where nothing missing pi Inf NaN None True class def del
    from import is pass raise with yield self this new typeof undefined null arguments eval delete
    switch case default const constructor prototype __proto__ toString define cond car list set
    quasiquote unquote functions parameters vector matrix lower upper errno EOF while if then
""".split()  # noqa: SIM905

# Each is what some escape could make of another.
COLLIDING = """
    end_ end__ _end lambda_ lambda__ data_ data_1 var_ var_2 x_ x__ _x __x X x1 x_1 i j k n
    part__raw part_raw part__raw_ y_value y_code y_zero zero_y mean_value qvr_factor _ __
""".split()  # noqa: SIM905

# Each line would end a comment or string somewhere, or mean something inside one.
COMMENTS = (
    '*/ } """ ) (error) ; target += 1; /*',
    "''' =# |# #| #= --> ]] ` ${exit} $(exit(3)) $undefined",
    "\\N{nothing} \\x \\u12 %s {0} é ∑ \u2028 ( \u2029 [ \x85 { \x0c ) \x0b ] \x1a }",
    "-*- coding: ascii -*- #include <none> #!eof #;",
    'it ends in a quote "',
    "it ends in a backslash \\",
)

# Reaches written-out families, helpers, plates, a block and a sub-program.
BUSY = """\
{doc}object Row : FinSet _
{doc}object Class : FinSet 2
{axes}

{doc}program part : Row -> Row
    sample raw <- Normal(loc=0.0, scale=1.0)
    return raw

{doc}program busy({inputs}) : Row -> Row
{step_doc}    sample part <- part()
{steps}
    sample shape <- Kumaraswamy(concentration1=2.0, concentration0=3.0)
    sample weight <- Dirichlet(concentration=2.0) [over=Class]
    let mean = softmax(weight) + erf(shape) * part + tanh({total}) + real(int(shape) % 2)
    marginalize kind : Class <- Categorical(probs=weight) [over=Class]
{block_doc}        observe y : Row <- Gumbel(loc=mean[kind], scale=2.0) [via=group, cens=status]
    observe count : Row <- Poisson(rate=shape)
    score extra = lgamma(1.0 + shape)
    return (mean, {last})
"""
WORD = re.compile(r"\b[A-Za-z_]\w*", re.ASCII)


def busy_source(names, comments=(), turn=0, roles=5):
    """The names take turns as inputs, latents, lets, observations and axes."""
    axes, inputs, steps, last = [], ["start : Real"], [], "start"
    for number, name in enumerate(names, turn):
        role, step = number % roles, f"step{number}"
        if role == 0:
            inputs.append(f"{name} : Real")
            steps.append(f"let {step} = 0.5 * {last} + {name}")
        elif role == 1:
            steps.append(f"sample {name} <- Normal(loc={last}, scale=1.0)")
        elif role == 2:
            steps.append(f"let {name} = sin({last})")
        elif role == 3:
            steps.append(f"observe {name} <- Normal(loc={last}, scale=1.0)")
            steps.append(f"let {step} = 0.5 * {last} + 0.25 * {name}")
        else:
            axes.append(f"object {name} : FinSet 2")
            steps.append(f"let {step} = {last} + sum(factor at : {name} in 0.1 * real(at))")
        last = name if role in (1, 2) else step
    return BUSY.format(
        doc="".join(f"#! {line}\n" for line in comments),
        step_doc="".join(f"    #! {line}\n" for line in comments),
        block_doc="".join(f"        #! {line}\n" for line in comments),
        axes="\n".join(axes),
        inputs=", ".join(inputs),
        steps="\n".join(f"    {step}" for step in steps),
        total=last,
        last=last,
    )


def usable(names):
    """Those that QVR and the busy model do not need for themselves."""
    taken = set(WORD.findall(busy_source([f"name{number}" for number in range(5)])))
    taken |= {"not", "true", "false"}
    return [name for name in dict.fromkeys(names) if name not in taken]


def outside_comments(text):
    """Of any target's output."""
    return re.sub(r'(?s:""".*?""")|(?m:^\s*(#|//|;).*)', "", text)


def words_of_output(target):
    """Every word that the target's output for the busy model has outside its comments."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "busy.qvr")
        path.write_text(busy_source([]))
        text = run_qvrbuild("transpile", "--to", target, path).stdout
    return WORD.findall(outside_comments(text))


def hostile_models():
    yield Model("names/comments", busy_source(["a", "b", "c", "d", "e"], COMMENTS))
    # Every reserved word has each role in one of these.
    for turn in range(5):
        yield Model(f"names/reserved_{turn}", busy_source(usable(RESERVED + COLLIDING), turn=turn))


def model_of_own_words(target):
    """A model that has taken every name which the target's output would use for something else."""
    source = busy_source(usable(words_of_output(target)), roles=4)
    return Model(f"names/words_of_{target}", source)
