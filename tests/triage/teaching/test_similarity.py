from triage.teaching.similarity import TitleIndex

INDEX = TitleIndex(
    [
        "Error 400: the request for the resource is invalid",
        "QuotaExceeded: the resource needs more cores",
        "Error 403: the request for the resource was denied",
    ]
)


def test_rare_words_count_for_more_than_common_ones():
    assert INDEX.most_like("request for the resource exceeds a quota")[0][0] == 1


def test_a_title_is_most_like_itself():
    ((place, similarity),) = INDEX.most_like("Error 403: the request for the resource was denied")
    assert (place, round(similarity, 6)) == (2, 1)


def test_filler_words_and_blanks_are_like_nothing():
    assert INDEX.most_like("Error in the … of the ledger") == INDEX.most_like("…") == []
