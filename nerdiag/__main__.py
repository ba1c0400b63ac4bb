from nerdiag.cli import main

main()
