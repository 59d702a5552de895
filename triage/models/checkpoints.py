from django.db import models

from triage.models.projects import Project


class Checkpoint(models.Model):
    """The state of verdicts and outages after one night, from which `derive` can resume. Derived."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="checkpoints", db_index=False)
    night = models.DateField()
    version = models.PositiveIntegerField()
    snapshot = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "night"], name="one_checkpoint_a_night")]

    def __str__(self) -> str:
        return f"{self.project} up to {self.night}"
