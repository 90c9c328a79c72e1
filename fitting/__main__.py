import os

from loreproject.cli.bootstrap import set_up_django

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
set_up_django()

from fitting.commands import main  # noqa: E402  (needs Django set up)

main()
