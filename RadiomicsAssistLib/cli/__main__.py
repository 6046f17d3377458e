import sys

from RadiomicsAssistLib.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
