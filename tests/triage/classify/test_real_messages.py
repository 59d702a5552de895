import re
from collections import Counter, defaultdict

import pytest

from tests.shared_data import needs_shared
from tests.triage.classify.reference import azure_messages, labelled_rows
from triage.classify import Category, classify
from triage.classify.scoring import Answer, score

pytestmark = needs_shared

# Apart from the classifier's own reading of codes, so that it cannot mark its own work.
AZURE_CODE = re.compile(r'(?:Code="|"code": ?"|with error: |ERROR CODE: |Status: ")([A-Z][A-Za-z0-9_]+)')


@pytest.fixture(scope="module")
def azure():
    return [(message, classify(message)) for message in azure_messages()]


@pytest.mark.parametrize("name", ["labelled.jsonl", "labelled-2.jsonl"])
def test_the_labelled_samples_keep_their_accuracy(name):
    rows = labelled_rows(name)
    result = score(Answer(classify(row["text"]).category, row["category"], row["also"]) for row in rows)
    assert result.accuracy >= 0.97
    for category in (Category.CAPACITY, Category.PLAN_DRIFT, Category.TIMEOUT):
        assert result.categories[category].f1 >= 0.97


def test_few_azure_messages_are_unknown(azure):
    assert sum(result.category == "unknown" for _, result in azure) < 0.03 * len(azure)


def test_azure_messages_make_few_signatures_of_one_pattern_and_category_each(azure):
    signatures = {result.signature for _, result in azure}
    assert len(signatures) <= 200
    assert len(
        {(result.signature, result.title_parts.pattern, result.category) for _, result in azure}
    ) == len(signatures)


def test_azure_error_codes_do_not_mix_in_a_signature(azure):
    codes = defaultdict(Counter)
    for message, result in azure:
        if len(found := set(AZURE_CODE.findall(message))) == 1:
            codes[result.signature].update(found)
    commonest = sum(max(counts.values()) for counts in codes.values())
    assert commonest / sum(counts.total() for counts in codes.values()) >= 0.995
