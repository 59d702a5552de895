"""Using the sources' pages as a person would."""

from html import unescape

from django.forms.models import model_to_dict
from django.urls import reverse
from django.utils.html import strip_tags

from ingest.models import Source
from ingest.sources.saving import OPTIONS


def words(response):
    return " ".join(unescape(strip_tags(response.text)).split())


def sources_page(client):
    return words(client.get(reverse("sources", args=["provider"])))


def act(client, source, action, **data):
    return client.post(reverse("act_on_source", args=["provider", source.pk, action]), data, follow=True)


def edit(client, source, button="save", **changes):
    form = model_to_dict(Source.objects.get(pk=source.pk), OPTIONS) | changes | {button: ""}
    return client.post(reverse("edit_source", args=["provider", source.pk]), form, follow=True)


def connect(client, url, button="save", **fields):
    return client.post(reverse("connect", args=["provider"]), {"url": url, button: "", **fields}, follow=True)
