import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from triage.models import Project
from triage.models.jobs import Job
from triage.models.projects import MAX_NAME_LENGTH


class Upload(Job):
    """Files from the upload page. They are kept in `folder` until they have been imported."""

    key = models.UUIDField(default=uuid.uuid4, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # A new project is created only once its files have been read.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    project_name = models.CharField(max_length=MAX_NAME_LENGTH)
    variant = models.CharField(max_length=MAX_NAME_LENGTH)
    run_id = models.TextField()
    started_at = models.TextField()  # as typed: with no offset it is in the project's time zone
    summary = models.TextField(default="")
    warnings = models.JSONField(default=list)
    error = models.TextField(default="")

    def __str__(self) -> str:
        return f"Upload to {self.project_name}"

    @property
    def folder(self) -> Path:
        return settings.TRIAGE_HOME / "uploads" / str(self.key)
