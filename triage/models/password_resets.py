"""The reset links that were mailed lately, so that nobody can flood an account's owner with them."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models, transaction
from django.utils import timezone

MOST_IN_AN_HOUR = 3


class PasswordResetQuerySet(models.QuerySet["PasswordReset"]):
    @transaction.atomic
    def allow(self, user: AbstractBaseUser) -> bool:
        """Whether the user may be sent another link, which is then counted."""
        type(user)._base_manager.select_for_update().get(pk=user.pk)  # requests take turns
        theirs = self.filter(user=user.pk)
        theirs.filter(sent_at__lt=timezone.now() - timedelta(hours=1)).delete()
        return theirs.count() < MOST_IN_AN_HOUR and bool(self.create(user_id=user.pk))


class PasswordReset(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    sent_at = models.DateTimeField(auto_now_add=True)

    objects = PasswordResetQuerySet.as_manager()
