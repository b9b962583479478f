"""python-liquid with one rule added: the template is JSON syntax, a job's values are always data."""
