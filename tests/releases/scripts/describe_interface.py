"""Describes an interface as sentences: what it offers, and what each part of it requires of a caller.

It is given the Python names to describe, or nothing, to find the ones that this code exports.
"""

import dataclasses
import inspect
import json
import os
import re
import typing
from collections import defaultdict
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import harness
from django.core.management import get_commands, load_command_class
from django.db import models
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils.functional import cached_property as django_cached_property

offers = set()
requires = defaultdict(list)
# How far to follow the types of attributes and of return values.
DEPTH = 3

HISTORY = """run,started_at,suite,test,status,duration,message
1,2023-03-01T02:00:00Z,tpu,TestNode,failed,60,There is no more capacity in the zone "us-central1-b"
"""


def is_ours(thing):
    return str(getattr(thing, "__module__", "")).partition(".")[0] in harness.PACKAGES


def describe_settings():
    """Starts Django, and notes which of the documented variables it reads."""
    with patch.object(type(os.environ), "get", autospec=True, side_effect=type(os.environ).get) as get:
        harness.start()
    documented = re.findall(r"`([A-Z_]+)`", (harness.CODE / "docs/settings.md").read_text())
    offers.update(f"setting {call.args[1]}" for call in get.call_args_list if call.args[1] in documented)


def describe_commands():
    for name, app in get_commands().items():
        if app.partition(".")[0] not in harness.PACKAGES:
            continue
        command = f"command {name}"
        offers.add(command)
        actions = load_command_class(app, name).create_parser("flake-triage", name)._actions
        positional = [action for action in actions if not action.option_strings]
        for action in actions:
            for flag in action.option_strings or [f"argument {positional.index(action) + 1}"]:
                counts = {None: "1", "?": "01", "*": "01n", "+": "1n"}.get(action.nargs, str(action.nargs))
                offers.update(f"{command} {flag} takes {count} values" for count in counts)
                offers.update(f"{command} {flag} accepts {choice}" for choice in action.choices or ())
                if action.default and isinstance(action.default, str | int):
                    offers.add(f"{command} {flag} defaults to {action.default}")
                if action.required:
                    requires[command].append(flag)


def describe_routes(patterns, prefix="/", namespace=""):
    for each in patterns:
        path = prefix + re.sub(r"\?P<\w+>", "", str(each.pattern))
        path = re.sub(r"<(?:(\w+):)?\w+>", lambda match: f"{{{match[1] or 'str'}}}", path)
        if isinstance(each, URLResolver):
            describe_routes(
                each.url_patterns, path, namespace + (f"{each.namespace}:" if each.namespace else "")
            )
        elif "(?P<app_label>" not in str(each.pattern):  # that one lists the admin's apps
            offers.add(f"route {path} named {namespace}{each.name}")


def describe_schema(document, where, schema, operation=None):
    """`operation` is given for what a caller sends."""
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    offers.update(f"{where} may be {value}" for value in schema.get("enum", ()))
    if "type" in schema:
        offers.add(f"{where} is {schema['type']}")
    for option in (*schema.get("anyOf", ()), *schema.get("allOf", ())):
        describe_schema(document, where, option, operation)
    if "items" in schema:
        describe_schema(document, f"{where}[]", schema["items"], operation)
    for name, field in schema.get("properties", {}).items():
        describe_schema(document, f"{where}.{name}", field, operation)
    if operation:
        requires[operation] += schema.get("required", [])


def describe_api():
    document = import_module("triage.site.api").api.get_openapi_schema()
    describe = partial(describe_schema, document)
    for path, methods in document["paths"].items():
        for method, details in methods.items():
            operation = f"API {method.upper()} {re.sub(r'{[^}]+}', '{}', path)}"
            offers.add(operation)
            for parameter in details["parameters"]:
                if parameter["in"] != "path":
                    describe(f"{operation} {parameter['in']} {parameter['name']}", parameter["schema"])
                    requires[operation] += [parameter["name"]] * parameter["required"]
            for kind, body in details.get("requestBody", {}).get("content", {}).items():
                describe(f"{operation} takes {kind}", body["schema"], operation)
            for status, response in details["responses"].items():
                for body in response.get("content", {}).values():
                    describe(f"{operation} answers {status}", body["schema"])


def describe_output():
    """From what the commands and downloads print for a project of one failure."""
    Path("history.csv").write_text(HISTORY)
    harness.output_of("import_results", "history.csv", "--project", "p")

    def columns(where, text):
        header = text.lstrip("\ufeff").splitlines()[0].split(",")
        offers.update(f"{where} has column {place}: {name}" for place, name in enumerate(header, start=1))

    def keys(where, row):
        for key, value in row.items():
            offers.add(f"{where} has key {key}")
            if isinstance(value, dict):
                keys(f"{where} {key}", value)

    for name in ("rates", "failures", "verdicts"):
        columns(f"listing {name}", harness.output_of(name, "--project", "p", "--format", "csv"))
        keys(f"listing {name}", json.loads(harness.output_of(name, "--project", "p", "--format", "json"))[0])
    keys("listing classify", json.loads(harness.output_of("classify", "history.csv")))
    columns("listing export_history", harness.output_of("export_history", "--project", "p"))
    import_module("triage.models").Project.objects.update(public=True)
    client = Client(headers={"host": "localhost"})
    columns("download of rates", client.get("/p/p/tests/?format=csv").getvalue().decode())
    keys("listing /health/", client.get("/health/").json())


def describe_tasks():
    app = import_module("triage.site.celery").app
    app.loader.import_default_modules()
    for name, task in app.tasks.items():
        if not name.startswith("celery."):
            offers.add(f"task {name}")
            describe_call(f"task {name}", task.run)


def describe_call(where, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values(), start=1):
        name, kind = parameter.name, parameter.kind
        if kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            offers.add(f"{where} takes {kind.description} arguments")
            continue
        if kind is not parameter.KEYWORD_ONLY:
            offers.add(f"{where} takes {name} as argument {place}")
        if kind is not parameter.POSITIONAL_ONLY:
            offers.add(f"{where} takes {name} by name")
        if parameter.default is parameter.empty:
            requires[where].append(name)


def describe_value(where, value, depth=DEPTH):
    offers.add(where)
    if isinstance(value, classmethod | staticmethod):
        value = value.__func__
    if isinstance(value, property | cached_property | django_cached_property):
        getter = value.fget if isinstance(value, property) else getattr(value, "real_func", value.func)
        describe_type(where, hints_of(getter).get("return"), depth)
    elif isinstance(value, models.manager.ManagerDescriptor):
        describe_members(where, value.manager._queryset_class, 0)
    elif inspect.isclass(value) and is_ours(value):
        if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
            describe_call(where, value)
        elif is_ours(value.__init__):
            describe_call(where, value.__init__)
        if issubclass(value, Exception):
            offers.update(f"{where} is caught as {base.__name__}" for base in value.__mro__[1:])
        requires[where] += [f"an override of {name}" for name in getattr(value, "__abstractmethods__", ())]
        describe_members(where, value, depth)
    elif inspect.isroutine(value) and is_ours(value):
        describe_call(where, value)
        describe_type(f"{where}()", hints_of(value).get("return"), depth)


def describe_members(where, owner, depth):
    members, hints = {}, hints_of(owner)
    for base in filter(is_ours, reversed(owner.__mro__)):
        assigned = re.findall(r"self\.(\w+)(?:: [^=\n]+)? = ", source_of(vars(base).get("__init__")))
        members |= dict.fromkeys([*assigned, *vars(base).get("__annotations__", ())]) | dict(vars(base))
    for name, member in members.items():
        if not name.startswith("_") and name != "Meta":
            describe_value(f"{where}.{name}", member, depth)
            describe_type(f"{where}.{name}", hints.get(name), depth)


def describe_type(where, hint, depth):
    """By the way to reach it, as a class that is not exported may change its name."""
    for argument in typing.get_args(hint):
        describe_type(where, argument, depth)
    if (
        depth
        and inspect.isclass(hint)
        and is_ours(hint)
        and not issubclass(hint, models.Model | models.QuerySet)
    ):
        describe_members(where, hint, depth - 1)


def hints_of(thing):
    try:
        return typing.get_type_hints(thing)
    except NameError:  # it names a class that is imported only for type checking
        return {}


def source_of(function):
    is_written = inspect.isfunction(function) and Path(function.__code__.co_filename).is_file()
    return inspect.getsource(function) if is_written else ""


def exported_names():
    for package in harness.PACKAGES:
        for path in sorted((harness.CODE / package).rglob("*.py")):
            if re.search(r"^__all__\b", path.read_text(), re.MULTILINE):
                parts = path.relative_to(harness.CODE).with_suffix("").parts
                module = ".".join(parts).removesuffix(".__init__")
                yield from (f"{module}:{name}" for name in import_module(module).__all__)


def describe_name(name):
    module_name, _, attribute = name.partition(":")
    try:
        module = import_module(module_name)
        if attribute and not hasattr(module, attribute):
            import_module(f"{module_name}.{attribute}")
    except ModuleNotFoundError:
        return
    describe_value(f"python {name}", getattr(module, attribute) if attribute else module)


def describe(given):
    describe_settings()
    names = given["names"] + (list(exported_names()) if given["with_exported"] else [])
    for name in names:
        describe_name(name)
    describe_commands()
    describe_routes(get_resolver().url_patterns)
    describe_api()
    describe_tasks()
    describe_output()
    return {"names": names, "offers": sorted(offers), "requires": requires}


harness.answer(describe)
