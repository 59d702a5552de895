"""One colour a category, in pages, charts and mail.

They come from Okabe and Ito's and from Tol's sets for colour-blind readers, and show on both themes.
None is green, which would read as a pass.
"""

from triage.classify.categories import Category

CATEGORY_COLOURS: dict[str, str] = {
    Category.CAPACITY: "#E69F00",
    Category.PLAN_DRIFT: "#0072B2",
    Category.TIMEOUT: "#CC79A7",
    Category.SERVICE_ERROR: "#56B4E9",
    Category.PERMISSION: "#999933",
    Category.CONFLICT: "#DDCC77",
    Category.INVALID_CONFIG: "#7159C1",
    Category.ASSERTION: "#D55E00",
    Category.CRASH: "#A32A66",
    Category.BUILD: "#8C6D4F",
    Category.UNKNOWN: "#9AA0A8",
}
