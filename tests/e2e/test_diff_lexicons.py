"""`diff` tells the rows of lexicon files from the words in the source, wherever each stands."""

import pytest

HEAD = """object Word : FinSet 3
deduction Phrase : Word -> Word [semiring=LogProb, start=Noun]
    atoms span, Noun, thing
"""
RULES = [
    f"    rule join{i} : span(I, K, Noun), span(K, J, Noun) |- span(I, J, Noun)\n"
    for i in range(200)
]


@pytest.mark.parametrize("position", [0, 1, 100, 199, 200])
def test_only_the_rows_of_files_are_counted(qvrbuild, tmp_path, position):
    versions = {"old": (["tea"], ["cup", "pot"]), "new": (["milk"], ["cup", "jug", "mug"])}
    for name, (words, rows) in versions.items():
        written = "    lexicon\n" + "".join(f'        "{word}" : Noun = thing\n' for word in words)
        read = f'    lexicon from "{name}.tsv"\n'
        lines = [*RULES[:position], written, read, *RULES[position:]]
        (tmp_path / f"{name}.qvr").write_text(HEAD + "".join(lines))
        (tmp_path / f"{name}.tsv").write_text("".join(f"{row}\tNoun\tthing\n" for row in rows))
    result = qvrbuild("diff", "old.qvr", "new.qvr", cwd=tmp_path, status=0)
    assert "the lexicon's files gained 2 rows and lost 1" in result.stdout
