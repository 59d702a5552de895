"""Gives each request one block of memory for all its calls.

CPython keeps calls in blocks of 16 kB, and returns a block to the system as soon as it is empty. Nested
templates fill several. A loop that lies at the edge of one gets and returns a block for each call that it
makes, which can double a page's time.
"""

from django.http import HttpRequest, HttpResponse

from triage.site.proxies import Handler

# A call of this size just overflows a block of 256 kB, so it gets one of 512 kB and leaves half for the rest.
STACK_SLOTS = 2**15


def reserve_stack(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        return get_response(request)

    middleware.__code__ = middleware.__code__.replace(co_stacksize=STACK_SLOTS)
    return middleware
