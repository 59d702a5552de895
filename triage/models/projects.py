"""Projects, their variants, and who may see them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from functools import cache, lru_cache
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urlencode
from uuid import uuid4
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import IntegrityError, models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from triage.lib.dates import night_of
from triage.lib.errors import BadInput
from triage.lib.snapshot import snapshot
from triage.lib.sqlite_writers import LONG_WRITE_SECONDS, can_give_way, file_lock, give_way
from triage.models.faults import RUNNERS_LIMIT, Fault, usual_environment_faults
from triage.models.locks import holds_lock, note_lock
from triage.models.staged import Published

DEFAULT_VARIANT = "default"
MAX_NAME_LENGTH = 200

Visitor = AbstractBaseUser | AnonymousUser
Plan = TypeVar("Plan")


@lru_cache(maxsize=8192, typed=True)
def _path_of(route: str, *args: Any) -> str:
    """A page has hundreds of links, and the next reader's has the same, so each is looked up once."""
    return reverse(route, args=args)


class Role(models.IntegerChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = 1
    MAINTAINER = 2
    ADMIN = 3


@cache
def time_zone_names() -> list[str]:
    return sorted(available_timezones())


def validate_time_zone(name: str) -> None:
    if name not in time_zone_names():
        raise ValidationError(f"“{name}” is not a time zone. Use a name such as America/Los_Angeles.")


def checked_name(name: str, kind: str) -> str:
    name = name.strip()
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise BadInput(f"A {kind}'s name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    return name


def _is_site_admin(user: Visitor) -> bool:
    return user.is_active and getattr(user, "is_superuser", False)


class ProjectQuerySet(models.QuerySet["Project"]):
    def find(self, name: str) -> "Project | None":
        name = checked_name(name, "project")
        return self.filter(name__iexact=name).first() or self.filter(slug=name).first()

    def named(self, name: str) -> "Project":
        if project := self.find(name):
            return project
        known = ", ".join(self.values_list("name", flat=True)) or "none yet"
        raise BadInput(f"There is no project named “{name}”. Projects: {known}.")

    def named_or_all(self, name: str | None) -> list["Project"]:
        return list(self.all()) if name is None else [self.named(name)]

    def named_or_new(self, name: str) -> "Project":
        try:
            with transaction.atomic():
                return self.find(name) or self.create(name=name.strip())
        except IntegrityError:  # another process has just created it
            return self.named(name)

    def visible_to(self, user: Visitor) -> "ProjectQuerySet":
        if _is_site_admin(user):
            return self.all()
        if not user.is_active:
            return self.filter(public=True)
        joined = Membership.objects.filter(user=user.pk).values("project_id")
        return self.filter(models.Q(public=True) | models.Q(pk__in=joined))


class Project(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    slug = models.SlugField(unique=True, blank=True, help_text="Its part of every address.")
    time_zone = models.CharField(max_length=64, default="UTC", validators=[validate_time_zone])
    cutover_hour = models.PositiveSmallIntegerField(
        "cut-over hour",
        default=0,
        validators=[MaxValueValidator(23)],
        help_text="A night is the runs queued from this hour until the same hour of the next day.",
    )
    public = models.BooleanField(default=False, help_text="Anyone can read it without signing in.")
    keep_logs_days = models.PositiveSmallIntegerField(
        "days to keep full logs",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(3650)],
        help_text="Older logs are cut down to the error, for good. Results and rates stay. Empty keeps all.",
    )
    # Names of categories, and perhaps RUNNERS_LIMIT. The rest are the code's.
    environment_faults = models.JSONField(default=usual_environment_faults, editable=False)
    made_up = models.BooleanField(default=False, editable=False)
    latest_night = models.DateField(null=True, editable=False)
    derived_at = models.DateTimeField(null=True, editable=False)
    # Of the last API upload, until it is derived.
    uploaded_at = models.DateTimeField(null=True, editable=False)
    # New whenever a writer takes the lock, so whatever was read under the same edition still holds.
    edition = models.UUIDField(null=True, editable=False)

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self.slug:
            stem = slugify(self.name)[:40] or "project"
            slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
            self.slug = next(slug for slug in slugs if not Project.objects.filter(slug=slug).exists())
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return self.url("inbox")

    def url(self, route: str, *args: Any, **query: Any) -> str:
        """The address of one of its pages. Parameters with no value are left out."""
        given = {name: each for name, each in query.items() if each}
        path = _path_of(route, self.slug, *args)
        return f"{path}?{urlencode(given, doseq=True)}" if given else path

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def night_of(self, moment: datetime) -> date:
        return night_of(moment, self.zone, self.cutover_hour)

    @property
    def tonight(self) -> date:
        """Any later night is in the future."""
        return self.night_of(timezone.now())

    @property
    def counted_until(self) -> date:
        """The latest night, as a bound for queries. Later results are in no verdict or conclusion."""
        return self.latest_night or date.min

    def fault_of(self, category: str, cause: str = "") -> Fault:
        kind = cause if cause == RUNNERS_LIMIT else category
        return Fault.ENVIRONMENT if kind in self.environment_faults else Fault.CODE

    @property
    def faults_of_the_code(self) -> models.Q:
        """`fault_of` as a filter for failures."""
        limit, theirs = models.Q(cause=RUNNERS_LIMIT), models.Q(category__in=self.environment_faults)
        return ~theirs & ~limit if RUNNERS_LIMIT in self.environment_faults else ~theirs | limit

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A transaction during which the project's other writers wait. It reloads this instance first."""
        with self.reserved(), transaction.atomic():
            self.lock()
            began = time.monotonic()
            yield
        if time.monotonic() - began > LONG_WRITE_SECONDS:
            give_way()

    def lock(self) -> None:
        """Like `locked`, for code that is already in a transaction. It cannot wait for `reserved`."""
        self.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))
        if not holds_lock(self.pk):
            self.staged_rows.discard()  # their import starts again
            self.edition = uuid4()
            self.save(update_fields=["edition"])
        note_lock(self.pk)

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """On SQLite, has the project's other writers wait without holding up the rest of the site."""
        if not can_give_way():
            yield
            return
        with file_lock(settings.TRIAGE_HOME / f"project-{self.pk}.writer"):
            self.staged_rows.discard()  # of an import that was killed
            yield

    @contextmanager
    def locked_with(self, make_plan: Callable[[], Plan]) -> Iterator[Plan]:
        """Like `locked`, and gives what `make_plan` read. On SQLite that is read before the transaction."""
        if not can_give_way():
            with self.locked():
                yield make_plan()
            return
        with self.reserved():
            with snapshot():
                self.refresh_from_db()
                edition, plan = self.edition, make_plan()
            with transaction.atomic():
                still_holds = Project.objects.filter(pk=self.pk, edition=edition).exists()
                self.lock()
                yield plan if still_holds else make_plan()

    def variant_or_new(self, name: str) -> "Variant":
        name = checked_name(name or DEFAULT_VARIANT, "variant")
        return self.variants.filter(name__iexact=name).first() or self.variants.get_or_create(name=name)[0]

    def role_of(self, user: Visitor) -> Role | None:
        if _is_site_admin(user):
            return Role.ADMIN
        # Read through the user, so that a list of users can prefetch them.
        for membership in user.memberships.all() if user.is_active else ():  # type: ignore[attr-defined]
            if membership.project_id == self.pk:
                return Role(membership.role)
        return Role.VIEWER if self.public else None


def latest_night_of(project_field: str) -> models.Subquery:
    """For a filter on rows that lead to a project. A join would tempt SQLite to scan the project's nights."""
    return models.Subquery(Project.objects.filter(pk=models.OuterRef(project_field)).values("latest_night"))


class Variant(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="variants")
    name = models.CharField(max_length=MAX_NAME_LENGTH)

    objects = Published()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_variant_a_name")]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_a_project")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"
