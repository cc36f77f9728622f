import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from table_files import read, write

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def test_the_guides_commands_run(run):
    shutil.copytree(ROOT / "examples", "examples")
    errors = []
    for line in "".join(blocks(ROOT / "docs" / "guide.md", "sh")).splitlines():
        program, *arguments = shlex.split(line)
        if program == "python":
            reviews = runpy.run_path(*arguments, run_name="__main__")["make_reviews"]()
            sarcastic = {review.text for review in reviews if review.sarcastic}
            continue
        result = run(*arguments)
        assert result.code == 0, result.err
        errors.append(result.err)
        if arguments[0] == "sample":  # the reader's part
            header, *rows = read(sheet := Path(arguments[3]))
            write(sheet, [header, *([*row[:-1], "yes" if row[-2] in sarcastic else "no"] for row in rows)])
    assert len(errors) == 9 and "from 200 labels" in errors[3] and "Model mine" in errors[-1]


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks(ROOT / "docs" / "python.md", "python")[0], names)
    assert [prediction.sarcastic for prediction in names["predictions"]] == [True, False, None]


def test_ci_calls_the_readmes_test_command():
    [command] = [block.strip() for block in blocks(ROOT / "README.md", "sh") if "pytest" in block]
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r'(?:\]\(|src=")(?!https://)([^)#"]+)', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
