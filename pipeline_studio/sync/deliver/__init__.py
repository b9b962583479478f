"""From the job store, through the pipeline, to the destination."""
