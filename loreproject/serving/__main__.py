"""`python -m loreproject.serving HOST PORT`: the web server's process."""

import sys
from importlib import import_module

from loreproject.serving.process import serve

if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), lambda: import_module("loreproject.wsgi").application)
