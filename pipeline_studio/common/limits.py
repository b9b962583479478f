"""Every bound on size and work, as listed in docs/limits.md."""

MAX_JOB_BYTES = 10_000_000
MAX_NESTING = 100
MAX_DOCUMENT_NESTING = 200
MAX_NODES = 200
MAX_TEMPLATE_CHARACTERS = 100_000
MAX_NODE_OUTPUT = 20_000_000
MAX_TEMPLATE_SECONDS = 2  # of processor time, for one job
MAX_TEMPLATE_TEXT_MADE = 300_000_000  # in all the long texts that one render makes
MAX_LOOP_ITERATIONS = 100_000
MAX_LIST_ITEMS = 1_000_000
MAX_INTEGER_BITS = 10_000
MAX_TAGGER_RULES = 5_000
MAX_TAGGER_WORDS = 50_000
MAX_AI_SECONDS = 1_800
DEFAULT_AI_BUDGET = 10.0  # US dollars: for a feed's month, one `run`, or one test
