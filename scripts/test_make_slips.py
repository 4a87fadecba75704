import json
import tempfile
import unittest
from pathlib import Path

from make_slips import draw, outcome, slips_in

MODEL = """class Post
  has_many :votes, dependent: :destroy
  validates :title, presence: true
  # votes.destroy_all
  def clear
    return if destroyed?
    votes.destroy_all
  end
end
"""


def slips():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "app/models/post.rb"
        file.parent.mkdir(parents=True)
        file.write_text(MODEL)
        return list(slips_in(Path(folder)))


class SlipsTest(unittest.TestCase):
    def test_each_kind_is_found_outside_comments(self):
        found = [(slip.line, slip.new.strip()) for slip in slips()]
        self.assertEqual(found, [(2, "has_many :votes"), (3, ""), (6, ""), (7, "votes.delete_all")])

    def test_a_draw_takes_the_kinds_in_turn(self):
        self.assertEqual(len({slip.kind for slip in draw(slips() * 5, 4, 1)}), 4)

    def test_only_a_failing_finding_catches_a_slip(self):
        def result(line, fails):
            finding = {"path": "app/models/post.rb", "line": line, "fails": fails, "message": "Orphans"}
            return outcome(slips()[0], json.dumps({"findings": [finding], "errors": []}))

        results = [result(2, True), result(5, True), result(2, False)]
        self.assertEqual(results, ["fails on its line", "fails elsewhere: app/models/post.rb:5 Orphans", "survives"])
