"""JupyterHub for a class: each student gets JupyterLab on their own copy of the course."""

import sys
from pathlib import Path

c = get_config()  # noqa: F821

# The hub runs from the environment that the course is installed in.
c.Spawner.cmd = [str(Path(sys.executable).with_name("lessons")), "lab"]
c.Spawner.http_timeout = 180  # a student's first start compiles the course
c.Spawner.environment = {"OPENBLAS_NUM_THREADS": "1"}

c.JupyterHub.bind_url = "http://127.0.0.1:8000"  # behind the HTTPS proxy
c.Authenticator.allow_all = True  # everyone who has an account on this machine
