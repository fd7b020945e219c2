from finsig.cli import main

main()
