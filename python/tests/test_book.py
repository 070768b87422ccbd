"""The book's examples in Python."""

import doctest
import re


def test_the_page_on_python(root):
    path = root / "book/src/python.md"
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", path.read_text(), re.DOTALL))
    failed, attempted = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(examples, {}, path.name, None, 0)
    )
    assert attempted > 0 and failed == 0
