import sys

from RadiomicsAssistLib.cli.main import main

sys.exit(main())
