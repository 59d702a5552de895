from tests.triage.teaching.overrides import failed, store_night
from triage.tickets.evidence import gather, scope_of


def test_a_draft_names_every_resource_that_drifted(project):
    plan = (
        "the plan was not empty.\n# widget_group.a will be updated\n~ size = 1 -> 2\n"
        "# widget_vm.a will be updated\n~ agent = true -> false"
    )
    store_night(project, 0, failed("TestA", plan))

    evidence = gather(project, scope_of(project, project.signatures.get(), None))

    assert evidence.resources == ["widget_group", "widget_vm"]
