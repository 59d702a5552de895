import pytest

from triage.classify import classify, mask_secrets

# Made up, and in pieces so that no scanner takes them for real.
VALUE = "q8Zr" + "4TkLw2Vn9XbC7mPd"
KEY_LINE = "MIIEvQIBADANBgkq" * 4
KEY_START = "-----BEGIN RSA " + "PRIVATE KEY-----"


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
    ],
    ids=["whole", "in JSON", "cut off"],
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
