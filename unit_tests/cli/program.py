"""Runs the korral program that the variable KORRAL names."""
import csv
import io
import json
import os
import pathlib
import signal
import subprocess
import tempfile
import unittest


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def file(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def korral(self, *arguments):
        return subprocess.run([os.environ["KORRAL"], *map(str, arguments)],
                              capture_output=True, text=True, timeout=300)

    def job(self, *arguments):
        """Runs a job under --verify, and returns its rows and its summary."""
        summary = self.folder / "summary.json"
        done = self.korral(*arguments, "--verify", "-o", "-", "--json", summary)
        self.assertEqual(done.returncode, 0, done.stderr)
        return list(csv.DictReader(io.StringIO(done.stdout))), json.loads(summary.read_text())

    def assert_notes(self, summary, *parts):
        for part in parts:
            self.assertIn(part, " | ".join(summary["notes"]))

    def assert_fails(self, status, cause, *arguments):
        done = self.korral(*arguments)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        self.assertIn(cause, done.stderr)


def heed_ctrl_c():
    """A shell's background job, as a test may be, passes on that it ignores SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def column(rows, name, convert=int):
    return [convert(row[name]) for row in rows]
