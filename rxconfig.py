from pipeline_studio.web.server.reflex_config import make_config

config = make_config()
