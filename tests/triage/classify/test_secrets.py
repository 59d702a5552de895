import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.classify import classify, mask_secrets
from triage.classify.secrets import mask_name

# Made up, and in pieces so that no scanner takes them for real.
VALUE = "q8Zr" + "4TkLw2Vn9XbC7mPd"
KEY_LINE = "MIIEvQIBADANBgkq" * 4
KEY_START = "-----BEGIN RSA " + "PRIVATE KEY-----"
KEY_END = KEY_START.replace("BEGIN", "END")


@pytest.mark.parametrize(
    "template",
    [
        'admin_password = "{}"',
        '~ password = "{0}" -> "{0}2"',
        '{{"client_secret": "{}", "a": 1}}',
        '{{\\"accessToken\\":\\"{}\\"}}',
        "{{'api_key': '{}'}}",
        "ARM_CLIENT_SECRET={}",
        "AWS_SECRET_ACCESS_KEY={}/x+y",
        "aws_secret_access_key = {}",
        "X-Amz-Security-Token: {}",
        "PRIVATE-TOKEN: {}",
        "Authorization: Bearer {}",
        "authorization: Basic {}==",
        "Cookie: session={}",
        "postgres://ci:{}@db.example.com/app",
        "https://a.example.com/c?sv=2024&sig={}%3D&se=1",
        "AccountName=a;AccountKey={}==;EndpointSuffix=example.com",
        "login --password {} --user ci",
        "curl -u ci:{} https://example.com",
        "<SecretAccessKey>{}</SecretAccessKey>",
        'Attribute \'password\' expected "{0}", got "{0}"',
        '(string) (len=8) "password": (string) (len=20) "{}"',
        "é│ password=\x1b[1m{}\x1b[0m",
        "Ocp-Apim-Subscription-Key: {}",
        "Authorization: ApiKey {}",
        "SECRET_KEY_BASE={}",
        "the initial password is {}",
        "git clone https://{}@example.com/a.git",
        "ci:{}@tcp(db:3306)/app",
        "https://example.com/v1?key={}&alt=json",
        "CREATE USER ci PASSWORD '{}'",
        "Server=db;Pwd={};",
        "docker login -u ci -p {}",
        "mysql -u ci -p{} app",
        '{{"auth": "{}"}}',
        '{{"name": "DB_PASSWORD", "value": "{}"}}',
        "hf_{0}{0}",
        "ghp_{0}{0}",
        "glpat-{}",
        "xoxb-{}",
        "AIza{0}{0}",
        "ya29.{}",
        "eyJ{0}.eyJ{0}.{0}",
        '{{"privateKeyData": "{0}{0}=="}}',
        "GOOGLE_CREDENTIALS={0}{0}==",
        # A name with a suffix, or any `_KEY`.
        'password_wo = "{}"',
        "API_TOKEN_PROD={}",
        "STRIPE_KEY={}",
        'datadog_key = "{}"',
        '"dbPasswordForReplica": "{}"',
        "\x1b[1mPASS\x1b[0mWORD\x1b[0m=\x1b[1m{}",
        # A value on another line.
        'password =\n  "{}"',
        '"password":\n  "{}"',
        "password:\n  {}",
        "db:\n  password:\n    value: {}",
        "<password>\n  {}\n</password>",
        "<Password><Value>{}</Value></Password>",
        "<apiKey><![CDATA[{}]]></apiKey>",
        'variable "db_password" {{\n  type = string\n  default = "{}"\n}}',
        '"password": {{"sensitive": true, "value": "{}"}}',
        # A name and a value in separate fields.
        'env {{\n  name  = "DB_PASSWORD"\n  value = "{}"\n}}',
        'env {{\n  value = "{}"\n  name  = "DB_PASSWORD"\n}}',
        '  - env {{\n  - name = "API_KEY" -> null\n  - value = "{}" -> null\n}}',
        '  ~ env {{\n    name = "API_KEY"\n  ~ value = "{0}" -> "{0}2"\n}}',
        "- name: DB_PASSWORD\n  value: {}",
        "- value: {}\n  name: DB_PASSWORD",
        '{{\n  "name": "DB_PASSWORD",\n  "type": "SecureString",\n  "value": "{}"\n}}',
        '{{"value": "{}", "name": "DB_PASSWORD"}}',
        '{{"value": "' + "{0}" * 100 + '", "name": "DB_PASSWORD"}}',
        '{{\\"value\\":\\"{}\\",\\"name\\":\\"DB_PASSWORD\\"}}',
        '{{"Name": "/prod/db/password", "Value": "{}"}}',
        '{{"ParameterKey": "DBPassword", "ParameterValue": "{}"}}',
        '{{Name:"DB_PASSWORD", Value:"{}"}}',
        "<property>\n<name>db.password</name>\n<value>{}</value>\n</property>",
        "<property><value>{}</value><name>db.password</name></property>",
        '<add key="ClearTextPassword" value="{}" />',
        '<property value="{}" name="password"/>',
        '<entry key="password">{}</entry>',
        "kind: Secret\ndata:\n  first: {0}\n  second: {0}",
        # Heredocs and lists.
        "password = <<-EOT\n  {0}\n\n  and {0}\nEOT",
        "  ~ secret_data = <<-EOT\n    - {0}\n    + {0}2\n  EOT",
        "password = <<EOT\n{}\n",
        "password: |\n  {0}\n  and {0}",
        'passwords = ["{0}", "{0}2"]',
        '~ api_keys = [\n  - "{0}",\n  + "{0}2",\n]',
        'tokens = [\n  "{0}",\n  "{0}',
        "tokens:\n- {0}\n- {0}2",
        "Tokens:[{0} {0}2]",
        # Go's typed dumps.
        '"password":cty.StringVal("{}")',
        '.password: was cty.StringVal("{0}"), but now cty.StringVal("{0}2")',
        '"tokens":cty.ListVal([]cty.Value{{cty.StringVal("{0}"), cty.StringVal("{0}2")}})',
        '"name":cty.StringVal("DB_PASSWORD"), "value":cty.StringVal("{}")',
        '"password":tftypes.String<"{}">',
        'Password:basetypes.StringValue{{state:0x2, value:"{}"}}',
        'Password: (*string)(0xc000123456)((len=20) "{}")',
        '"X-Api-Key":[]string{{"{}"}}',
        "postgres://ci:ab/{}@db.example.com/app",
        "https://ci:{}/x+y@example.com/a.git",
    ],
)
def test_a_secret_is_masked_and_the_error_beside_it_is_kept(template):
    log = f"{template.format(VALUE)}\nError 403: denied"
    masked = mask_secrets(log)
    assert VALUE not in masked
    assert masked.endswith("\nError 403: denied")
    assert mask_secrets(masked) == masked
    assert classify(masked) == classify(log)


@pytest.mark.parametrize(
    "key",
    [
        f"{KEY_START}\n{KEY_LINE}\n{KEY_LINE}\n-----END RSA PRIVATE KEY-----",
        f"{KEY_START}\\n{KEY_LINE}\\n-----END RSA PRIVATE KEY-----",
        f"│ {KEY_START}\n│ {KEY_LINE}\n│ {KEY_LINE}",
        f"{KEY_START}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n{KEY_LINE}\nMIIE==",
        f"12:00:01 a.go:7: {KEY_START}\n12:00:01 a.go:7: {KEY_LINE}\n12:00:02 a.go:7: {KEY_LINE}",
        f"MIIEv\n{KEY_LINE}\n{KEY_LINE}\nMIIE==\n{KEY_END}",
        f"MIIEv\\n{KEY_LINE}\\nMIIE==\\n{KEY_END}\\n",
        f"12:00:01 {KEY_LINE}\n12:00:01 {KEY_LINE}\n12:00:02 MIIE==\n12:00:02 {KEY_END}",
    ],
    ids=["whole", "in JSON", "no end", "encrypted", "stamped", "no start", "no start in JSON", "stamped end"],
)
def test_a_private_key_is_masked(key):
    masked = mask_secrets(f"{key}\nError: denied")
    assert "MIIE" not in masked
    assert masked.endswith("Error: denied")


def test_a_password_of_plain_letters_and_an_access_key_id_are_masked():
    assert (
        mask_secrets("  password: swordfish\nAKIA" + "ABCDEFGH12345678") == "  password: [masked]\n[masked]"
    )


@pytest.mark.parametrize(
    "text",
    [
        "ExpiredToken: The security token included in the request is expired",
        "Error: reading secret: AccessDeniedException: no",
        "Error creating Secret: googleapi: Error 409: it exists",
        "oauth2: cannot fetch token: 401 Unauthorized",
        "(RequestToken: 0a1b2c3d-1111-2222-3333-444455556666, HandlerErrorCode: NotFound)",
        "~ password = (sensitive value)",
        'secret = "projects/ci/secrets/db"',
        'secret_id = "db-login"',
        "--- PASS: TestAccWidget_basic (1.00s)",
        "requires a valid bearer token",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 https://example.com:8443/a@b",
        'kms_key_id = "1234abcd-12ab-34cd-56ef-1234567890ab"',
        '~ partition_key = "tenant1" -> "tenant2"',
        'tag {\n  key = "Environment2"\n  value = "prod-eu1"\n}',
        '{"Key": "team", "Value": "a1b2c3d4e5"}',
        '~ password_wo_version = 1 -> 2\n~ token_endpoint_auth_method = "client_secret_post"',
        'key_vault_id = "kv-a1b2c3"\nsecret_name = "db-a1b2c3"\nsecret_rotation = "Enabled"',
        "azurerm_key_vault_secret.example: Creating...\nsecret_test.go:123: no",
        "KeyVaultAccessForbidden: kv-a1b2c3 refused\nHelp Token: Ax2Mn8bVc6xZlKjHgFd4s",
        "GOOGLE_APPLICATION_CREDENTIALS=/home/runner/key-1.json",
        'secret {\n  name = "db-1a2b3c"\n}\n"secret": {"secretName": "db-1a2b3c"}',
        "- name: REGION\n  value: us-east1\n- name: DB_PASSWORD\n  valueFrom: {}\n- name: ZONE\n  value: b",
        '[{"name": "REGION", "value": "us-east1"}, {"name": "DB_PASSWORD"}, {"value": "b", "name": "ZONE"}]',
        '30: variable "admin_password" {\n\nThe root module input variable "admin_password" is not set',
    ],
)
def test_errors_and_ids_are_left_alone(text):
    assert mask_secrets(text) == text


def test_no_part_of_an_answer_shows_a_secret():
    plan = f'the plan was not empty.\n# widget_db.a will be updated\n~ password = "{VALUE}" -> "{VALUE}2"'
    result = classify(plan)
    assert result.facts["attributes"] == [
        {"name": "password", "before": "[masked]", "after": "[masked]", "resource": "widget_db"}
    ]
    assert VALUE not in repr(result)


def made_up(shape):
    """`{a9}` is nine letters and digits, `{h9}` nine hex digits and `{U9}` nine capitals."""
    alphabets = {"a": VALUE, "h": "0a1b2c3d4e5f", "U": "QZ2TK7LW4VNX", "l": "qZrTkLwVn"}
    return re.sub(r"\{(\w)(\d+)\}", lambda part: (alphabets[part[1]] * 30)[: int(part[2])], shape)


TOKENS = """
    A3-{U6}-{U11}-{U5}-{U5}-{U5} ops_eyJ{a250} p8e-{a32} pat{a14}.{h64} LTAI{a20} sk-ant-api03-{a93}AA
    AKCp{a69} cmVmd{a59} sc_{a8}.{a4}.acc_{h12}.{a40} ABIA{U16} ABSK{a120} {a3}8Q~{a34} 4b1d{a38}
    CLOJARS_{a60} v1.0-{h24}-{h146} dapi{h32} dor_v1_{h64} dp.pt.{a43} duffel_live_{a43} dt0c01.{a24}.{a64}
    EZTK{a54} EAAM{a100} FLWSECK_TEST-{h32}-X fo1_{a43} fm2_{a100} fio-u-{a64} glffct-{a20} glagent-{a50}
    glpat-{a30}.{h9} GR1348941{a20} eyJrIjoi{a70} glc_{a40} glsa_{a32}_{h8} pat.{a22}.{a24}.{a20}
    {a14}.atlasv1.{a64} HRKU-AA{a58} api_org_{l34} ico-{a32} s-s4t2ud-{h64} ZXlKaGJHY2lPaU{a60} lin_api_{a40}
    {a6}_{a29}_mmk ntn_12345678901{a35} npm_{a36} API-{U26} sk-svcacct-{a74} sha256~{a43} pplx-{a48}
    pscale_pw_{a40} PMAK-{h24}-{h34} pnu_{a36} pul-{h40} rdme_{h70} rubygems_{h48} tk-us-{a48} SG.{a22}.{a43}
    xkeysib-{h64}-{a16} sntryu_{h64} sm_pat_{a16} shippo_live_{h40} shpss_{h32} xoxe.xoxp-1-{U164}
    xoxo-1-2-3-{h16} sgp_{h16}_{h40} sq0atp-{a22} rk_prod_{a24} SK{h32} hvb.{a140} s.{a24} NRAK-{U27}
    123456789:AA{a33} squ_{h40} {h32}-us12 key-{h32} AQVN{a36}
"""


def test_vendors_tokens_are_masked_whole():
    masked = {shape: mask_secrets(f"sent {made_up(shape)} twice") for shape in TOKENS.split()}
    assert {shape: text for shape, text in masked.items() if text != "sent [masked] twice"} == {}


def test_only_the_value_of_the_secrets_own_entry_is_masked():
    entries = "- name: REGION\n  value: us-east1\n- name: DB_PASSWORD\n  value: {}\n- name: ZONE\n  value: b1"
    assert mask_secrets(entries.format("swordfish")) == entries.format("[masked]")


def test_the_error_between_two_halves_of_keys_is_kept():
    log = "\n[... shortened ...]\n".join(
        [f"{KEY_START}\n{KEY_LINE}", "Error: denied", f"{KEY_LINE}\n{KEY_END}"]
    )
    assert "Error: denied" in mask_secrets(log)
    assert "MIIE" not in mask_secrets(log)


def test_a_name_keeps_the_words_of_its_case():
    assert mask_name("TestLogin/token=expired") == "TestLogin/token=expired"
    assert mask_name(f"test_login[token={VALUE}]") == "test_login[token=[masked]]"


PIECES = [
    *("password", "api_key", "name", "value", "Bearer ", "://a:", "@", "<<EOT\n", "EOT", "\x1b[1m", "cty.V("),
    *(KEY_START, KEY_END, KEY_LINE, VALUE, " = ", ": ", " -> ", "- ", *"\"'\\\n =:,[]{}()<>|"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_masking_twice_changes_nothing_more(text):
    masked = mask_secrets(text)
    assert mask_secrets(masked) == masked
