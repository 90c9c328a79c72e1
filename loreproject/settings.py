"""Deployment settings, from the environment. What an owner tunes at run time is declared by each app instead."""

import hashlib
import os
import secrets
import ssl
from datetime import timedelta
from pathlib import Path

import environ

from common.version import VERSION
from loreproject.stack.home import Home
from loreproject.stack.proxy import public_url

HOME = Home.from_environment()
PACKAGE = Path(__file__).resolve().parent
# A wheel holds templates/ and static/ inside this package; a checkout holds them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").exists() else PACKAGE.parent

API_TOKEN = os.environ.get("API_TOKEN", "").strip()
MODELS_DIR = HOME.cache / "models"

DEBUG = False
# `lore up` writes the file. Before that nothing is served, and any key will do.
SECRET_KEY = os.environ.get("LORE_SECRET_KEY") or HOME.secret_key() or secrets.token_urlsafe(50)
# Nothing private is served without a token or a sign-in, and no link that is sent out uses the Host header.
ALLOWED_HOSTS = ["*"]
ROOT_URLCONF = "loreproject.urls"
DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 1024 * 1024
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE / "console" / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "access",
    "settings_app",
    "providers",
    "memories",
    "memories.proposals",
    "analytics",
    "recall",
    "recall.checks",
    "backups",
    "upkeep.findings",
    "upkeep.dream",
    "agents",
    "loreproject",
]

MIDDLEWARE = [
    "access.acting.ActingMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "web.replies.ContentLengthMiddleware",
    "web.routing.ApiMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "loreproject.console.middleware.ConsoleMiddleware",
    "access.staff.StaffOnlyMiddleware",
    "axes.middleware.AxesMiddleware",
]
APPEND_SLASH = False

LOGIN_URL, LOGIN_REDIRECT_URL = "sign_in", "recall"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "access.staff.StaffPermissions",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_LOCKOUT_PARAMETERS: list[str | list[str]] = ["ip_address"]
AXES_LOCKOUT_TEMPLATE = "access/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
# Browsers share cookies between ports, so other servers on this machine must not use the same names.
SESSION_COOKIE_NAME = f"lore_session_{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:8]}"
CSRF_COOKIE_NAME = "lore_csrf"
CSRF_FAILURE_VIEW = "loreproject.console.middleware.csrf_failure"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

if PUBLIC_URL := public_url():
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, PUBLIC_URL.removeprefix("https://")
    # Health checks and agents on this machine pass the proxy by, and a redirect cannot take back a token that was sent.
    SECURE_REDIRECT_EXEMPT = [r"^api/"]
    # Under the year that browsers' preload lists ask for, so that the owner can still go back.
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    AXES_CLIENT_IP_CALLABLE = "access.lockout.address_behind_proxy"
    # A whole office may share an address, and everyone does if the proxy names none.
    AXES_LOCKOUT_PARAMETERS = [["ip_address", "username"]]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "loreproject.console.tags",
            ],
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
                "access.staff.people_context",
                "memories.pages.indexing.degraded_context",
                "memories.proposals.pages.waiting_context",
                "backups.pages.failure_context",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DATABASES = {
    "default": environ.Env.db_url_config(HOME.database_url)
    | {"ENGINE": "common.db.backend", "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
}
DATABASES["default"]["OPTIONS"] = {
    "connect_timeout": 2,
    # Planning recall's queries takes as long as running them, so each connection prepares them once.
    "server_side_binding": True,
    "prepare_threshold": 2,
} | DATABASES["default"].get("OPTIONS", {})

REDIS_TIMEOUTS = {"socket_timeout": 5, "socket_connect_timeout": 2}
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": [HOME.redis_url],
        "OPTIONS": REDIS_TIMEOUTS,
    }
}

CELERY_BROKER_URL = HOME.redis_url.replace("unix://", "redis+socket://")
if HOME.redis_url.startswith("rediss://"):  # left to itself, Celery accepts any certificate
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = REDIS_TIMEOUTS | {
    "polling_interval": 30,  # how long one BRPOP waits; a message ends it at once
    "max_retries": 0,  # of a sender, which tries again by itself
}
CELERY_DB_REUSE_MAX = 1000  # tasks; else each one costs PostgreSQL two new processes
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# More than there are jobs and spaces. Each runs once at a time, so however long they take, a thread is left.
# One is made only when all the others are busy.
CELERY_WORKER_CONCURRENCY = 20

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["access.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["access.authentication.HasScope"],
    "DEFAULT_PARSER_CLASSES": ["web.bodies.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "web.bodies.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "web.replies.error_reply",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Lore-compatible memory server",
    "VERSION": VERSION,
    "SERVE_PERMISSIONS": ["access.authentication.HasScope"],
    "SERVE_INCLUDE_SCHEMA": False,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": []}, "django.request": {"level": "ERROR"}},
}
