import json
import tempfile
import unittest
from pathlib import Path

from draw_findings import Finding, draw, shown

FINDINGS = [Finding("shop", "a.rb", line, "Orphans", "A#b") for line in range(20)]


class DrawTest(unittest.TestCase):
    def test_hidden_findings_are_not_drawn(self):
        finding = {"path": "a.rb", "line": 0, "message": "Orphans", "story": {"action": "A#b"}, "fails": True}
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder) / "shop.json"
            report.write_text(json.dumps({"findings": [finding, {"fails": False}]}))
            self.assertEqual(shown(report), FINDINGS[:1])

    def test_a_draw_goes_by_its_seed_alone(self):
        self.assertEqual(draw(FINDINGS, 5, 1), draw(FINDINGS[::-1], 5, 1))
        self.assertNotEqual(draw(FINDINGS, 5, 1), draw(FINDINGS, 5, 2))

    def test_all_are_drawn_if_there_are_fewer(self):
        self.assertEqual(draw(FINDINGS, 40, 0), FINDINGS)
