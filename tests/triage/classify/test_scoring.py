from triage.classify import Category
from triage.classify.scoring import Answer, score

CAPACITY, TIMEOUT, CRASH = Category.CAPACITY, Category.TIMEOUT, Category.CRASH


def test_a_wrong_answer_costs_one_category_precision_and_another_recall():
    result = score([Answer(CAPACITY, CAPACITY), Answer(CAPACITY, TIMEOUT)])
    assert result.accuracy == 0.5
    assert result.categories[CAPACITY] == (1, 0.5, 1.0, 2 / 3)
    assert result.categories[TIMEOUT] == (1, None, 0.0, 0.0)


def test_an_answer_in_also_is_right():
    result = score([Answer(CRASH, TIMEOUT, also=(CRASH,))])
    assert result.accuracy == result.categories[CRASH].f1 == 1
    assert result.categories[TIMEOUT] == (0, None, None, None)
