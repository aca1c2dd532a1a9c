"""What the `labels` lane says of a scorer that misread its gold. The classes are invented."""

from goldcase.scoring.calls import Reply
from goldcase.scoring.prediction_warnings import prediction_warnings
from tests.lanes.support import ready


def test_a_class_that_differs_only_in_letter_case_is_named():
    case = ready("labels", {"class": "spam"})
    asked = [(case, [Reply({"class": said})]) for said in ("Spam", "spam", "ham")]
    (warning,) = prediction_warnings("mine", asked, ())
    assert '"Spam", which is not the gold\'s "spam"' in warning
