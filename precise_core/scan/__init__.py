"""Planning, running, storing and questioning a scan of pipelines."""
