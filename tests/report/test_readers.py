"""Others' readers accept what `mnemotest report` writes. `.ci/formats` runs this."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import jsonschema
from agent_evidence_vectors import w3creport

SCORECARD = json.loads((Path(__file__).parents[2] / "docs/scorecard.json").read_text())
AWKWARD = 'a "quote", a \\, {0}, [1](2), \x00\x1f\x7f\t\n, é, \u2028 and \U0001f600'
VERDICTS = ["n/a", "rejected", "repaired", "reported", "crashed", "accepted", "kept out", "held", "error"]


def result(*cells):
    return {"format": 1, "edition": 2, "store": {"name": AWKWARD, "version": "1"}, "cells": list(cells)}


def cell(verdict, **more):
    return {"id": "at_rest::reorder::standard", "verdict": verdict, "detail": AWKWARD, "evidence": AWKWARD, **more}


CASES = {
    "the scorecard": SCORECARD,
    "every verdict": [result(cell(verdict)) for verdict in VERDICTS],
    "known and unproven": [result(cell("accepted", known=AWKWARD)), result(cell("rejected", unproven=True))],
    "no finding": result(cell("rejected")),
    "no cell": result(),
}


def rendered(option, results):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.json").write_text(json.dumps(results))
        command = [os.environ["MNEMOTEST"], "report", "in.json", option, "out.json"]
        subprocess.run(command, cwd=folder, env={}, capture_output=True, check=False)
        return Path(folder, "out.json").read_bytes()


class Readers(unittest.TestCase):
    def test_the_reference_reader_accepts_each_w3c_report(self):
        for name, results in CASES.items():
            with self.subTest(name):
                report = w3creport.load_json(rendered("--w3c", results))
                self.assertEqual(w3creport.shape_errors(report), [])
                self.assertEqual(w3creport.rejections(report), [])

    def test_the_reference_reader_refuses_a_report_that_was_changed(self):
        report = w3creport.load_json(rendered("--w3c", result(cell("accepted"))))
        report["checks"][0]["state"] = "pass"
        self.assertIn("W3C-R-020", w3creport.rejections(report))

    def test_each_sarif_log_fits_the_schema(self):
        schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text(encoding="utf-8-sig"))
        validator = jsonschema.validators.validator_for(schema)(schema)
        self.assertFalse(validator.is_valid({"version": "2.1.0", "runs": [{}]}))
        for name, results in CASES.items():
            with self.subTest(name):
                errors = validator.iter_errors(json.loads(rendered("--sarif", results)))
                self.assertEqual([error.message for error in errors], [])
