from oddsbase.cli.main import main

main()
