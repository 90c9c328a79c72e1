from loreproject.cli import main

main()
