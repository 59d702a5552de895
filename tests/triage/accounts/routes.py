"""Who may read and who may change each route, written down apart from the views, and objects to fill them."""

from enum import IntEnum

from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver, reverse

from ingest.models import Source, Upload
from tests.histories import FIRST_NIGHT, store_history
from tests.programs import free_port
from triage.models import Invitation, Note, Owner, Token
from triage.reports.models import Mail, Report, Subscription
from triage.teaching.corrections import correct
from triage.tickets.linking import link_ticket
from triage.tickets.models import Filing, Tracker


class Who(IntEnum):
    STRANGER = -1
    OUTSIDER = 0  # signed in, and the admin of another project
    VIEWER = 1
    MAINTAINER = 2
    ADMIN = 3
    SITE_ADMIN = 4


_NAMES_BY_NEED = {
    (
        Who.STRANGER,
        Who.STRANGER,
    ): """
        home login logout password_reset password_reset_confirm first_admin join invitation health unsubscribe
        api:api-root search_everywhere
    """,
    (Who.OUTSIDER, Who.OUTSIDER): """
        email_change password_change upload_status api:openapi-json api:openapi-view
    """,
    (Who.VIEWER, Who.VIEWER): "check reports:index reports:stop reports:test search api:search",
    (Who.VIEWER, Who.MAINTAINER): """
        inbox inbox_snooze inbox_end_snooze inbox_assign inbox_note inbox_delete_note skip_list tests test
        trends failure signature unknown correct undo grid compare night outages run capacity drift leaks
        timeouts reports:preview reports:report tickets:list tickets:ticket tickets:state tickets:fix_date
        tickets:link tickets:unlink tickets:restore tickets:suggestions tickets:draft tickets:sync
        api:tests api:rates api:failures api:verdicts api:tickets api:upload_run
        api:inbox api:signature api:failure api:events api:outages
        failures flakiest switched_off api:skip_list api:skip_list_text api:switched_off
    """,
    (
        Who.MAINTAINER,
        Who.MAINTAINER,
    ): """
        owners delete_owner teaching_history sources edit_source act_on_source upload export_history
        uploads runs correct_upload remove_upload correct_run remove_run
        remove_left_out remove_leftover
        tickets:filing teams add_team import_teams team remove_team
    """,
    (Who.MAINTAINER, Who.ADMIN): "rules",
    (Who.ADMIN, Who.ADMIN): """
        project_settings members change_member remove_member withdraw_invitation tokens revoke_token
        merge_test unmerge_test merge_signature split_signature tickets:setup tickets:tracker
        reports:add_list reports:list reports:remove_list reports:deliveries reports:try_again
        project_faults alerts destination test_destination remove_destination
    """,
    (Who.SITE_ADMIN, Who.SITE_ADMIN): """
        load_demo remove_source connect connect_new upload_new tickets:add_tracker add_destination
    """,
}
# The routes that take only a token, with the right that it needs. Any token may use the API's others.
TOKEN_RIGHTS = {"api:upload_run": "can_upload"} | dict.fromkeys(
    """
    api:snooze api:end_snooze api:assign api:unassign api:add_note api:delete_note api:link api:unlink
    api:correct api:undo_correction
    """.split(),  # noqa: SIM905
    "can_decide",
)
ONLY_TOKENS = {*TOKEN_RIGHTS, "api:check_run"}  # any token may check, and no visitor
NEEDS = dict.fromkeys(ONLY_TOKENS, (Who.SITE_ADMIN, Who.SITE_ADMIN)) | {
    name: need for need, names in _NAMES_BY_NEED.items() for name in names.split()
}


def routes(patterns=None, namespace="", parameters=()):
    """The name and the parameters' names of every route of the site."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        own = (*parameters, *each.pattern.regex.groupindex)
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, f"{each.namespace}:" if each.namespace else namespace, own)
        else:
            yield f"{namespace}{each.name}", own


def furnish(project, user):
    """Gives the project one of everything. Returns values by parameter, or by route and parameter."""
    store_history(project, {"TestAccNode": ".CC", "TestAccDisk": "DT."})
    failure, nowhere = project.failures.first(), f"http://127.0.0.1:{free_port()}"
    link = link_ticket(project, "b/261834151", signature=failure.signature)
    override = correct(project, category="capacity", cause="quota", failure=failure)
    tracker = Tracker.objects.create(project=project, kind="github", url=f"{nowhere}/team/provider")
    source = Source.objects.create(
        project=project,
        variant=failure.variant,
        kind="jenkins",
        url=f"{nowhere}/job/nightly",
        since=FIRST_NIGHT,
    )
    mailing_list = Subscription.objects.create(project=project, list_address="team@example.com")
    mail = Mail.objects.create(project=project, last_night=FIRST_NIGHT, scheduled=True)
    Token.objects.issue(project=project, name="nightly")
    by_pk = {
        "inbox_delete_note": Note.objects.create(signature=failure.signature, text="Seen", created_by=user),
        "delete_owner": Owner.objects.create(project=project, user=user, suite="tpu"),
        "merge_test unmerge_test": failure.test,
        "tickets:ticket tickets:state tickets:fix_date": link.ticket,
        "tickets:unlink tickets:restore": link,
        "tickets:filing": Filing.objects.create(
            tracker=tracker, title="Failing", signature=failure.signature
        ),
        "tickets:tracker": tracker,
        "reports:report": Report.objects.create(project=project, last_night=FIRST_NIGHT),
        "reports:list reports:remove_list": mailing_list,
        "reports:try_again": mail,
        "team remove_team": project.teams.create(name="storage"),
        "destination test_destination remove_destination": project.destinations.create(
            name="chat", url_env="HOOK"
        ),
    }
    return {(name, "pk"): row.pk for names, row in by_pk.items() for name in names.split()} | {
        "slug": project.slug,
        "project": project.slug,
        "day": str(FIRST_NIGHT),
        "key": failure.signature.key,
        "test_id": failure.test_id,
        "failure_id": failure.pk,
        "run_id": failure.run_id,
        "upload_id": Upload.objects.create(user=user, project=project).pk,
        "kind": "correction",
        "correction_id": override.pk,
        "note_id": Note.objects.get(signature__project=project).pk,
        "form": "pytest",
        "override_id": override.pk,
        "source_id": source.pk,
        "action": "pause",
        "token_id": project.tokens.get().pk,
        "membership_id": project.memberships.create(user=User.objects.create_user("colleague")).pk,
        ("invitation", "token"): Invitation.objects.issue(project=project, created_by=user),
        "invitation_id": project.invitations.get().pk,
        ("unsubscribe", "token"): mailing_list.token,
        ("upload_status", "key"): Upload.objects.create(user=user, project=project).key,
        ("first_admin", "token"): "used",
        ("password_reset_confirm", "token"): "used",
        "uidb64": "MQ",
        "part": "database",
    }


def addresses_of(project, user):
    """Furnishes the project, and returns each of the site's own routes: its name, address and parameters."""
    values = furnish(project, user)
    found = []
    for name, parameters in routes():
        if not name.startswith("admin:"):
            filled = {each: values.get((name, each), values.get(each)) for each in parameters}
            assert name in NEEDS, f"say in routes.py who may use {name}"
            assert None not in filled.values(), f"say in routes.py how to fill {name}: {filled}"
            found.append((name, reverse(name, kwargs=filled), filled))
    return found
