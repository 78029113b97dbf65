"""`python -m boostlab.pipeline JOB [JSON]` runs one job. It is for the workflow, not for users.

JOB is a module of this package, or any other by its full name.
"""

import gc
import json
import sys
from importlib import import_module

from boostlab.errors import JOB_GAVE_UP, BoostlabError

job, request = [*sys.argv[1:], "{}"][:2]
# Most jobs are short, and looking for garbage among the libraries takes a fifth of their time.
if job in ("fit", "judge", "draw", "gather", "precompile"):
    gc.disable()
try:
    import_module(job if "." in job else f"{__package__}.{job}").main(**json.loads(request))
except (BoostlabError, OSError) as error:
    print(error, file=sys.stderr)
    sys.exit(JOB_GAVE_UP)
gc.freeze()
