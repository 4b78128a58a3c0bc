"""The manual's code is in the examples that CTest runs, and its links lead somewhere."""
import pathlib
import re
import unittest

ROOT = pathlib.Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def without_layout(text):
    return "".join(text.split())


def anchors(page):
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)]


class Docs(unittest.TestCase):
    def test_code_comes_from_an_example(self):
        files = [*ROOT.glob("docs/examples/**/*.*"),
                 ROOT / "unit_tests/package/consumer/CMakeLists.txt"]
        examples = [without_layout(path.read_text()) for path in files]
        manual = "".join(page.read_text() for page in PAGES)
        blocks = re.findall(r"```(?:cpp|cmake)\n(.*?)```", manual, re.DOTALL)
        self.assertGreater(len(blocks), 2)
        for block in blocks:
            self.assertTrue(any(without_layout(block) in example for example in examples), block)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), page.name)


if __name__ == "__main__":
    unittest.main()
