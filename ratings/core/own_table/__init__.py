"""A researcher's own table of responses, as the material of a study."""

from ratings.core.own_table.options import TableOptions, parse_options
from ratings.core.own_table.pooling import table_pool

__all__ = ["TableOptions", "parse_options", "table_pool"]
