"""What `diff` says of a change: its words, its values, its place and the entries it reaches."""

from diff_models import EFFECTS, MU, TAU, TRIALS


def test_a_change_has_its_words_its_values_and_its_place(diff):
    (change,) = diff(TRIALS, {"scale=1.5": "scale=15.0"})
    assert change["message"] == "the scale of the prior on `tau` went from 1.5 to 15: refit"
    assert (change["entry"], change["old"], change["new"]) == ("pooled", "1.5", "15")
    assert (change["side"], change["line"], change["column"]) == ("new", 8, 36)


def test_what_is_gone_has_its_place_in_the_old_version(diff):
    change = diff(TRIALS, {TAU: "", "=tau": "=1.0"})[0]
    assert (change["old"], change["new"], change["side"], change["line"]) == ("tau", None, "old", 8)


def test_long_and_odd_text_stays_on_one_line(diff):
    long = " + ".join(f"{number}.5 * mu" for number in range(200))
    edit = f"sum([\n        1.0,\t# é `quoted`\n        {long},\n    ])"
    (change,) = diff(TRIALS, {"* dose": f"* dose + {edit}"})
    assert change["message"] == "the value of `centre` has changed: refit"
    assert len(change["new"]) < 420 and "\n" not in change["new"]


def test_an_edit_is_traced_to_each_entry_that_it_reaches(diff):
    changes = diff(EFFECTS, {"0.5 * amount": "0.6 * amount"})
    assert [(change["entry"], change["line"]) for change in changes] == [
        ("model", 15),
        ("gauged", 15),
    ]
    route = "in the handler `halved`, which `model` reaches through `gauged`, the `resume`"
    assert changes[0]["message"].startswith(route)


def test_edits_that_change_nothing_are_not_blamed_beside_one_that_does(diff):
    split = "    let slope = share * dose\n    let middle = mu + shift[site] + slope\n"
    edits = {MU + TAU: TAU + MU, "    let centre = mu + shift[site] + share * dose\n": split}
    changes = diff(TRIALS, {**edits, "loc=centre, scale=0.7": "scale=0.8, loc=middle"})
    assert [change["old"] for change in changes if change["impact"] == "refit"] == ["0.7"]


def test_only_so_many_edits_elsewhere_are_listed_for_an_entry(diff):
    lets = "".join(f"    let x{i + 1} = x{i} * 1.25\n" for i in range(30))
    helper = f"define scaled(x0 : Real) : Real !{{}} =\n{lets}    return x30\n"
    source = helper + TRIALS.replace(
        "    return", "    let z <- scaled(mu)\n    score s = z\n    return"
    )
    changes = diff(source, {"1.25": "1.75"})
    traced = [change["message"] for change in changes if change["entry"] == "pooled"]
    assert (len(changes), len(traced)) == (51, 21)
    assert traced[-1] == "`pooled` reaches 10 more edits: refit"
