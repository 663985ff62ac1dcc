"""Many models, each from many views, into a folder that a stopped run can finish. Start at `running.py`."""
