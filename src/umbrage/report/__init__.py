"""A corpus as one page of figures and charts. Needs the `report` extra."""

from umbrage.extras import needs_extra

with needs_extra("report"):
    import babel  # noqa: F401
    import jinja2  # noqa: F401
    import matplotlib  # noqa: F401
