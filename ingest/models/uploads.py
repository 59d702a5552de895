import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from triage.lib.wording import some_of
from triage.models import Delivery, Project, Run
from triage.models.jobs import Job
from triage.models.projects import MAX_NAME_LENGTH


class Upload(Job):
    """Files that were sent together. Those from the page wait in `folder` until they have been imported."""

    class Road(models.TextChoices):
        BROWSER = "browser"
        API = "api"
        COMMAND = "command"

    key = models.UUIDField(default=uuid.uuid4, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    road = models.CharField(max_length=10, choices=Road, default=Road.BROWSER)
    sender = models.TextField(default="")  # the name of the user, the token or the shell's account
    # Null for an upload from before these were recorded, which is not tied to its runs either.
    sent_at = models.DateTimeField(null=True)
    files = models.JSONField(default=list)  # their names
    # A new project is created only once its files have been read.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    project_name = models.CharField(max_length=MAX_NAME_LENGTH)
    variant = models.CharField(max_length=MAX_NAME_LENGTH)
    run_id = models.TextField()
    started_at = models.TextField()  # as typed: with no offset it is in the project's time zone
    summary = models.TextField(default="")
    warnings = models.JSONField(default=list)
    error = models.TextField(default="")
    removed_at = models.DateTimeField(null=True)
    removed_by = models.TextField(default="")

    def __str__(self) -> str:
        return f"Upload to {self.project_name}"

    @property
    def folder(self) -> Path:
        return settings.TRIAGE_HOME / "uploads" / str(self.key)

    @property
    def who(self) -> str:
        if self.road == self.Road.API:
            return f"API token “{self.sender}”"
        if self.road == self.Road.COMMAND:
            return f"{self.sender}, on the command line" if self.sender else "On the command line"
        return f"{self.sender or self.user or 'A former member'}, in the browser"

    @property
    def file_names(self) -> str:
        return some_of(self.files)

    @property
    def runs(self) -> models.QuerySet[Run]:
        """Those that its files went to, or were found to be in already."""
        return Run.objects.filter(pk__in=self.parts.values("run"))

    @property
    def own_deliveries(self) -> models.QuerySet[Delivery]:
        """What would not be stored without it."""
        shared = UploadPart.objects.filter(delivery=models.OuterRef("pk")).exclude(upload=self)
        return Delivery.objects.filter(~models.Exists(shared), pk__in=self.parts.values("delivery"))


class UploadPart(models.Model):
    """Ties an upload to a run, and to a delivery that stays as long as the upload does."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    run = models.ForeignKey(Run, models.CASCADE, related_name="upload_parts")
    delivery = models.ForeignKey(Delivery, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.upload} in {self.run}"
