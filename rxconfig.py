from pipeline_studio.web.reflex_config import make_config

config = make_config()
