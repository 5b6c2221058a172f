import sys

from acp_schema._cli.main import main

sys.exit(main())
