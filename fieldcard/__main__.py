from fieldcard.cli import main

main()
