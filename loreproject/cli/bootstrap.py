import os


def set_up_django() -> None:
    """Called rather than done on import, since it takes half a second that several commands do not need."""
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "loreproject.settings"
    django.setup()

    from access.acting import FIRST_PERSON, act_as

    act_as(FIRST_PERSON)
