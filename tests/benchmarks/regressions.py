"""Made-up failures that a change could cause, worded as the tools of the real histories word theirs."""

TERRAFORM_ERRORS = [
    'Unsupported argument\n\n  on main.tf line {n}, in resource "{type}" "{name}":\n '
    " {n}:   {field} = true\n\n"
    'An argument named "{field}" is not expected here.',
    "Reference to undeclared input variable\n\n  on main.tf line {n}:\n\nAn input "
    'variable with the name "{field}" '
    "has not been declared.",
    'Missing required argument\n\n  on main.tf line {n}, in resource "{type}" '
    '"{name}":\n\nThe argument "{field}" '
    "is required, but no definition was found.",
    "Cycle: {type}.{name}, {type}.peer",
    'Invalid index\n\n  on outputs.tf line {n}, in output "{field}":\n\nThe given '
    "key does not identify an element "
    "in this collection value: the collection has no elements.",
    'creating Subnet "{name}": unexpected status 400 (400 Bad Request) with error: '
    "NetcfgSubnetRangesOverlap: "
    "Subnet '{name}' is not valid because its IP address range overlaps with that of an existing subnet.",
    "A resource with the ID "
    '"/subscriptions/0/resourceGroups/rg-{n}/providers/Microsoft.Network/routeTables/{name}" '
    "already exists - to be managed via Terraform this resource needs to be imported into the State.",
    "Provider produced inconsistent result after apply\n\nWhen applying changes to {type}.{name}, provider "
    'produced an unexpected new value: .{field}: was cty.StringVal("on"), but now null.',
    "waiting for Route Table ({name}) to be ready: timeout while waiting for state to become 'Succeeded' "
    "(last state: 'Updating', timeout: 30m0s)",
    # A change can cause these two as well, though they sound like the environment's.
    "unexpected status 403 (403 Forbidden) with error: AuthorizationFailed: The client '{n}' does not have "
    "authorization to perform action 'Microsoft.Authorization/locks/write' over scope '/subscriptions/0'.",
    "unexpected status 409 (409 Conflict) with error: OperationNotAllowed: Operation "
    "could not be completed as it "
    "results in exceeding approved standardNDSv2Family Cores quota. Current Limit: "
    "0, Additional Required: {n}.",
]
TERRATEST = (
    "    apply.go:34: \n        \tError Trace:\t/go/pkg/mod/terratest/modules/terraform/apply.go:34\n"
    "        \tError:      \tReceived unexpected error:\n"
    "        \t            \tFatalError{{Underlying: error while running command: exit status 1; ╷\n"
    "{boxed}\n        \t            \t╵}}\n        \tTest:       \tTest_Examples\n"
)
GO_FAILURES = [
    "panic: runtime error: invalid memory address or nil pointer dereference\n"
    "[signal SIGSEGV: segmentation violation code=0x1 addr=0x{n} pc=0x9a41c2]\n\ngoroutine {n} [running]:\n"
    "example.com/provider/internal/network.flattenRules(0x0)\n\t/src/internal/network/rules.go:{n} +0x42",
    "panic: interface conversion: interface {{}} is nil, not string\n\ngoroutine {n} [running]:\n"
    "example.com/provider/internal/storage.expandPolicy(...)\n\t/src/internal/storage/policy.go:{n}",
    "    outputs_test.go:{n}: \n        \tError Trace:\t/src/test/outputs_test.go:{n}\n"
    '        \tError:      \tNot equal: \n        \t            \texpected: "{name}"\n'
    '        \t            \tactual  : ""',
    "Step 1/2 error: After applying this test step, the plan was not empty.\n"
    '  # {type}.{name} will be updated in-place\n      ~ {field} = "on" -> "off"',
]
PYTHON_FAILURES = [
    "AttributeError: 'NoneType' object has no attribute '{field}'",
    "KeyError: '{field}'",
    "TypeError: render_config() got an unexpected keyword argument '{field}'",
    "IndexError: list index out of range",
    "AssertionError: {field} was not written to the config file\nassert '{field}' in ''",
    "AssertionError: assert 'blocked' == 'active'\n  - active\n  + blocked",
    "assert {n} == 3",
    'psycopg2.errors.UndefinedTable: relation "{field}" does not exist',
    'psycopg2.OperationalError: connection to server at "10.1.0.{n}", port 6432 failed: FATAL:  '
    'password authentication failed for user "{name}"',
    "ModuleNotFoundError: No module named '{field}'",
    # A change that breaks a charm shows in the same words as a flaky deployment.
    "juju.errors.JujuUnitError: Unit in error: pgbouncer/0",
    "asyncio.exceptions.TimeoutError: Timed out waiting for model:\n  pgbouncer/0 "
    "[idle] blocked: bad {field}",
]
TYPES = ("azurerm_route_table", "azurerm_storage_account", "alicloud_vswitch", "azurerm_key_vault")
FIELDS = ("retention_policy", "pool_mode", "tls_profile", "max_connections", "audit_log")


def regression(chance, is_python):
    values = {
        "n": chance.randrange(10, 200),
        "name": chance.choice(("main", "example", "primary")),
        "type": chance.choice(TYPES),
        "field": chance.choice(FIELDS),
    }
    template = chance.choice(PYTHON_FAILURES if is_python else TERRAFORM_ERRORS + GO_FAILURES)
    text = template.format(**values)
    if template not in TERRAFORM_ERRORS:
        return text
    lines = f"Error: {text}".splitlines()
    return TERRATEST.format(boxed="\n".join(f"        \t            \t│ {line}" for line in lines))
