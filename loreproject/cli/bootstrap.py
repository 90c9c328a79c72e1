import os


def set_up_django() -> None:
    """Called rather than done on import, since it takes half a second that several commands do not need."""
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "loreproject.settings"
    django.setup()
