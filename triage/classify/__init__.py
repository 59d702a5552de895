"""Turns a failure's text into a category, evidence, facts and a signature."""

from triage.classify.categories import CAUSES, Category
from triage.classify.classifier import RULES_VERSION, SIGNATURE_VERSION, Classification, classify, describe_rule
from triage.classify.secrets import mask_secrets

__all__ = [
    "CAUSES",
    "RULES_VERSION",
    "SIGNATURE_VERSION",
    "Category",
    "Classification",
    "classify",
    "describe_rule",
    "mask_secrets",
]
