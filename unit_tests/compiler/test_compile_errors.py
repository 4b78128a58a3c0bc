"""Each mistake in misuse.cpp gives one error, which is Korral's sentence, and little else."""
import re
import unittest

from compiler import HERE, CompilerTest, in_parallel

MOST_LINES = 30


class CompileErrors(CompilerTest):
    def assert_only_error(self, done, sentence):
        errors = [line for line in done.stderr.splitlines() if " error: " in line]
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(len(errors), 1, done.stderr)
        self.assertRegex(errors[0], "static assertion failed.*korral.*" + re.escape(sentence))
        self.assertLessEqual(len(done.stderr.splitlines()), MOST_LINES, done.stderr)

    def test_each_mistake_gets_its_sentence(self):
        source = HERE / "misuse.cpp"
        flags = [*self.precompiled(f'#include "{HERE}/library.hpp"\n'), "-fsyntax-only", source]
        self.assertEqual(self.compile(*flags).stderr, "")
        cases = dict(re.findall(r"defined\((CASE_\w+)\)\s+// Says: (.*)", source.read_text()))
        self.assertEqual(len(cases), source.read_text().count("CASE_"))
        for case, done in in_parallel(lambda name: self.compile(f"-D{name}", *flags), cases):
            with self.subTest(case):
                self.assert_only_error(done, cases[case])

    def test_a_traversal_refuses_asynchronous_launches(self):
        self.assert_only_error(self.compile("-fsyntax-only", HERE / "asynchronous_host.cpp"),
                               "need launches that wait for their kernels")


if __name__ == "__main__":
    unittest.main()
