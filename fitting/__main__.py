import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "loreproject.settings"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
django.setup()

from fitting.commands import main  # noqa: E402  (needs Django set up)

main()
