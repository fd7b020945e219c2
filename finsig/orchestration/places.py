"""Where the DAGs are. The Spark jobs lie beside them."""

from pathlib import Path

_IN_WHEEL, _IN_CHECKOUT = Path(__file__).with_name("dags"), Path(__file__).parents[2] / "dags"
DAGS = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT
