"""CSV, as people and their spreadsheets write it."""

import gzip
import random
import re

import pytest
from data_models import ORCHARD, TREES, TREES_CSV, faults, printed, program

GERMAN = TREES_CSV.replace(",", ";").replace(".", ",")
ONE_COLUMN = program("observe y : Row <- Normal(loc=0.0, scale=1.0)")


def quoted(text):
    return re.sub(r"[^;\n]+", r'"\g<0>"', text).replace(";", ",")


def renamed(first, second):
    return TREES_CSV.replace("height,girth", f"{first},{second}")


SAVED = {
    "plain": TREES_CSV,
    "Excel": "\ufeff" + TREES_CSV.replace("\n", "\r\n"),
    "old Mac": TREES_CSV.replace("\n", "\r"),
    "no last newline": TREES_CSV.rstrip(),
    "semicolons": TREES_CSV.replace(",", ";"),
    "decimal commas": GERMAN,
    "quoted decimal commas": quoted(GERMAN),
    "sep=": "sep=|\n" + TREES_CSV.replace(",", "|"),
    "tabs": TREES_CSV.replace(",", "\t"),
    "spaces": TREES_CSV.replace(",", " , "),
    "empty rows": "\n,,,\n" + TREES_CSV.replace("\n", "\n,,,,,,,,,\n\n"),
    "empty columns": TREES_CSV.replace("\n", ",,,\n"),
    "R": '"",' + TREES_CSV.rstrip().replace("\n", '\n"7",'),
    "pandas": TREES_CSV.replace(",10,", ",10.0,").replace("TRUE", "True"),
    "a scalar given once": re.sub(r"1\.5,(clay|loam)", r",\1", TREES_CSV),
    "from 1": renamed("x.1", "x.2"),
    "from 0": renamed("x[0]", "x[1]"),
    "by level": renamed("x[height]", "x.girth"),
    "in any order": "\n".join(",".join(row.split(",")[::-1]) for row in TREES_CSV.split()),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_each_form_gives_the_clean_result(data, text):
    result = data(ORCHARD, d_csv=text)
    assert (printed(result), faults(result)) == (TREES | {"Tree": 3, "Block": 2}, [])


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        (TREES_CSV.replace("2.25", ""), (3, 25), "`weight[1]` is missing"),
        (TREES_CSV.replace("1.25", "NA"), (3, 1), "`x[1][0]` is missing"),
        (TREES_CSV.replace("2.25", "25%"), (3, 25), "must be a number, but is `25%`"),
        (TREES_CSV.replace("2.25", "0x10"), (3, 25), "must be a number"),
        (TREES_CSV.replace("2.25", "1e999"), (3, 25), "must be a number"),
        (TREES_CSV.replace("2.25", '"1,200.5"'), (3, 25), "thousands must not be grouped"),
        (TREES_CSV.replace("2.25", "-2"), (3, 25), "`weight[1]` must be above 0"),
        (GERMAN.replace("2,25", "2.250"), (3, 25), "this file has decimal commas"),
        (TREES_CSV.replace("2.25", "2,25"), (3, 32), "a decimal comma"),
        (TREES_CSV.replace(",FALSE", ""), (3, 1), "wanted 10 fields"),
        (TREES_CSV.replace("FALSE", "FALSCH"), (3, 32), "TRUE, FALSE, 0 or 1"),
        (TREES_CSV.replace("clay", "Clay"), (3, 12), "did you mean `clay`?"),
        (TREES_CSV.replace("clay", "cléy").encode("cp1252"), (3, 12), "is not UTF-8"),
        (TREES_CSV.replace("clay", "peat").replace("\n", "\r"), (3, 12), "must be a level"),
        (TREES_CSV.replace("clay", "cl\0y"), (3, 12), "a NUL byte"),
        (TREES_CSV.encode("utf-16"), (1, 1), "found UTF-16"),
        (TREES_CSV.encode("utf-16-be"), (1, 1), "found UTF-16"),
        (TREES_CSV.replace("clay,1", "clay,B"), (3, 17), "names can stand only for the levels"),
        (TREES_CSV.replace("1.5,clay", "2,clay"), (3, 8), "one value for all rows"),
        (TREES_CSV.replace("clay", '"clay'), (3, 12), "never closed"),
        (TREES_CSV.replace("block", "soil"), (1, 25), "a second time"),
        (renamed("height", "width"), (1, 1), "no column gives `x[n][girth]`"),
        (renamed("x.1", "x.3"), (1, 1), "no column gives `x[n][girth]`"),
        (renamed("x", "other"), (1, 1), "cannot hold all of `x`"),
        (renamed("x.1", "x.2.1"), (1, 5), "2 subscripts"),
        (TREES_CSV.split()[0], (1, 1), "found no row"),
        ("1,2\n3,4\n", (1, 1), "found numbers"),
        ("Orchard survey\n\n" + TREES_CSV, (1, 1), "nothing may stand above them"),
        ('// by hand\n{\n  "weight": [1]\n}\n', (1, 1), "above the `{` of JSON"),
        (b"PK\x03\x04\x14\x00", (1, 1), "a workbook"),
        (gzip.compress(TREES_CSV.encode(), mtime=0), (1, 1), "compressed"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_a_fault_is_named_at_its_cell(data, text, place, words):
    [(_, file, line, column, message)] = faults(data(ORCHARD, d_csv=text, status=1))
    assert (file, line, column) == ("d.csv", *place) and words in message


def test_marks_that_may_group_thousands_are_not_taken_in_silence(data):
    assert faults(data(ONE_COLUMN, d_csv='y\n"1,250"\n', status=1))[0][0] == "csv-decimal-mark"
    assert faults(data(ONE_COLUMN, d_csv=";y\n;1.250\n"))[0][0] == "csv-decimal-mark"
    assert printed(data(ONE_COLUMN, d_csv=";y\n;1,250\n"))["y"] == [1.25]
    assert faults(data(ONE_COLUMN, d_csv="y\n1,5\n", status=1))[0][0] == "csv-row"


def test_unused_columns_are_named_and_may_hold_anything(data):
    result = data(ONE_COLUMN, d_csv='notes,y,Row\n"two\nlines, ""quoted""",1,a\n,2,b\n')
    assert printed(result) == {"Row": 2, "y": [1, 2]}
    assert [fault[:4] for fault in faults(result)] == [
        ("unused-data", "d.csv", 1, 1),
        ("unused-data", "d.csv", 1, 9),
    ]


def test_an_unused_column_may_have_another_encoding(data):
    result = data(ONE_COLUMN, d_csv="année,y\nété,1\n".encode("cp1252"))
    assert printed(result) == {"Row": 1, "y": [1]}


def test_files_merge_and_the_command_line_overrides(data):
    source = program(
        "let mean = sum(table[group, 0]) + offset",
        "observe y : Row <- Normal(loc=mean, scale=1.0)",
        header="(table : Tensor[Real]([Group, 2, 2]), offset : Real, group : Int)",
        objects="object Group : FinSet _\n",
    )
    files = {
        "a_csv": "y,group\n1,0\n2,0\n3,0\n",
        "b_csv": 'table.2.1,table[1][2],"table[1,1]",table.2.2,group\n3,2,1,4,1\n7,6,5,8,\n',
        "c_json": {"offset": 1},
    }
    result = data(source, "--data=offset=9", **files)
    table = [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]
    wanted = {"Row": 3, "Group": 2, "table": table, "offset": 9, "group": 1, "y": [1, 2, 3]}
    assert printed(result) == wanted
    assert [fault[:2] for fault in faults(result)] == [("data-replaced", "b.csv")]


def test_one_row_is_not_spread_over_another_file(data):
    source = program("observe y : Row <- Normal(loc=m, scale=1.0)")
    [fault] = faults(data(source, a_csv="y\n1\n2\n", b_csv="m\n5\n", status=1))
    assert "must have" in fault[-1] and "from the shape of" in fault[-1]


def test_an_empty_observation_is_left_out(data):
    source = program("observe y : Row <- Normal(loc=m, scale=1.0)")
    assert printed(data(source, "--predict", d_csv="m,y\n1,\n2,NA\n")) == {"Row": 2, "m": [1, 2]}


def test_damaged_files_get_a_result_or_an_error(data):
    generator = random.Random(9)
    pieces = [
        b'"',
        b",",
        b";",
        b"\n",
        b"\r",
        b"\t",
        b".",
        b"[",
        b"x.",
        b"\xff",
        b"9" * 12,
        b" ",
        b"",
    ]
    for _ in range(150):
        text = bytearray(generator.choice([TREES_CSV, GERMAN, renamed("x.1", "x.2")]).encode())
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(text))
            text[at : at + generator.randint(0, 2)] = generator.choice(pieces)
        result = data(ORCHARD, d_csv=bytes(text), status=None)
        assert ("text" in result.json) == (result.returncode == 0)
        assert result.returncode == 0 or faults(result)


def test_memory_is_a_small_multiple_of_the_file(peak_of, tmp_path):
    header, *rows = TREES_CSV.splitlines(keepends=True)
    model, sheet = tmp_path / "m.qvr", tmp_path / "d.csv"
    model.write_text(ORCHARD)
    sheet.write_text(header + "".join(rows) * 20_000)
    peak = peak_of("data", model, sheet, "-o", tmp_path / "out")
    assert peak < 15 * sheet.stat().st_size
