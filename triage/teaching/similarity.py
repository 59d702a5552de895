"""Finds the signatures whose titles are most like another's, by the cosine of their words' TF-IDF."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import hypot, log

# Error codes are words run together, such as "QuotaExceeded".
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W\d_][a-zß-ÿ]+|\b\d{3}\b")
_FILLER = re.compile(
    "after|an|and|are|as|at|be|been|by|error|for|from|has|in|is|it|no|not|of|on|or|the|this|to|was|with"
)
_STEM_LENGTH = 6
# Below this, titles share no more than a common word.
LEAST_SIMILARITY = 0.15


class TitleIndex:
    def __init__(self, titles: Sequence[str]) -> None:
        words = [_words(title) for title in titles]
        self._titles = len(titles)
        self._titles_with = Counter(word for each in words for word in each)
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for index, each in enumerate(words):
            for word, weight in self._unit_vector(each).items():
                self._postings[word].append((index, weight))

    def most_like(self, title: str, count: int = 1) -> list[tuple[int, float]]:
        """Indexes into `titles`, each with a similarity from 0 to 1. Ties go to the earlier title."""
        scores: dict[int, float] = defaultdict(float)
        for word, weight in self._unit_vector(_words(title)).items():
            for index, other in self._postings.get(word, ()):
                scores[index] += weight * other
        alike = [(index, score) for index, score in scores.items() if score >= LEAST_SIMILARITY]
        return sorted(alike, key=lambda pair: (-pair[1], pair[0]))[:count]

    def _unit_vector(self, words: list[str]) -> dict[str, float]:
        weights = {word: 1 + log((1 + self._titles) / (1 + self._titles_with[word])) for word in words}
        length = hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}


def _words(title: str) -> list[str]:
    words = (word.lower() for word in _WORD.findall(title))
    return sorted({word[:_STEM_LENGTH] for word in words if not _FILLER.fullmatch(word)})
