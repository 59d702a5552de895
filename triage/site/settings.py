"""Settings come from the environment; docs/settings.md lists them. The defaults need no other program."""

import os
import re
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
from django.core.exceptions import ImproperlyConfigured

from triage.site import environment
from triage.site.environment import setting
from triage.site.home import prepare_home, stored_secret_key


def _folder_of(package: str) -> Path:
    """Without importing it."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


TRIAGE_HOME = prepare_home(setting("TRIAGE_HOME", str, "") or platformdirs.user_data_dir("flake-triage"))
# The address that links in mails and tickets use.
TRIAGE_URL = setting("TRIAGE_URL", environment.site_url, "http://127.0.0.1:8000")

SECRET_KEY = setting("SECRET_KEY", str, "") or stored_secret_key(TRIAGE_HOME)
DEBUG = setting("TRIAGE_DEBUG", environment.switch, False)
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    re.sub(r":\d+$", "", urlsplit(TRIAGE_URL).netloc),
    *setting("ALLOWED_HOSTS", environment.host_names, []),
]
# Only checked here: `triage.lib.remote` works without Django, and reads it itself.
setting("TRIAGE_HTTP_TIMEOUT", environment.seconds, None)

INSTALLED_APPS = [
    "triage.site",
    "triage",
    "triage.tickets",
    "triage.reports",
    "triage.alerts",
    "triage.web",
    "ingest",
    "triage.site.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
]
# For its copy of the OpenAPI page. As an installed app, it would slow the start of every command.
NINJA_FOLDER = _folder_of("ninja")

MIDDLEWARE = [
    "triage.site.stack.reserve_stack",
    "triage.site.proxies.trust_proxies",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "triage.accounts.backends.ProxyMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "triage.site.repeats.answer_repeats",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

WEB_CONCURRENCY = setting("WEB_CONCURRENCY", environment.count, min(max(os.cpu_count() or 1, 2), 4))
ROOT_URLCONF = "triage.site.urls"
WSGI_APPLICATION = "triage.site.wsgi.application"

# The wheel has the templates inside the package, and a checkout has them beside it.
_package = _folder_of("triage")
TEMPLATE_FOLDER = (_package if (_package / "templates").is_dir() else _package.parent) / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_FOLDER, NINJA_FOLDER / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "triage.web.context.page_frame",
            ],
            "builtins": [
                "triage.web.templatetags.triage",
                "django.contrib.humanize.templatetags.humanize",
            ],
        },
    }
]
DATA_UPLOAD_MAX_NUMBER_FILES = 500
FORM_RENDERER = "triage.web.forms.FormRenderer"

# Database

DATABASES = {
    "default": setting("DATABASE_URL", environment.database_url, {})
    or {"ENGINE": "django.db.backends.sqlite3", "NAME": TRIAGE_HOME / "triage.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"].get("ENGINE") == "django.db.backends.sqlite3":
    DATABASES["default"]["OPTIONS"] = {
        # Writers queue for the lock at the start, instead of failing when they try to upgrade a read.
        "transaction_mode": "IMMEDIATE",
        "timeout": 600,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-32000",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Workers

TASK_QUEUE = "triage.site.celery.app"
# A dead worker's job is free again after this long. A living worker keeps renewing its lease.
LEASE = timedelta(seconds=30)
REDIS_URL = setting("REDIS_URL", environment.redis_url, "")
CELERY_BROKER_URL = environment.verified(REDIS_URL) or f"sqla+sqlite:///{TRIAGE_HOME / 'broker.sqlite3'}"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"socket_connect_timeout": 5} if REDIS_URL else {"connect_args": {"timeout": 30}}
)
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_SOFT_TIME_LIMIT = 3600
CELERY_TASK_TIME_LIMIT = 3660
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
# Python keeps the memory of a large import, so a child that has grown is replaced after its task. In kB.
CELERY_WORKER_MAX_MEMORY_PER_CHILD = 1024 * setting("TRIAGE_WORKER_MEGABYTES", environment.count, 500)
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

# Mail

_mail_server = setting("EMAIL_URL", environment.email_url, {})
HAS_MAIL_SERVER = bool(_mail_server)
if HAS_MAIL_SERVER:
    globals().update(_mail_server)
else:
    EMAIL_BACKEND = "triage.reports.backend.EmlBackend"
    EMAIL_FILE_PATH = TRIAGE_HOME / "mail"
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = setting("EMAIL_FROM", environment.sender, "Flake Triage <flake-triage@localhost>")

# Behind a proxy

TRIAGE_PROXIES = setting("TRIAGE_PROXIES", environment.networks, [])
TRIAGE_USER_HEADER = setting("TRIAGE_USER_HEADER", environment.header, "")
TRIAGE_EMAIL_HEADER = setting("TRIAGE_EMAIL_HEADER", environment.header, "")
if TRIAGE_USER_HEADER and not TRIAGE_PROXIES:
    raise ImproperlyConfigured("TRIAGE_USER_HEADER needs TRIAGE_PROXIES, the addresses that may send it.")

CSRF_TRUSTED_ORIGINS = [TRIAGE_URL]
if TRIAGE_URL.startswith("https:"):
    # Anyone may send this header: a client that lies only spares itself the redirect.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(TRIAGE_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^health/"]
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Access

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "home"
AUTHENTICATION_BACKENDS = [
    "triage.accounts.backends.Throttle",
    "django.contrib.auth.backends.ModelBackend",
    "triage.accounts.backends.ProxyBackend",
    "triage.accounts.backends.MaintainersBackend",
]
# By name and address together, so that neither a stranger nor one office's typing locks everyone out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
PASSWORD_RESET_TIMEOUT = 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],  # Plotly styles its drawings inline
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Pages

TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "triage.site.formats"  # as settings, they would lose to the built-in English ones

# Static files are served from the installed packages, so there is no collecting step.
STATIC_URL = "static/"
STATICFILES_DIRS = [("plotly", _folder_of("plotly") / "package_data"), NINJA_FOLDER / "static"]
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Apprise may quote a destination's URL. Its complaints go to the delivery log, without that.
    "loggers": {"django.request": {"level": "ERROR"}, "apprise": {"propagate": False}},
}
