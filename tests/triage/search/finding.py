from triage.search.facts import FactFilters
from triage.search.results import Search

SKU = (
    'Error: creating Virtual Machine "vm-7f3a": unexpected status 409 with error: SkuNotAvailable: The\n'
    "│ requested VM size 'Standard_F2s_v2' is currently not available in location 'eastus'.\n"
    "│ \n│   with azurerm_linux_virtual_machine.main,"
)


def rows(project, text, **filters):
    return [hit.listed() for hit in Search(project, text, FactFilters(**filters)).hits]


def found(project, text, **filters):
    """The names of the tests that match."""
    return {each["test"] for row in rows(project, text, **filters) for each in row["tests"]}
