"""The shape of the one file, and of its tests."""

import ast
import re
import symtable

from support import ROOT, memo

SOURCE = (ROOT / "memo").read_text(encoding="utf-8")
BANNERS = {
    SOURCE.count("\n", 0, found.start()) + 1: found[1] for found in re.finditer(r"(?m)^# ==== ([\w -]+?)[:=]", SOURCE)
}


def section_at(line):
    return max((start for start in BANNERS if start <= line), default=0)


def top_level_names():
    """The line that defines each name."""
    lines = {}
    for statement in ast.parse(SOURCE).body:
        for node in statement.body if isinstance(statement, ast.If) else [statement]:
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                lines[node.name] = node.lineno
            elif isinstance(node, (ast.Assign, ast.AnnAssign)):
                stored = (
                    each for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
                )
                lines.update({each.id: node.lineno for each in stored if hasattr(memo, each.id)})
    return lines


def global_uses(table):
    """Each use of a top-level name in a function or class, with the line at which that starts."""
    for child in table.get_children():
        yield from ((symbol.get_name(), child.get_lineno()) for symbol in child.get_symbols() if symbol.is_global())
        yield from global_uses(child)


def annotation_uses():
    for node in ast.walk(ast.parse(SOURCE)):
        if annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
            yield from ((each.id, each.lineno) for each in ast.walk(annotation) if isinstance(each, ast.Name))


def test_each_section_uses_only_those_above_it():
    defined = top_level_names()
    uses = [*global_uses(symtable.symtable(SOURCE, "memo", "exec")), *annotation_uses()]
    assert len(uses) > 1000
    assert {name for name, line in uses if section_at(defined.get(name, 0)) > section_at(line)} == set()


def test_the_map_in_the_docstring_lists_the_sections_in_order():
    listed = re.sub(r"(?m)^    \S.*?  +", ", ", memo.__doc__.partition("above it:")[2].partition("Where to change")[0])
    assert [name.strip() for name in listed.split(",")][1:] == [name.strip() for name in BANNERS.values()]


def test_the_pure_sections_touch_no_file():
    pure = SOURCE[SOURCE.index("# ==== Tree") : SOURCE.index("# ==== Files")]
    assert re.findall(r"\bopen\(|\bos\.(?!path\.(?:basename|splitext)|SEEK_END)\w+", pure) == []


def test_the_prompt_stays_within_its_budget():
    assert len(memo.prompt_block("/home/someone/.optmem/memo")) < 1700  # which keeps it under 420 tokens


def statements_in(pattern):
    """Each statement in the matching files under `tests/`, with its place."""
    for path in (ROOT / "tests").glob(pattern):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.stmt):
                yield f"{path.relative_to(ROOT)}:{node.lineno}", node


def is_crammed(statement):
    """Whether it is `a(), b()`, `x, y = a(), b()`, `a() if x else b()`, `x and a()` or `assert x and y`."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, (ast.Tuple, ast.IfExp, ast.BoolOp))
    if isinstance(statement, ast.Assert):
        return isinstance(statement.test, ast.BoolOp) and isinstance(statement.test.op, ast.And)
    if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Tuple):
        return isinstance(statement.value, ast.Tuple) and any(isinstance(x, ast.Call) for x in statement.value.elts)
    return False


def test_tests_make_one_call_a_line_and_one_claim_an_assert():
    crammed = [place for place, statement in statements_in("**/*.py") if is_crammed(statement)]
    assert crammed == []


def imported_by(statement):
    if isinstance(statement, ast.Import):
        return {alias.name for alias in statement.names}
    return {statement.module} if isinstance(statement, ast.ImportFrom) else set()


def test_test_files_share_code_only_through_support():
    others = {path.stem for path in (ROOT / "tests").iterdir()} - {"support"}
    assert [place for place, statement in statements_in("test_*.py") if imported_by(statement) & others] == []
